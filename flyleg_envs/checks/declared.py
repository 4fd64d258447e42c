"""What each muscle must do, from an anatomy table or from a table of only names and actions."""

from typing import Annotated

import msgspec
import numpy as np

from flyleg_envs.files import PathLike, find
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.anatomy import FORMAT, Anatomy, Record, load_anatomy
from flyleg_envs.model.limb import Limb
from flyleg_envs.tables.names import plain_name
from flyleg_envs.tables.text import read_toml
from flyleg_envs.values import one_of

Actions = dict[str, dict[str, int]]  # by plain names: the sign of a muscle's torque at a joint


class _Muscle(Record, frozen=True):
    name: str
    action: tuple[str, ...] = ()


class _ActionTable(Record, frozen=True):
    muscles: tuple[_Muscle, ...]
    format: Annotated[int, msgspec.Meta(ge=1, le=FORMAT)] = FORMAT


def declared_signs(
    limb: Limb, own: Anatomy | None, table: Anatomy | PathLike | None, notes: list[str]
) -> np.ndarray:
    """(muscles, joints): 1 where a muscle must raise an angle, -1 where it must lower it."""
    given = table is not None
    if table is None:
        table = own if own and any(x.action for x in own.muscles) else DEFAULT_MODEL
    name, actions = _read(table, limb)
    muscles, joints = _plain_names(limb)
    signs = np.array([[actions.get(m, {}).get(j, 0) for j in joints] for m in muscles])
    if given and not signs.any():
        raise ValueError(
            f"The table {name} declares no action for this model's muscles and joints. "
            "Give one whose muscles have the same names, and each an `action`."
        )
    if table is not own and signs.any():
        notes.append(f"The actions are those of the table {name}, by muscle name.")
    return signs


def _plain_names(limb: Limb) -> tuple[list[str], list[str]]:
    return [plain_name(x) for x in limb.muscles], [plain_name(x) for x in limb.joints]


def _read(table: Anatomy | PathLike, limb: Limb) -> tuple[str, Actions]:
    if not isinstance(table, Anatomy):
        path = find(table, "table", "anatomy", ".toml")
        try:
            content = read_toml(path)
            if not content.keys() & {"segments", "base"}:
                return path.name, _actions(msgspec.convert(content, _ActionTable), limb)
        except (msgspec.MsgspecError, ValueError) as error:
            raise ValueError(
                f"{path} is not a valid table of actions: {str(error).rstrip('.')}. Each entry of "
                '[[muscles]] has a `name` and an `action`, such as ["+knee", "-hip"].'
            ) from None
        table = load_anatomy(path)
    return table.name, {
        plain_name(muscle.name): {plain_name(joint): x for joint, x in muscle.signs.items()}
        for muscle in table.muscles
    }


def _actions(table: _ActionTable, limb: Limb) -> Actions:
    """Such a table is written for one model, so a name that the model lacks is a mistake."""
    muscles, joints = _plain_names(limb)
    actions: Actions = {}
    for muscle in table.muscles:
        name = one_of("muscle", plain_name(muscle.name), muscles)
        if name in actions:
            raise ValueError(f"it has {name} twice")
        signs = actions[name] = {}
        for action in muscle.action:
            if not action.startswith(("+", "-")):
                raise ValueError(f"the action {action!r} of {name} does not start with + or -")
            joint = one_of("joint", plain_name(action[1:]), joints)
            if joint in signs:
                raise ValueError(f"the action of {name} has {joint} twice")
            signs[joint] = 1 if action[0] == "+" else -1
    return actions
