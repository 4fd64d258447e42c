# @package _global_
# Learns from the gradient of the reward through the physics. docs/gradients.md explains it.
checkpoints: 6  # each takes as long as many updates
algo:
  name: gradient
  algorithm: Gradient
  steps: 3_000_000
  envs: 32
  learning_rate: 1.0e-2
  final_rate: 0.02
  optimizer: soap
  activation: silu
  initial_action: -0.6
  effort_cost: 0.002
  options:
    horizon: 20
    restart: 0.3
    max_grad_norm: 1.0
  policy:
    net_arch: [96, 96]
    clock: null  # whether the policy counts its steps; by default, if the task shows no goal
    optimizer_kwargs: {betas: [0.8, 0.95]}
