# @package _global_
# For the suites `leg` and `neural`. It makes one update for every 32 actions.
defaults:
  - sac@algo
  - _self_

checkpoints: 2
algo:
  name: sac_leg
  steps: 100_000
  from_start: 0.0
  learning_rate: 2.0e-3
  options:
    learning_starts: 2_000
    gamma: 0.85
    tau: 0.05
    ent_coef: auto_0.003
    target_entropy: -30.0
  policy:
    net_arch: [96, 96]
