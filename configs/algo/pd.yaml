# @package _global_
# A PD controller with seven gains, for the suite `leg`.
checkpoints: 2
algo:
  name: pd
  algorithm: PD
  steps: 1_000_000
  envs: 12
  learning_rate: 0.3
  options: {}
  policy: {}
