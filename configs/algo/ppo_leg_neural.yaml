# @package _global_
# The same for the suite `neural`, whose actions take longer to have an effect.
defaults:
  - ppo_leg
  - _self_

algo:
  name: ppo_leg_neural
  steps: 2_000_000
  envs: 128
  hold: 3
  memory: [0.3]
  initial_action: -0.4
  learning_rate: 3.0e-3
  options:
    n_steps: 16
    batch_size: 512
