# @package _global_
defaults:
  - override /algo: ppo_fly

env:
  id: FlyWalk-v0
  extra_obs: []
  arguments: {}
