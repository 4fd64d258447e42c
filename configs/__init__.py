"""Hydra configuration groups for training and the ablation."""
