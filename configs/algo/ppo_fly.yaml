# @package _global_
# PPO for the whole fly. docs/fly.md says what each choice is for.
checkpoints: 5
algo:
  name: ppo_fly
  algorithm: PPO
  steps: 18_000_000
  envs: 256
  hold: 4
  reward_power: 0.5
  mirror: true
  learning_rate: 3.0e-3
  final_rate: 0.03
  optimizer: soap
  activation: silu
  log_std: [-1.2, -1.9]
  options:
    n_steps: 12
    batch_size: 1024
    n_epochs: 1
    gamma: 0.955
    gae_lambda: 0.85
  policy:
    ortho_init: false
    net_arch: {pi: [192, 192], vf: [128, 128]}
