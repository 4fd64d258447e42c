# @package _global_
# The tuned PPO, for the suite `leg`.
checkpoints: 3
algo:
  name: ppo_leg
  algorithm: PPO
  steps: 2_000_000
  envs: 256
  reward_power: 0.5
  learning_rate: 4.0e-3
  final_rate: 0.03
  optimizer: soap
  activation: silu
  log_std: [-1.2, -2.2]
  options:
    n_steps: 12
    batch_size: 1024
    n_epochs: 1
    gamma: 0.9
    gae_lambda: 0.8
  policy:
    ortho_init: false
    net_arch: [96, 96]
