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
    muscles, joints = ([plain_name(x) for x in names] for names in (limb.muscles, limb.joints))
    usual = own if own and any(x.action for x in own.muscles) else DEFAULT_MODEL
    name, declared = _read(usual if table is None else table, muscles, joints)
    actions = {
        (plain_name(muscle.name), plain_name(action[1:])): 1 if action[0] == "+" else -1
        for muscle in declared.muscles
        for action in muscle.action
    }
    signs = np.array([[actions.get((m, j), 0) for j in joints] for m in muscles])
    if table is not None and not signs.any():
        raise ValueError(
            f"The table {name} declares no action for this model's muscles and joints. "
            "Give one whose muscles have the same names, and each an `action`."
        )
    if declared is not own and signs.any():
        notes.append(f"The actions are those of the table {name}, by muscle name.")
    return signs


def _read(
    table: Anatomy | PathLike, muscles: list[str], joints: list[str]
) -> tuple[str, Anatomy | _ActionTable]:
    if not isinstance(table, Anatomy):
        path = find(table, "table", "anatomy", ".toml")
        try:
            content = read_toml(path)
            if not content.keys() & {"segments", "base"}:
                return path.name, _checked(msgspec.convert(content, _ActionTable), muscles, joints)
        except (msgspec.MsgspecError, ValueError) as error:
            raise ValueError(
                f"{path} is not a valid table of actions: {str(error).rstrip('.')}. Each entry of "
                '[[muscles]] has a `name` and an `action`, such as ["+knee", "-hip"].'
            ) from None
        table = load_anatomy(path)
    return table.name, table


def _checked(table: _ActionTable, muscles: list[str], joints: list[str]) -> _ActionTable:
    """Such a table is written for one model, so a name that the model lacks is a mistake."""
    names = [_known("muscle", x.name, muscles) for x in table.muscles]
    for name, muscle in zip(names, table.muscles, strict=True):
        if unsigned := [x for x in muscle.action if not x.startswith(("+", "-"))]:
            raise ValueError(f"the action {unsigned[0]!r} of {name} does not start with + or -")
        turned = {_known("joint", x[1:], joints) for x in muscle.action}
        if names.count(name) > 1 or len(turned) < len(muscle.action):
            raise ValueError(f"it has {name}, or a joint in its action, twice")
    return table


def _known(kind: str, name: str, names: list[str]) -> str:
    """Its plain form. One that is unknown is refused as it was written."""
    return plain_name(name) if plain_name(name) in names else one_of(kind, name, names)
