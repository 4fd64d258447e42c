"""Find a foreleg's keypoints, and those of the thorax, among the names that labs give them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product

from flyleg_envs.motion.readers.recording import AXES, DEEPFLY3D, LEG_POINTS, SCORES, Recording
from flyleg_envs.tables import cells
from flyleg_envs.tables.names import match_mapped

FORELEGS = {"left": "LF", "right": "RF"}
FIRST_JOINTS = {leg: f"{leg}_{LEG_POINTS[0]}" for leg in ("LF", "RF", "LM", "RM", "LH", "RH")}
BODY_POINTS = (*FIRST_JOINTS.values(), "neck")

# For each of LEG_POINTS, best first. A segment's name stands for the joint at its upper end.
_JOINT_NAMES = (
    ("thoraxcoxa", "bodycoxa", "thc", "coxa"),
    ("coxatrochanter", "coxatrochanterfemur", "coxafemur", "ctr", "trochanter", "femur"),
    ("femurtibia", "trochanterfemurtibia", "fti", "tibia"),
    ("tibiatarsus", "tibiatarsus1", "tita", "tarsus1", "tarsus"),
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
    recording: Recording, leg: str, names: Mapping[str, str], first_side: str | None
) -> tuple[list[Keypoint], list[Keypoint], dict[str, Keypoint]]:
    """The leg's four keypoints, and what its fly has of the other foreleg's and of BODY_POINTS."""
    if recording.format == DEEPFLY3D and first_side is None:
        raise ValueError(
            f"{recording.path} is DeepFly3D's, which does not say which side of the fly its "
            "first 19 points are. Pass --first-side right (the usual camera order) or left."
        )
    if recording.format == DEEPFLY3D and first_side == "left":  # its reader assumes the right
        swapped = (_OTHER_SIDE.get(name[:1], name[:1]) + name[1:] for name in recording.columns)
        recording = replace(recording, columns=tuple(swapped))
    listed = list_keypoints(recording)
    own, have = FORELEGS[leg], {point.name: point for point in listed.values()}
    given = match_mapped(names, (*LEG_POINTS, *BODY_POINTS), list(have), "keypoint", recording.path)
    mapped = {
        f"{own}_{name}" if name in LEG_POINTS else name: list(have.values())[index]
        for name, index in given.items()
    }
    fly = _individual(listed, mapped.get(FIRST_JOINTS[own]))

    def find(leg: str, joint: int) -> Keypoint | None:
        keys = (*_usual_keys(leg, joint), *(_JOINT_NAMES[joint] if leg == own else ()))
        usual = next((listed[fly + key] for key in keys if fly + key in listed), None)
        return mapped.get(f"{leg}_{LEG_POINTS[joint]}", usual)

    other, joints = "right" if leg == "left" else "left", range(len(LEG_POINTS))
    points, twins = ([x for i in joints if (x := find(FORELEGS[y], i))] for y in (leg, other))
    twins = twins if len(twins) == len(LEG_POINTS) else []
    if missing := [LEG_POINTS[joint] for joint in joints if not find(own, joint)]:
        raise ValueError(
            f"{recording.path}: found no keypoint for the {leg} foreleg's {', '.join(missing)}. "
            f"The file has {', '.join(list(have)[:40])}. Say which is which, as in --map "
            f"{missing[0]}=NAME" + (f", or pass --leg {other}." if twins else ".")
        )
    body = {name: find(each, 0) for each, name in FIRST_JOINTS.items()}
    body["neck"] = mapped.get("neck", listed.get(f"{fly}neck"))
    for each, (joint, point) in product(FIRST_JOINTS.keys() - {own}, enumerate(points)):
        if point == find(each, joint):
            raise ValueError(
                f"{recording.path}: by its name, {point.name} is on the leg {each}, and --map "
                f"puts it on {own}. Map the {leg} foreleg's own points, or pass the right --leg."
            )
    return points, twins, {name: point for name, point in body.items() if point}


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
    yield f"{side}{'FMH'.index(pair) + 1}{'abcd'[joint]}"  # L1A, from Anipose's fly data
