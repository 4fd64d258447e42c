# @package _global_
# For the suite `neural`, with env.arguments.frame_skip=5.
defaults:
  - recurrent_ppo@algo
  - _self_

checkpoints: 2
algo:
  name: recurrent_leg
  steps: 2_000_000
  from_start: 0.0
  reward_power: 0.5
  learning_rate: 3.0e-3
  activation: silu
  initial_action: -0.35
  log_std: [-1.5, -2.4]
  options:
    n_steps: 10
    batch_size: 320
    n_epochs: 1
    gamma: 0.8
  policy:
    ortho_init: false
    net_arch: [64]
    enable_critic_lstm: true
