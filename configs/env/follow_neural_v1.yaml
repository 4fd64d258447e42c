# @package _global_
defaults:
  - override /algo: ppo_leg_neural

env:
  id: FlyLegFollow-Neural-v1
  extra_obs: []
  arguments: {}
