# @package _global_
# The same through motor pools and proprioceptors, where an action takes longer to have an effect.
defaults:
  - ppo_fly
  - _self_

algo:
  name: ppo_fly_neural
  steps: 20_000_000
  hold: 4
  memory: [0.08]
  log_std: [-1.2, -1.6]
