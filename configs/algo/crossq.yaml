name: crossq
algorithm: CrossQ
steps: 4_000_000
envs: 96
from_start: 0.875
learning_rate: 1.0e-3
final_rate: 0.1
normalize_rewards: false
options:
  buffer_size: 200_000
  learning_starts: 10_000
  batch_size: 512
  gamma: 0.93
  policy_delay: 1
  ent_coef: auto_0.001
  target_entropy: -20.0
policy:
  net_arch: {pi: [64, 64], qf: [96, 96]}
  n_critics: 1
  optimizer_kwargs: {betas: [0.9, 0.999]}
  # With the usual, sharper normalisation it hardly learns this task.
  batch_norm_eps: 1.0
  batch_norm_momentum: 0.3
  renorm_warmup_steps: 100
