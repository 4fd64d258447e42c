name: tqc
algorithm: TQC
steps: 2_000_000
envs: 32
from_start: 0.875
learning_rate: 1.0e-3
final_rate: 0.1
normalize_rewards: false
options:
  buffer_size: 200_000
  learning_starts: 10_000
  batch_size: 256
  gamma: 0.93
  ent_coef: auto_0.001  # an action changes the return by little, so 0.01 drowns it
  target_entropy: -20.0
  tau: 0.02
  top_quantiles_to_drop_per_net: 1
policy:
  net_arch: [128, 128]
  n_quantiles: 10
