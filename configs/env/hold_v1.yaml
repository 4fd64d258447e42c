# @package _global_
defaults:
  - override /algo: ppo_leg

env:
  id: FlyLegHold-v1
  extra_obs: []
  arguments: {}
