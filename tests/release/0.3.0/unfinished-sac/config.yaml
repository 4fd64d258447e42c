format: 1
env:
  id: FlyLegTrack-Walk-v0
  extra_obs: []
  arguments: {}
  inputs:
    model: published
algo:
  name: sac
  algorithm: SAC
  steps: 2000000
  envs: 8
  learning_rate: 0.001
  options:
    buffer_size: 64
    learning_starts: 32
    batch_size: 256
    gamma: 0.93
    ent_coef: auto_0.001
    target_entropy: -20.0
    tau: 0.02
  policy:
    net_arch:
    - 4
  final_rate: 0.1
  optimizer: adam
  activation: relu
  signed_actions: true
  normalize_observations: true
  normalize_rewards: false
  from_start: 0.875
  effort_cost: 0.0
  initial_action: 0.0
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
steps: 512
minutes: null
threads: 1
checkpoints: 4
save_minutes: 5.0
report: false
out: unfinished-sac
precision: single
device: cpu
