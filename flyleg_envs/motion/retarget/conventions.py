"""Joint angles as SeqIKPy and NeuroMechFly write them, which differ from ours in three ways.

Their names are others. A right leg turns about the left leg's axes, and not about their mirror
images, but for NeuroMechFly 2's own names. And the coxa's rotations may come in another order.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.motion.readers.recording import Recording
from flyleg_envs.motion.retarget.timeline import column_medians
from flyleg_envs.motion.skeletons import COXA, FORELEG_JOINTS, TARSUS
from flyleg_envs.tables.names import find_column

OUR_ORDER = "yaw,pitch,roll"
_ROLL_FIRST = ["coxa_roll", "coxa_yaw", "coxa_pitch"]
_SEQIKPY = ("ThC_yaw", "ThC_pitch", "ThC_roll", "CTr_pitch", "CTr_roll", "FTi_pitch", "TiTa_pitch")
_FLYGYM_1 = ("Coxa_yaw", "Coxa", "Coxa_roll", "Femur", "Femur_roll", "Tibia", "Tarsus1")
_FLYGYM_2 = (
    *(f"c_thorax-{{0}}_coxa-{axis}" for axis in ("yaw", "pitch", "roll")),
    *(f"{{0}}_coxa-{{0}}_trochanterfemur-{axis}" for axis in ("pitch", "roll")),
    "{0}_trochanterfemur-{0}_tibia-pitch",
    "{0}_tibia-{0}_tarsus1-pitch",
)


@dataclass(frozen=True)
class Convention:
    name: str
    columns: Sequence[str]  # of FORELEG_JOINTS, with {0} for the leg
    is_mirrored: bool = False  # whether the same angles give a right leg the mirrored pose

    def find(self, recording: Recording, leg: str) -> dict[str, int]:
        """The column of each of that leg's joints that has one."""
        names = (name.format(leg) for name in self.columns)
        found = (
            find_column(recording.columns, [x, f"Angle_{x}", f"nmf/{x}"], recording.path)
            for x in names
        )
        return {x: i for x, i in zip(FORELEG_JOINTS, found, strict=True) if i is not None}

    def signs(self, leg: str) -> np.ndarray:
        """What makes that leg's angles ours."""
        turned = leg.startswith("R") and not self.is_mirrored
        return np.array([-1 if turned and "pitch" not in x else 1 for x in FORELEG_JOINTS])


CONVENTIONS = (
    Convention("SeqIKPy", [f"{{0}}_{name}" for name in _SEQIKPY]),
    Convention("NeuroMechFly 1", [f"joint_{{0}}{name}" for name in _FLYGYM_1]),
    Convention("NeuroMechFly 2", _FLYGYM_2, is_mirrored=True),
)


def convention_of(recording: Recording) -> Convention | None:
    """The first in which the recording has a foreleg, with or without its tarsus."""
    needed = set(FORELEG_JOINTS) - {TARSUS}
    for convention in CONVENTIONS:
        if any(convention.find(recording, leg).keys() >= needed for leg in ("LF", "RF")):
            return convention
    return None


def check_order(recording: Recording, convention: Convention, found: Mapping[str, int]) -> None:
    """Refuse a file that shows signs of another order than those programs' default."""
    # A hind coxa leans back. It is also rolled by over 90°, so rolling first reverses its pitch.
    hind = [convention.find(recording, leg).get("coxa_pitch") for leg in ("LH", "RH")]
    if pitches := [column for column in hind if column is not None]:
        is_doubtful = column_medians(np.sign(recording.read(pitches)[0]), empty=0).mean() < 0
    else:  # SeqIKPy saves the angles in the order of its chain
        is_doubtful = [x for x in sorted(found, key=found.__getitem__) if x in COXA] == _ROLL_FIRST
    if is_doubtful:
        raise ValueError(
            f"{recording.path} may turn the coxa in the order roll, yaw, pitch, as DeepFly3D's "
            "tools and SeqIKPy's generic chain do. If so, pass --order roll,yaw,pitch, and if not, "
            f"--order {OUR_ORDER}."
        )


def rolled_last(angles: np.ndarray) -> np.ndarray:
    """Legs' angles (rows, legs × 7) whose coxae roll first, in our order. NaN is kept."""
    legs = angles.reshape(-1, len(FORELEG_JOINTS)).copy()
    coxae = legs[:, : len(COXA)]
    seen = np.isfinite(coxae).all(axis=1)
    coxae[seen] = Rotation.from_euler("ZXY", coxae[seen][:, [2, 0, 1]]).as_euler("XYZ")
    coxae[~seen] = np.nan
    return legs.reshape(angles.shape)
