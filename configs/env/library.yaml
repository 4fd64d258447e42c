id: FlyLegTrack-Library-v0
extra_obs: []
arguments: {}
