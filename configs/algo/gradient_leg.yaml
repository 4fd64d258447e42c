# @package _global_
# The gradient learner, for the suite `leg`.
defaults:
  - gradient
  - _self_

checkpoints: 3
algo:
  name: gradient_leg
  steps: 1_000_000
  envs: 64
  learning_rate: 5.0e-3
  initial_action: -0.2
  options:
    horizon: 15
    restart: 0.0
