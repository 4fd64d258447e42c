# The recipe of Özdil et al., with Stable-Baselines3's defaults where the paper names nothing.
name: ppo_paper
algorithm: PPO
steps: 15_000_000
envs: 1
learning_rate: 1.0e-5
signed_actions: false
normalize_observations: false
normalize_rewards: false
options:
  n_steps: 2048
  batch_size: 64
  n_epochs: 10
policy:
  net_arch: [512, 512, 256]
