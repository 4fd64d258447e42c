name: wandb
project: flyleg-envs
entity: null
mode: null  # online or offline; by default wandb decides, from WANDB_MODE
