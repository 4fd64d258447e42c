format: 1
env:
  id: FlyLegTrack-Walk-v0
  extra_obs: []
  arguments: {}
  inputs:
    model: published
algo:
  name: gradient
  algorithm: Gradient
  steps: 3000000
  envs: 8
  learning_rate: 0.01
  options:
    horizon: 20
    restart: 0.3
    max_grad_norm: 1.0
  policy:
    net_arch:
    - 4
    clock: null
    optimizer_kwargs:
      betas:
      - 0.8
      - 0.95
  final_rate: 0.02
  optimizer: soap
  activation: silu
  signed_actions: true
  normalize_observations: true
  normalize_rewards: true
  from_start: 0.0
  effort_cost: 0.002
  initial_action: -0.6
  log_std: null
  critic_sees_clip: false
  memory: []
  hold: 1
  keeps_hold: false
  reward_power: 1.0
  mirror: false
  rhythm: null
logger:
  name: csv
  project: null
  entity: null
  mode: null
seed: 0
steps: 6400
minutes: null
threads: 1
checkpoints: 4
save_minutes: 5.0
report: false
out: unfinished-gradient
precision: single
device: cpu
