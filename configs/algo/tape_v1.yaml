# @package _global_
# The best actions that see nothing but a clock.
defaults:
  - gradient_leg
  - _self_

checkpoints: 1
algo:
  name: tape_v1
  steps: 300_000
  learning_rate: 1.0e-2
  initial_action: 0.3
  effort_cost: 0.0
  policy:
    blind: true
    net_arch: [32]
