# @package _global_
# For following a clip, which needs less noise and looks less far ahead.
defaults:
  - ppo_fly
  - _self_

algo:
  name: ppo_fly_track
  steps: 22_000_000
  hold: 3
  learning_rate: 1.8e-3
  log_std: [-1.4, -2.4]
  options:
    gamma: 0.92
    gae_lambda: 0.8
