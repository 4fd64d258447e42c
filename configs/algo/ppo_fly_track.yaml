# @package _global_
# For following a clip, which needs less noise and looks less far ahead.
defaults:
  - ppo_fly
  - _self_

algo:
  name: ppo_fly_track
  steps: 24_000_000
  log_std: [-1.7, -2.8]
  options:
    gamma: 0.88
    gae_lambda: 0.7
