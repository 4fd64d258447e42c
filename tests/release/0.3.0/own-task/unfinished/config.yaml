format: 1
env:
  id: StoredLift-v0
  extra_obs: []
  arguments:
    model: foreleg
  inputs:
    model: foreleg
    id: 44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a
    task: 7e62d86c00524136b350df2fa508569ce8e755280824da83943ca9427bf7679f
algo:
  name: ppo
  algorithm: PPO
  steps: 12000000
  envs: 8
  learning_rate: 0.005
  options:
    n_steps: 32
    batch_size: 128
    n_epochs: 1
    gamma: 0.93
    gae_lambda: 0.8
  policy:
    net_arch:
    - 4
  final_rate: 0.02
  optimizer: soap
  activation: relu
  signed_actions: true
  normalize_observations: true
  normalize_rewards: true
  from_start: 0.875
  effort_cost: 0.0
  initial_action: -0.6
  log_std:
  - -0.7
  - -2.0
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
steps: 4096
minutes: null
threads: 1
checkpoints: 4
save_minutes: 5.0
report: false
out: unfinished
precision: single
device: cpu
