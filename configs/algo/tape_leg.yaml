# @package _global_
# The best actions that see nothing but a clock.
defaults:
  - gradient_leg
  - _self_

checkpoints: 1
algo:
  name: tape_leg
  steps: 300_000
  initial_action: -0.5
  effort_cost: 0.0
  options:
    horizon: 50
  policy:
    blind: true
    net_arch: [32]
