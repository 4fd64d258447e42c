# @package _global_
defaults:
  - override /algo: ppo_leg

env:
  id: FlyLegReach-v1
  extra_obs: []
  arguments: {}
