# @package _global_
defaults:
  - gradient_leg
  - _self_

algo:
  name: gradient_leg_neural
  memory: [0.3]
  options:
    horizon: 25
