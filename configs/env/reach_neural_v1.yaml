# @package _global_
defaults:
  - override /algo: ppo_leg_neural

env:
  id: FlyLegReach-Neural-v1
  extra_obs: []
  arguments: {}
