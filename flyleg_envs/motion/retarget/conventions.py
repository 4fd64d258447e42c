"""Find the columns of joint angles, as we, FlyMimic, OpenSim, SeqIKPy or NeuroMechFly name them.

The last two turn a right leg about the left leg's axes, and not about their mirror images, but
for NeuroMechFly 2's own names. And their coxa's rotations may come in another order.
"""

from collections.abc import Mapping
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.model.limb import Limb, load_limb
from flyleg_envs.motion.clip import BODY
from flyleg_envs.motion.clip_file import ANGLE
from flyleg_envs.motion.readers.recording import Recording
from flyleg_envs.motion.retarget.keypoints import FORELEGS, list_keypoints
from flyleg_envs.motion.retarget.options import Options
from flyleg_envs.motion.retarget.timeline import column_medians
from flyleg_envs.motion.skeletons import COXA, FORELEG_JOINTS, LEGS, SKELETONS, has_joints, tarsi_of
from flyleg_envs.tables.names import find_column, match_columns, match_mapped

OUR_ORDER = "yaw,pitch,roll"
_ROLL_FIRST = ["coxa_roll", "coxa_yaw", "coxa_pitch"]
SEQIKPY = ("ThC_yaw", "ThC_pitch", "ThC_roll", "CTr_pitch", "CTr_roll", "FTi_pitch", "TiTa_pitch")
FLYGYM_1 = ("Coxa_yaw", "Coxa", "Coxa_roll", "Femur", "Femur_roll", "Tibia", "Tarsus1")
_MIRRORED = "NeuroMechFly 2"  # in which the same angles give a right leg the mirrored pose
_CONVENTIONS = {  # the columns of FORELEG_JOINTS, with {0} for the leg
    "SeqIKPy": [f"{{0}}_{name}" for name in SEQIKPY],
    "NeuroMechFly 1": [f"joint_{{0}}{name}" for name in FLYGYM_1],
    _MIRRORED: [
        *(f"c_thorax-{{0}}_coxa-{axis}" for axis in ("yaw", "pitch", "roll")),
        *(f"{{0}}_coxa-{{0}}_trochanterfemur-{axis}" for axis in ("pitch", "roll")),
        "{0}_trochanterfemur-{0}_tibia-pitch",
        "{0}_tibia-{0}_tarsus1-pitch",
    ],
}
_TURNED = np.array([1 if "pitch" in x else -1 for x in FORELEG_JOINTS])  # the others' right legs


def limb_of_angles(recording: Recording, limb: Limb, options: Options) -> Limb | None:
    """The limb whose angles the recording has: this one, or one of the other skeleton.

    It is None for a recording of keypoints, unless that has all the angles under our names too.
    """

    def lacks(joints: tuple[str, ...]) -> int:
        own = match_columns(recording.columns, joints, recording.path, *ANGLE)
        return len(joints) - len(own | match_columns(list(options.names), joints, "--map"))

    joints = min([limb.joints, *(SKELETONS if limb.joints in SKELETONS else ())], key=lacks)
    if lacks(joints) and list_keypoints(recording) and not has_joints(recording.columns, BODY):
        return None
    if lacks(joints) and joints in SKELETONS and _convention_of(recording):
        joints = FORELEG_JOINTS
    return limb if joints == limb.joints else load_limb(SKELETONS[joints])


def find_angles(
    recording: Recording, limb: Limb, options: Options
) -> tuple[dict[str, int], np.ndarray, dict[str, str]]:
    """Each joint's column, the signs that make its angles ours, and facts for the report."""
    joints, path, tarsi = limb.joints, recording.path, tarsi_of(limb.joints)
    mapped = match_mapped(options.names, joints, recording.columns, "column", path)
    found = match_columns(recording.columns, joints, path, *ANGLE) | mapped
    may_be_foreign = tarsi.any() and not np.isin(joints, list(found))[~tarsi].all()
    if may_be_foreign and (convention := _convention_of(recording)):
        is_fly = joints != FORELEG_JOINTS
        legs = {f"{x}_": x.upper() for x in LEGS} if is_fly else {"": FORELEGS[options.leg]}
        theirs = {prefix: _columns(recording, convention, leg) for prefix, leg in legs.items()}
        found = {x + joint: i for x in legs for joint, i in theirs[x].items()} | mapped
        if not options.order:
            _check_order(recording, convention, next(iter(theirs.values())))
        how = {"convention": convention, "order": options.order or f"{OUR_ORDER} (assumed)"}
        turned = [[leg.startswith("R") and convention != _MIRRORED] for leg in legs.values()]
        signs = np.where(turned, _TURNED, 1).ravel()
        return found, signs, how | {"leg": "all" if is_fly else options.leg}
    if options.order:
        raise ValueError(
            f"--order is for NeuroMechFly's and SeqIKPy's angles, and {path} has others."
        )
    if options.leg == "left":
        return found, np.ones(len(joints)), {}
    right = match_columns(recording.columns, [f"rf_{x}" for x in joints], path, *ANGLE)
    if found and not right:
        raise ValueError(
            f"{path} holds the model's own joint angles, and options such as --leg right are for "
            "keypoints and for the angles of both legs. Leave it out."
        )
    found = {name.removeprefix("rf_"): column for name, column in right.items()} | mapped
    return found, np.ones(len(joints)), {"leg": "right"}


def _columns(recording: Recording, convention: str, leg: str) -> dict[str, int]:
    """The column of each of that leg's joints that has one."""
    names = (name.format(leg) for name in _CONVENTIONS[convention])
    aliases = ([name, f"Angle_{name}", f"nmf/{name}"] for name in names)
    found = (find_column(recording.columns, x, recording.path) for x in aliases)
    return {x: i for x, i in zip(FORELEG_JOINTS, found, strict=True) if i is not None}


def _convention_of(recording: Recording) -> str | None:
    """The first in which the recording has a foreleg, with or without its tarsus."""
    for convention, leg in product(_CONVENTIONS, FORELEGS.values()):
        if _columns(recording, convention, leg).keys() >= set(FORELEG_JOINTS[:-1]):
            return convention
    return None


def _check_order(recording: Recording, convention: str, found: Mapping[str, int]) -> None:
    """Refuse a file that shows signs of another order than those programs' default."""
    # A hind coxa leans back. It is also rolled by over 90°, so rolling first reverses its pitch.
    hind = [_columns(recording, convention, leg).get("coxa_pitch") for leg in ("LH", "RH")]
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
