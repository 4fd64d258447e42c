"""Find the legs' keypoints, and those of the thorax, among the names that labs give them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from flyleg_envs.motion.readers.recording import AXES, DEEPFLY3D, POINTS, SCORES, Recording
from flyleg_envs.motion.retarget.options import Options
from flyleg_envs.tables import cells
from flyleg_envs.tables.names import match_mapped

LEG_POINTS = POINTS[:-1]  # those that a leg needs
FORELEGS = {"left": "LF", "right": "RF"}
OPPOSITE = {"left": "right", "right": "left"}
FIRST_JOINTS = {leg: f"{leg}_{LEG_POINTS[0]}" for leg in ("LF", "RF", "LM", "RM", "LH", "RH")}
BODY_POINTS = (*FIRST_JOINTS.values(), "neck")

# For each of POINTS, best first. A segment's name stands for the joint at its upper end.
_JOINT_NAMES = (
    ("thoraxcoxa", "bodycoxa", "thc", "coxa"),
    ("coxatrochanter", "coxatrochanterfemur", "coxafemur", "ctr", "trochanter", "femur"),
    ("femurtibia", "trochanterfemurtibia", "fti", "tibia"),
    ("tibiatarsus", "tibiatarsus1", "tita", "tarsus1", "tarsus"),
    ("claw", "tarsustip", "tarsus5", "pretarsus", "tip"),
)
_PAIR_NAMES = {
    "F": ("f", "1", "front", "fore", "foreleg", ""),
    "M": ("m", "2", "mid", "middle"),
    "H": ("h", "3", "hind"),
}
_OTHER_SIDE = {"L": "R", "R": "L"}
_SUFFIX = re.compile(rf"(.*?)[\W_]*(x|y|z|{'|'.join(SCORES)})", re.IGNORECASE)


@dataclass(frozen=True)
class Keypoint:
    name: str  # as the file has it
    columns: tuple[int, ...]  # of x, y and z
    score: int | None  # the column of the tracker's confidence


def list_keypoints(recording: Recording) -> dict[str, Keypoint]:
    """Every keypoint that has x, y and z, by the key of its name."""
    names: dict[str, str] = {}
    parts: dict[str, dict[str, int]] = {}
    for column, name in enumerate(recording.columns):
        if match := _SUFFIX.fullmatch(cells.without_unit(name)):
            key, part = cells.stem(match[1]), match[2].casefold()
            names.setdefault(key, match[1])
            if parts.setdefault(key, {}).setdefault(part, column) != column:
                raise ValueError(f"{recording.path} has two columns named {name}. Rename one.")
    return {
        key: Keypoint(
            names[key],
            tuple(found[axis] for axis in AXES),
            next((found[score] for score in SCORES if score in found), None),
        )
        for key, found in parts.items()
        if found.keys() >= set(AXES)
    }


def choose_keypoints(
    recording: Recording, legs: Sequence[str], options: Options
) -> dict[str, Keypoint]:
    """Those that the fly has, by names such as LF_claw and neck. Its `legs` must be whole."""
    if recording.format == DEEPFLY3D and options.first_side is None:
        raise ValueError(
            f"{recording.path} is DeepFly3D's, which does not say which side of the fly its "
            "first 19 points are. Pass --first-side right (the usual camera order) or left."
        )
    if recording.format == DEEPFLY3D and options.first_side == "left":  # it was read as the right
        swapped = (_OTHER_SIDE.get(name[:1], name[:1]) + name[1:] for name in recording.columns)
        recording = replace(recording, columns=tuple(swapped))
    listed = list_keypoints(recording)
    own, have, is_one = legs[0], [point.name for point in listed.values()], len(legs) == 1
    ours = POINTS if is_one else [f"{leg}_{point}" for leg in legs for point in POINTS[1:]]
    given = match_mapped(options.names, (*ours, *BODY_POINTS), have, "keypoint", recording.path)
    found = {
        f"{own}_{name}" if name in POINTS else name: list(listed.values())[index]
        for name, index in given.items()
    }
    fly = _individual(listed, found.get(FIRST_JOINTS[own]))
    if neck := listed.get(f"{fly}neck"):
        found.setdefault("neck", neck)
    for leg, (joint, point) in product(FIRST_JOINTS, enumerate(POINTS)):
        keys = (*_usual_keys(leg, joint), *(_JOINT_NAMES[joint] if leg == own else ()))
        if usual := next((listed[fly + key] for key in keys if fly + key in listed), None):
            found.setdefault(f"{leg}_{point}", usual)

    listing = f"The file has {', '.join(have[:40])}. Say which is which, as in --map"
    if lacking := [x for x in product(legs, LEG_POINTS) if "_".join(x) not in found]:
        if not is_one:
            raise ValueError(
                f"{recording.path}: a fly needs six legs, and keypoints of "
                f"{', '.join(dict(lacking))} are missing. {listing} {'_'.join(lacking[0])}=NAME, "
                "or import a foreleg alone."
            )
        missing = [point for _, point in lacking]
        other = OPPOSITE[options.leg]
        remedy = f", or pass --leg {other}" if leg_points(found, FORELEGS[other]) else ""
        raise ValueError(
            f"{recording.path}: found no keypoint for the {options.leg} foreleg's "
            f"{', '.join(missing)}. {listing} {missing[0]}=NAME{remedy}."
        )
    for leg, each, point in product(legs, FIRST_JOINTS, POINTS):
        if leg != each and (x := found.get(f"{leg}_{point}")) and x == found.get(f"{each}_{point}"):
            raise ValueError(
                f"{recording.path}: by its name, {x.name} is on the leg {each}, and --map "
                f"puts it on {leg}. Map that leg's own points, or pass the right --leg."
            )
    return found


def leg_points(found: Mapping[str, Keypoint], leg: str) -> list[Keypoint]:
    """That leg's LEG_POINTS, or none unless it has them all."""
    names = [f"{leg}_{point}" for point in LEG_POINTS]
    return [found[name] for name in names] if found.keys() >= set(names) else []


def _individual(listed: Mapping[str, Keypoint], mapped: Keypoint | None) -> str:
    """What the keys of one fly's points start with: the mapped fly's, or the only one's."""
    usual = tuple(key for leg in FIRST_JOINTS for key in _usual_keys(leg, 0))
    keys = [key for key in ([cells.stem(mapped.name)] if mapped else listed) if key.endswith(usual)]
    flies = {min(map(key.removesuffix, usual), key=len) for key in keys}
    return flies.pop() if len(flies) == 1 else ""


def _usual_keys(leg: str, joint: int) -> Iterator[str]:
    side, pair = leg[0].lower(), leg[1]
    for name in _JOINT_NAMES[joint]:
        for side_name in (side, "left" if side == "l" else "right"):
            for pair_name in _PAIR_NAMES[pair]:
                for leg_name in (side_name + pair_name, pair_name + side_name):
                    yield from (leg_name + name, name + leg_name)
    yield f"{side}{'FMH'.index(pair) + 1}{'abcde'[joint]}"  # L1A, from Anipose's fly data
