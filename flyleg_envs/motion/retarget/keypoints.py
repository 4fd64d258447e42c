"""Find the legs' keypoints, and those of the thorax, among the names that labs give them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from flyleg_envs.motion.readers.recording import (
    AXES,
    CLAW,
    DEEPFLY3D,
    LEG_POINTS,
    SCORES,
    Recording,
)
from flyleg_envs.tables import cells
from flyleg_envs.tables.names import match_mapped

FORELEGS = {"left": "LF", "right": "RF"}
FIRST_JOINTS = {leg: f"{leg}_{LEG_POINTS[0]}" for leg in ("LF", "RF", "LM", "RM", "LH", "RH")}
BODY_POINTS = (*FIRST_JOINTS.values(), "neck")

_POINTS = (*LEG_POINTS, CLAW)
# For each of _POINTS, best first. A segment's name stands for the joint at its upper end.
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


@dataclass(frozen=True)
class Chosen:
    legs: list[list[Keypoint]]  # the LEG_POINTS of each leg that was asked for
    claws: list[Keypoint | None]  # of each
    twins: list[Keypoint]  # the LEG_POINTS of the foreleg opposite the first, or none
    body: dict[str, Keypoint]  # what the fly has of BODY_POINTS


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
    recording: Recording, legs: Sequence[str], names: Mapping[str, str], first_side: str | None
) -> Chosen:
    """For one of the FORELEGS, or for all six legs."""
    if recording.format == DEEPFLY3D and first_side is None:
        raise ValueError(
            f"{recording.path} is DeepFly3D's, which does not say which side of the fly its "
            "first 19 points are. Pass --first-side right (the usual camera order) or left."
        )
    if recording.format == DEEPFLY3D and first_side == "left":  # its reader assumes the right
        swapped = (_OTHER_SIDE.get(name[:1], name[:1]) + name[1:] for name in recording.columns)
        recording = replace(recording, columns=tuple(swapped))
    listed = list_keypoints(recording)
    own, have, is_one = legs[0], {point.name: point for point in listed.values()}, len(legs) == 1
    ours = _POINTS if is_one else [f"{leg}_{point}" for leg in legs for point in _POINTS[1:]]
    given = match_mapped(names, (*ours, *BODY_POINTS), list(have), "keypoint", recording.path)
    mapped = {
        f"{own}_{name}" if name in _POINTS else name: list(have.values())[index]
        for name, index in given.items()
    }
    fly = _individual(listed, mapped.get(FIRST_JOINTS[own]))

    def find(leg: str, joint: int) -> Keypoint | None:
        keys = (*_usual_keys(leg, joint), *(_JOINT_NAMES[joint] if leg == own else ()))
        usual = next((listed[fly + key] for key in keys if fly + key in listed), None)
        return mapped.get(f"{leg}_{_POINTS[joint]}", usual)

    side, other = ("left", "right") if own == FORELEGS["left"] else ("right", "left")
    joints = range(len(LEG_POINTS))
    *points, twins = ([x for i in joints if (x := find(y, i))] for y in (*legs, FORELEGS[other]))
    twins = twins if len(twins) == len(LEG_POINTS) else []
    listing = f"The file has {', '.join(list(have)[:40])}. Say which is which, as in --map"
    if lacking := [(x, LEG_POINTS[i]) for x in legs for i in joints if not find(x, i)]:
        if not is_one:
            raise ValueError(
                f"{recording.path}: a fly needs six legs, and keypoints of "
                f"{', '.join(dict(lacking))} are missing. {listing} {'_'.join(lacking[0])}=NAME, "
                "or import a foreleg alone."
            )
        missing = [point for _, point in lacking]
        raise ValueError(
            f"{recording.path}: found no keypoint for the {side} foreleg's {', '.join(missing)}. "
            f"{listing} {missing[0]}=NAME" + (f", or pass --leg {other}." if twins else ".")
        )
    body = {name: find(each, 0) for each, name in FIRST_JOINTS.items()}
    body["neck"] = mapped.get("neck", listed.get(f"{fly}neck"))
    for leg, each, joint in product(legs, FIRST_JOINTS, range(len(_POINTS))):
        if leg != each and (point := find(leg, joint)) and point == find(each, joint):
            raise ValueError(
                f"{recording.path}: by its name, {point.name} is on the leg {each}, and --map "
                f"puts it on {leg}. Map that leg's own points, or pass the right --leg."
            )
    claws = [find(leg, _POINTS.index(CLAW)) for leg in legs]
    return Chosen(points, claws, twins, {name: point for name, point in body.items() if point})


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
