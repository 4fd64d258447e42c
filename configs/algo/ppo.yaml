name: ppo
algorithm: PPO
steps: 6_000_000
envs: 256
from_start: 0.75
learning_rate: 3.0e-3
final_rate: 0.02
optimizer: soap
activation: relu
initial_action: -0.6
log_std: [-1.0, -2.5]
critic_sees_clip: true
options:
  n_steps: 16
  batch_size: 1024
  n_epochs: 1
  gamma: 0.97
  gae_lambda: 0.9
policy:
  net_arch: [128, 128]
