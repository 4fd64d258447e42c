# For env=library, where the agent is shown what to do and must not learn one clip by heart.
defaults:
  - ppo
  - _self_

name: ppo_library
steps: 8_000_000
from_start: 0.0
effort_cost: 0.15  # without it, the muscles co-contract and flicker from step to step
learning_rate: 4.0e-3
log_std: [-1.1, -2.3]
critic_sees_clip: false
options:
  gamma: 0.9
policy:
  net_arch: [128, 128]
