# @package _global_
defaults:
  - override /algo: ppo_fly

env:
  id: FlyTrack-v0
  extra_obs: []
  arguments: {}
