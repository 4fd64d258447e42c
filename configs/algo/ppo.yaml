# Tuned for this task. docs/training.md says what each choice is for.
name: ppo
algorithm: PPO
steps: 12_000_000
envs: 512
from_start: 0.875
learning_rate: 5.0e-3
final_rate: 0.02
optimizer: soap
initial_action: -0.6
log_std: [-0.7, -2.0]
critic_sees_clip: true
options:
  n_steps: 12
  batch_size: 1024
  n_epochs: 1
  gamma: 0.93
  gae_lambda: 0.8
policy:
  net_arch: [64, 64]
