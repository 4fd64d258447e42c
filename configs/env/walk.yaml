id: FlyLegTrack-Walk-v0
extra_obs: []
arguments: {}  # any other argument of gym.make, as in +env.arguments.damping=0.01
