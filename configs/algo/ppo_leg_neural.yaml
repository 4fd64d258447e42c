# @package _global_
# The same for the suite `neural`, whose actions take longer to have an effect.
defaults:
  - ppo_leg
  - _self_

algo:
  name: ppo_leg_neural
  steps: 5_000_000
  hold: 5
  keeps_hold: true
  memory: [0.2]
  learning_rate: 3.0e-3
  initial_action: -0.4
  log_std: [-1.5, -2.4]
  options:
    n_steps: 8
    batch_size: 512
    gamma: 0.8
