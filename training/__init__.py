"""Train agents with Stable-Baselines3, or by gradients. Needs the `train` extra.

`make_sb3_env` makes environments for a training loop of your own. `run.train` and `run.resume` do
what `flyleg train` does, and `sweeps.ablation.ablate` what `flyleg ablate` does.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
