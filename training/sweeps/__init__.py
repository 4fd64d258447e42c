"""Many runs at once, here or on SLURM: a multirun, and the ablation."""
