"""The physiological leg before it is fitted: the scanned anatomy, and what is measured or assumed.

docs/physiological.md gives the source of each figure.
"""

import math

from msgspec.structs import replace

from flyleg_envs.biomech.calibration.genes import fibres_of
from flyleg_envs.model.anatomy import (
    Anatomy,
    Joint,
    Muscle,
    OpenSimMuscle,
    PathPoint,
    load_anatomy,
)

NAME = "physiological"
# Under MuJoCo's and Millard's dynamics, half of full activation takes 2 ln 2 - 3/4 time constants,
# and the fall from full to a tenth takes 2 ln 3.25.
ACTIVATION_TIME = round(0.0085 / (2 * math.log(2) - 0.75), 4)
DEACTIVATION_TIME = round(0.1 / (2 * math.log(3.25)), 4)
# On the probe, with the tibia at a right angle, in µN. The sum is measured and its split assumed.
PROBE_FORCES = {"tibia_flexor": 75.0, "accessory_tibia_flexor": 15.0}

# Range and rest angle in rad, stiffness in µN mm/rad, and armature in g mm². The fit keeps the leg
# stable with that armature, and then lowers it as far as it can. The stiffness is assumed: 0.57 is
# from a worked example of Wang et al., and no joint's measurement.
_JOINTS = {
    "coxa_yaw": ((-0.85, 0.65), -0.3, 0.57, 4e-5),
    "coxa_pitch": ((-0.7, 1.0), 0.35, 0.1, 4e-5),
    "coxa_roll": ((-0.7, 1.3), 0.3, 0.57, 4e-5),
    "trochanter_yaw": ((-1.3, 0.7), -0.1, 0.57, 2.2e-5),
    "trochanter_pitch": ((-3.4, -1.0), -2.4, 0.57, 2.2e-5),
    "trochanter_roll": ((-0.7, 1.5), 0.15, 0.57, 2.2e-5),
    "tibia_pitch": ((0.25, 2.75), 1.7, 0.57, 1.5e-5),
}
# By a word of the muscle's name.
_ACTIONS = {
    "promotor": "-coxa_pitch",
    "remotor": "+coxa_pitch",
    "abductor": "+coxa_yaw",
    "adductor": "-coxa_yaw",
    "anterior_rotator": "-coxa_pitch",
    "posterior_rotator": "+coxa_pitch",
    "trochanter_flexor": "-trochanter_pitch",
    "trochanter_extensor": "+trochanter_pitch",
    "tibia_flexor": "+tibia_pitch",
    "tibia_extensor": "-tibia_pitch",
}


def starting_table() -> Anatomy:
    scanned = load_anatomy("published")
    muscles = (*scanned.muscles, _accessory_tibia_flexor(scanned))
    return replace(
        scanned,
        name=NAME,
        credit=f"{scanned.credit} Refitted by flyleg-envs to measurements by Azevedo et al., eLife "
        "56754, and Wang et al., eLife reviewed preprint 107390.",
        segments=tuple(replace(x, joints=tuple(map(_joint, x.joints))) for x in scanned.segments),
        muscles=tuple(map(_muscle, muscles)),
        limit_time=0.0005,  # MuJoCo's limits are as soft as the leg is light
        relaxed_imports=True,
    )


def _joint(joint: Joint) -> Joint:
    span, rest, stiffness, armature = _JOINTS[joint.name]
    passive = {"stiffness": stiffness, "armature": armature}
    return replace(joint, range=span, limited=True, rest=rest, default=rest, **passive)


def _muscle(muscle: Muscle) -> Muscle:
    action = tuple(x for word, x in _ACTIONS.items() if word in muscle.name)
    times = {"activation_time": ACTIVATION_TIME, "deactivation_time": DEACTIVATION_TIME}
    return replace(muscle, **times, action=action, mujoco=None)


def _accessory_tibia_flexor(scanned: Anatomy) -> Muscle:
    """It has no scan. It starts in the distal femur, and ends where the main flexor does."""
    main = next(x for x in scanned.muscles if x.name == "tibia_flexor")
    origin = PathPoint("femur", (-0.055, 0.08, -0.4))
    fibres = OpenSimMuscle(
        peak_force=round(fibres_of(main).force / 4, 1),
        optimal_fiber_length=0.14,
        tendon_slack_length=0.03,
        max_velocity=fibres_of(main).max_velocity,
    )
    return replace(
        main, name="accessory_tibia_flexor", path=(origin, *main.path[1:]), opensim=fibres
    )
