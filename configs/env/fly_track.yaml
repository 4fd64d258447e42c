# @package _global_
defaults:
  - override /algo: ppo_fly_track

env:
  id: FlyTrack-v0
  extra_obs: []
  arguments: {}
