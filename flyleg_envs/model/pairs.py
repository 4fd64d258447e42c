"""Repeat one leg's table as the pairs of legs of an animal.

It works on tables as TOML gives them, before they become records.
"""

from copy import deepcopy
from typing import Any

import msgspec
import numpy as np

from flyleg_envs.values import Positive, one_of

Table = dict[str, Any]
# What a reflection in y does to a point, to an axis of turning, and to a quaternion.
_MIRROR = {
    **dict.fromkeys(("position", "center_of_mass", "points"), (1, -1, 1)),
    **dict.fromkeys(("axis", "euler"), (-1, 1, -1)),
    **dict.fromkeys(("quaternion", "inertia_axes"), (1, -1, 1, -1)),
}


class Pair(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A left leg and its mirror image. `segments` and `joints` have what differs, by name."""

    left: str
    right: str
    strength: Positive = 1.0  # a factor on every muscle's force
    passive: Table = {}  # in place of the leg's own
    segments: dict[str, Table] = {}
    joints: dict[str, Table] = {}


def with_pairs(body: Table, leg: Table, pairs: list[Pair], record: type) -> Table:
    """The body's table with all the left legs, and then all the right, on its first segment.

    Each changed leg is checked as a `record`.
    """
    if any("path" in muscle or "opensim" in muscle for muscle in leg["muscles"]):
        raise ValueError("the muscles of its leg need moment_arms, and no opensim block")
    trunk = body["segments"][0]["name"]
    lefts = [_changed(deepcopy(leg), pair, record) for pair in pairs]
    named = [(pair.left, x) for pair, x in zip(pairs, lefts, strict=True)]
    named += [(pair.right, _mirrored(x)) for pair, x in zip(pairs, lefts, strict=True)]
    legs = [_prefixed(deepcopy(x), f"{name}_", trunk) for name, x in named]
    return body | {
        key: [*body.get(key, ()), *(part for x in legs for part in x[key])]
        for key in ("segments", "muscles", "shapes")
    }


def _changed(leg: Table, pair: Pair, record: type) -> Table:
    segments = {x["name"]: x for x in leg["segments"][1:]}
    joints = {x["name"]: x for segment in segments.values() for x in segment.get("joints", ())}
    before = [x["position"] for x in segments.values()]
    for joint in joints.values():
        joint |= {"default": 0.0, "rest": 0.0} | leg["passive"] | joint | pair.passive
    bends = {name: x["default"] - x["rest"] for name, x in joints.items()}
    for name, change in pair.segments.items():
        segments[one_of("segment", name, segments)] |= deepcopy(change)
    for name, change in pair.joints.items():
        joints[one_of("joint", name, joints)] |= deepcopy(change)
    msgspec.convert(leg, record)
    for muscle in leg["muscles"]:
        muscle["mujoco"]["force"] *= pair.strength
        for name, arm in muscle["moment_arms"].items():  # it keeps its length at the rest angles
            bend = joints[name]["default"] - joints[name]["rest"]
            muscle["default_length"] -= arm * (bend - bends[name])
    after = [x["position"] for x in segments.values()]
    stretch = np.linalg.norm(after[1:], axis=1) / np.linalg.norm(before[1:], axis=1)
    stretches, trunk = dict(zip(segments, stretch, strict=False)), leg["segments"][0]["name"]
    # Of the trunk's shapes, only its muscles belong to the leg.
    leg["shapes"] = [x for x in leg.get("shapes", ()) if x["segment"] != trunk or "muscle" in x]
    for shape in leg["shapes"]:
        shift = np.subtract(after[0], before[0]) * (shape["segment"] == trunk)
        scale = (1, 1, stretches.get(shape["segment"], 1))
        shape["points"] = (np.multiply(shape["points"], scale) + shift).round(6).tolist()
    return leg


def _mirrored(part: Any, key: str = "") -> Any:
    """The same angles then give the mirror image of a pose, and the moment arms stay."""
    if key in _MIRROR:
        return np.multiply(part, _MIRROR[key]).tolist()
    if isinstance(part, dict):
        return {name: _mirrored(x, name) for name, x in part.items()}
    return [_mirrored(x) for x in part] if isinstance(part, list) else part


def _prefixed(leg: Table, prefix: str, trunk: str) -> Table:
    own_trunk = leg["segments"].pop(0)["name"]
    leg["segments"][0]["parent"] = own_trunk

    def on(segment: str) -> str:
        return trunk if segment == own_trunk else prefix + segment

    for segment in leg["segments"]:
        for part in segment, *segment.get("joints", ()), *segment.get("contacts", ()):
            part["name"] = prefix + part["name"]
        if "parent" in segment:
            segment["parent"] = on(segment["parent"])
    for muscle in leg["muscles"]:
        muscle["name"] = prefix + muscle["name"]
        muscle["action"] = [x[0] + prefix + x[1:] for x in muscle.get("action", ())]
        muscle["moment_arms"] = {prefix + x: arm for x, arm in muscle["moment_arms"].items()}
    for shape in leg["shapes"]:
        shape["segment"] = on(shape["segment"])
        if "muscle" in shape:
            shape["muscle"] = prefix + shape["muscle"]
    return leg
