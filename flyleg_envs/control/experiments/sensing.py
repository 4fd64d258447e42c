"""The names of a model's cells, and what its proprioceptors did during a recorded movement."""

import numpy as np

from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import load_clip
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.proprioceptors import DELAY, Proprioceptors
from flyleg_envs.tables.names import match_columns
from flyleg_envs.tables.series import Series


def names(model: PathLike = DEFAULT_MODEL) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The model's senses, and its motor neurons in the order of a controller's array."""
    limb = load_limb(model)
    return tuple(cell.name for cell in Proprioceptors(limb).cells), MotorNeurons(limb).names


def sense(clip: PathLike | Clip, model: PathLike = DEFAULT_MODEL) -> Series:
    """Predict each proprioceptor's response to a recorded movement, from 0 to 1.

    `clip` is what `load_clip` takes. The result has the clip's `time`, and a column for each cell,
    which is 10 ms late as in `simulate`. A recording shows no load, so the campaniform cells are
    left out. So are those of a joint that was not recorded.
    """
    limb = load_limb(model)
    clip = load_clip(clip, limb).unwrapped(limb)
    columns = match_columns(clip.joints, limb.joints, "The clip")
    if missing := [joint for joint in limb.joints if joint not in columns]:
        raise ValueError(f"The clip lacks {missing[0]}. Give the `model` whose joints it has.")
    velocities = clip.qvel[:, -len(clip.joints) :]
    signals = {"angle": clip.angles, "velocity": velocities, "speed": abs(velocities)}
    unknown, responses = clip.unrecorded, {}
    for cell in Proprioceptors(limb).cells:
        if cell.signal in signals and clip.joints[column := columns[cell.joint]] not in unknown:
            late = np.interp(clip.time - DELAY, clip.time, signals[cell.signal][:, column])
            responses[cell.name] = cell.response(late)
    return Series(clip.time, tuple(responses), np.column_stack([*responses.values()]))
