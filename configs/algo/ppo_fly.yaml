# @package _global_
# PPO for the whole fly. docs/fly.md says what each choice is for.
checkpoints: 5
algo:
  name: ppo_fly
  algorithm: PPO
  steps: 12_000_000
  envs: 512
  hold: 3
  mirror: true
  learning_rate: 3.0e-3
  final_rate: 0.03
  optimizer: soap
  activation: silu
  log_std: [-1.4, -2.3]
  options:
    n_steps: 12
    batch_size: 2048
    n_epochs: 1
    gamma: 0.96
    gae_lambda: 0.85
  policy:
    net_arch: {pi: [192, 192], vf: [128, 128]}
