id: FlyLegTrack-Groom-Calibrated-v0
extra_obs: []
arguments: {}
