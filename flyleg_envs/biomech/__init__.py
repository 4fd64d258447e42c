"""Offline tools on OpenSim: build a model, fit it to a recording, calibrate and convert it.

They need the `biomech` extra. Each name loads on first use, so that synergies, timing and paths
from meshes never load OpenSim.

The tools share these arguments.

- `model` is a shipped model's name such as `foreleg`, the path of an `.osim` or of an anatomy
  table, or an `Anatomy`. Its figures are in mm, g and s, so forces are in µN. If its gravity is
  about 9.81, they are in m and kg, and so are the tables of a result.
- `motion` is a clip's name such as `walk`, a `.csv`, `.mot` or `.sto` file of joint angles, or a
  `flyleg_envs.Clip`. It is not filtered, so smooth noisy angles first.
- `start` and `end` choose a stretch of time, in s.
- `lock` names joints to hold at their mean angle in the whole motion, or else at their default.
- `reserve` prices the reserves, which are ideal torques that make up what the muscles cannot give.
  A reserve of that share of the strongest muscle's torque costs as much as a fully active muscle.
- `show_progress` shows a bar on standard error.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
