# @package _global_
# Through motor pools and late senses, PPO finds no rhythm of its own, so it corrects a given one.
defaults:
  - ppo_fly
  - _self_

algo:
  name: ppo_fly_neural
  steps: 18_000_000
  keeps_hold: true
  learning_rate: 1.0e-3
  initial_action: 0.25
  log_std: [-2.0, -2.4]
  options:
    gamma: 0.96
    gae_lambda: 0.9
  rhythm:
    frequency: 14
    opposed: ["lm_*", "rf_*", "rh_*"]
    bursts:
      "*trochanter_flexor*": [0.45, 0.0]  # lift
      "?f_tibia_extensor": [0.3, 0.25]  # protract
      "?m_tergopleural_promotor_b": [0.3, 0.25]
      "?h_tibia_flexor": [0.3, 0.25]
      "*trochanter_extensor*": [0.15, 0.5]  # press
      "?f_tibia_flexor": [0.33, 0.75]  # retract
      "?f_pleural_remotor*": [0.33, 0.75]
      "?[mh]_sternal_posterior_rotator": [0.33, 0.75]
      "?m_femur_reductor": [0.33, 0.75]
