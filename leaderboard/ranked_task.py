"""The task that an entry is ranked on: how it differs from its id, and the hash of its model."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree import ElementTree

import msgspec

from flyleg_envs.envs.registry import ALL_PASSIVE, FRONT_ARGUMENTS, IDS, OWN_IDS, arguments_of
from flyleg_envs.envs.setup import parameters, takes_neurons, task_class
from flyleg_envs.files import asset, asset_names, find
from flyleg_envs.model.limb import load_limb
from flyleg_envs.neurons.neuron_table import neurons_of
from flyleg_envs.scoring.protocol import held_out, scored_setup
from flyleg_envs.scoring.rollout import TEST_SEEDS, Player
from flyleg_envs.task.setup import Setup
from flyleg_envs.tasks.tracking import Tracking

# The protocol sets early termination itself, and the rest do not change what an agent faces.
_HARMLESS = ("early_termination", *FRONT_ARGUMENTS)
_PHYSICAL_TAGS = ("option", "flag", "body", "inertial", "joint", "site", "spatial", "general")
_OF_CONTACT = ("pos", "size", "friction", "solref", "solimp")
_LOOKS = ("size", "group", "rgba", "width")


def setup_of(env_id: str, changes: Mapping[str, Any], extra_obs: Sequence[str]) -> Setup:
    observed = {"extra_obs": extra_obs} if extra_obs else {}
    return scored_setup(env_id, **{**changes, **observed})


def player_of(
    setup: Setup, episodes: int | None, recorded: bool = False, forgiving: bool = False
) -> Player:
    """Many episodes get every core and, unless the actions are `recorded`, the compiled engine."""
    seeds = range(episodes or setup.task.scored_episodes)
    many = len(seeds) > len(TEST_SEEDS)
    engine = "auto" if many and not recorded else "mujoco"
    return Player(setup, seeds, engine, forgiving, threads=None if many else 1)


def changed_arguments(
    env_id: str, arguments: Mapping[str, Any], scored: bool = False
) -> dict[str, Any]:
    """Those that make another task of an id: as it is trained on, or else as it is `scored`."""
    standard = {**_standard_arguments(env_id), **(held_out(env_id) if scored else {})}
    return {
        name: value
        for name, value in arguments.items()
        if name not in _HARMLESS and (name not in standard or value != standard[name])
    }


def task_changes(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Privileged senses and how often it acts belong to an agent, and make no other task."""
    others = {name: value for name, value in changes.items() if name != "frame_skip"}
    return {name: x for name, x in others.items() if (name, x) != ("senses", "privileged")}


def refuse_changes(env_id: str, changes: Mapping[str, Any]) -> None:
    if changes:
        name, value = next(iter(changes.items()))
        raise ValueError(
            f"{name}={value!r} changes the task, so the score cannot be ranked under {env_id}. "
            "Leave it out, or use a board of your own, with --board FOLDER."
        )


def standard_episodes(env_id: str) -> int:
    """How many episodes one of the project's own ids is scored on."""
    return task_class(OWN_IDS[env_id].get("task", Tracking)).scored_episodes


def check_for_own_board(env_id: str, changes: Mapping[str, Any], episodes: int | None) -> None:
    """The project's board has its own ids as they stand, or with an agent's own arguments."""
    if env_id not in OWN_IDS:
        raise ValueError(
            f"The project's leaderboard does not rank {env_id}. Use --board FOLDER, or choose from "
            f"{', '.join(OWN_IDS)}."
        )
    refuse_changes(env_id, task_changes(changes))
    standard = standard_episodes(env_id)
    if episodes not in (None, standard):
        raise ValueError(
            f"{env_id} is scored on {standard} episodes, not {episodes}. Leave out --episodes, or "
            "use a board of your own, with --board FOLDER."
        )


def model_hash(env_id: str, changes: Mapping[str, Any] | None = None) -> str:
    """SHA-256 of the model, and of the table of motor neurons if the actions fire them."""
    arguments = {**_standard_arguments(env_id), **(changes or {})}
    digest = _physics_hash(arguments)
    if not takes_neurons(arguments["actions"]):
        return digest
    table = msgspec.json.encode(neurons_of(load_limb(arguments["model"]), arguments["neurons"]))
    return hashlib.sha256(digest.encode() + table).hexdigest()


def _physics_hash(arguments: Mapping[str, Any]) -> str:
    """Of what acts on the physics in a shipped model, or of the file of any other."""
    if arguments["model"] not in asset_names("models", ".xml"):
        path = find(arguments["model"], "model", "models", ".xml")
        return hashlib.sha256(path.read_bytes()).hexdigest()
    root = ElementTree.parse(asset("models", f"{arguments['model']}.xml"))
    figures = [
        (element.tag, {k: v for k, v in element.items() if k not in _LOOKS})
        for element in root.iter()
        if element.tag in _PHYSICAL_TAGS
    ]
    touching = (x for x in root.iter("geom") if "1" in (x.get("contype"), x.get("conaffinity")))
    figures += [(x.tag, {k: x.get(k, "") for k in _OF_CONTACT}) for x in touching]
    passive = {name: arguments[name] for name in ALL_PASSIVE}
    text = json.dumps([figures, passive], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def _standard_arguments(env_id: str) -> Mapping[str, Any]:
    own = arguments_of(env_id)
    defaults = {name: x.default for name, x in parameters(own.get("task", Tracking)).items()}
    return defaults | (ALL_PASSIVE if env_id in IDS else {}) | own
