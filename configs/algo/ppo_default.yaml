# @package _global_
# Stable-Baselines3's PPO as it comes, on the four environments of its own example.
checkpoints: 2
algo:
  name: ppo_default
  algorithm: PPO
  steps: 100_000
  envs: 4
  learning_rate: 3.0e-4
  activation: tanh
  normalize_observations: false
  normalize_rewards: false
  options: {}
  policy: {}
