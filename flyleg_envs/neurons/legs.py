"""The legs of a model, each of which has the foreleg's neurons and cells under its own prefix."""

from flyleg_envs.model.limb import Limb

_OF_EVERY_LEG = ("coxa_pitch", "tibia_pitch")


def prefixes(limb: Limb) -> tuple[str, ...]:
    """What each leg's names start with, such as `lf_`. That is nothing in a model of one leg."""
    found = (x.removesuffix(end) for x in limb.joints for end in _OF_EVERY_LEG if x.endswith(end))
    return tuple(dict.fromkeys(found)) or ("",)
