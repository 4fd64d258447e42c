# @package _global_
defaults:
  - override /algo: ppo_fly_neural

env:
  id: FlyWalk-Neural-v0
  extra_obs: []
  arguments: {}
