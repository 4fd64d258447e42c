# With no clock in the observation the critic's targets are noisy, so it gets many steps an update.
name: crossq
algorithm: CrossQ
steps: 8_000_000
envs: 384
from_start: 0.875
learning_rate: 2.0e-3
final_rate: 0.05
optimizer: soap
options:
  buffer_size: 200_000
  learning_starts: 10_000
  batch_size: 1024
  gamma: 0.9
  policy_delay: 1
  ent_coef: auto_0.003
  target_entropy: -10.0
policy:
  net_arch: {pi: [64, 64], qf: [96, 96]}
  n_critics: 1
  renorm_warmup_steps: 100
