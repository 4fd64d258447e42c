name: recurrent_ppo
algorithm: RecurrentPPO
steps: 4_000_000
envs: 128
from_start: 0.875
learning_rate: 2.0e-3
final_rate: 0.02
optimizer: soap
initial_action: -0.6
log_std: [-1.0, -2.0]
options:
  n_steps: 32
  batch_size: 1024
  n_epochs: 2
  gamma: 0.93
  gae_lambda: 0.8
policy:
  net_arch: [128]
  lstm_hidden_size: 64
