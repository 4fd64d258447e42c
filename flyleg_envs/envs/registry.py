"""The Gymnasium ids, and the task arguments that each stands for."""

import re
from typing import Any

import gymnasium

DEFAULT_ID = "FlyLegTrack-Walk-v0"
LIBRARY_ID = "FlyLegTrack-Library-v0"
CLIPS = {"Walk": "walk", "Groom": "groom"}
VARIANTS = {
    "Armature": {"armature": 0.0005, "damping": 0.0, "stiffness": 0.0},
    "ArmatureDamping": {"armature": 0.0005, "damping": 0.02, "stiffness": 0.0},
    "ArmatureStiffness": {"armature": 0.0005, "damping": 0.0, "stiffness": 0.4},
    "ArmatureDampingStiffness": {"armature": 0.0005, "damping": 0.02, "stiffness": 0.4},
}
ALL_PASSIVE: dict[str, Any] = VARIANTS["ArmatureDampingStiffness"]


def _ids() -> dict[str, dict[str, Any]]:
    ids: dict[str, dict[str, Any]] = {}
    for name, clip in CLIPS.items():
        ids[f"FlyLegTrack-{name}-v0"] = {"clip": clip}
        for variant, passive in VARIANTS.items():
            ids[f"FlyLegTrack-{name}-{variant}-v0"] = {"clip": clip, **passive}
    for name, clip in CLIPS.items():
        ids[f"FlyLegTrack-{name}-Calibrated-v0"] = {"model": "calibrated", "clip": clip}
    ids[LIBRARY_ID] = {"model": "calibrated", "clip": "library-train", "preview": True}
    return ids


IDS = _ids()


def register() -> None:
    for env_id, arguments in IDS.items():
        gymnasium.register(
            env_id,
            entry_point="flyleg_envs.envs.single:FlyLegEnv",
            vector_entry_point="flyleg_envs.envs.vector:FlyLegVectorEnv",
            kwargs=dict(arguments),
        )


def plain_id(env_id: str) -> str:
    """A known id, without the `flyleg_envs:` that `gym.make` accepts before it."""
    plain = str(env_id).removeprefix("flyleg_envs:")
    if plain not in IDS:
        raise ValueError(f"Unknown environment {env_id!r}. Choose from {', '.join(IDS)}.")
    return plain


def task_arguments(env_id: str, **changes: Any) -> dict[str, Any]:
    return IDS[plain_id(env_id)] | changes


def scored_arguments(env_id: str, split: str = "test", /, **changes: Any) -> dict[str, Any]:
    """As `task_arguments`, but the library is scored on a split that it does not train on."""
    held_out = {"clip": f"library-{split}"} if plain_id(env_id) == LIBRARY_ID else {}
    return task_arguments(env_id, **held_out | changes)


def equivalent_ids(env_id: str) -> list[str]:
    """The ids of the same task, shortest first. The default has all three properties."""
    arguments = ALL_PASSIVE | IDS[env_id]
    return sorted((other for other in IDS if ALL_PASSIVE | IDS[other] == arguments), key=len)


def suite_name(env_id: str) -> str:
    """The name of an id's dm_control task, such as `walk_armature_damping`."""
    words = re.findall("[A-Z][a-z]+", env_id.removeprefix("FlyLegTrack-"))
    return "_".join(words).lower()
