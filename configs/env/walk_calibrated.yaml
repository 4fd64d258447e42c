id: FlyLegTrack-Walk-Calibrated-v0
extra_obs: []
arguments: {}
