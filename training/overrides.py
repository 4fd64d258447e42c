"""Hydra's `key=value` overrides: read them, write them, and compose settings from them."""

# ruff: noqa: E402
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import TypeVar

from flyleg_envs.extras import require

require("train")  # for every run and sweep, since each begins with its settings

import hydra
import msgspec
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.core.utils import JobRuntime
from hydra.errors import HydraException
from hydra.version import VersionBase
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

_Settings = TypeVar("_Settings")


@contextmanager
def _own_hydra() -> Iterator[GlobalHydra]:
    """Point Hydra at our configs. It is global, so a caller's own Hydra is set aside meanwhile."""
    state, base = GlobalHydra.instance(), copy(VersionBase.instance())
    theirs, name = state.hydra, state.is_initialized() and JobRuntime().get("name")
    state.clear()
    try:
        hydra.initialize_config_module("flyleg_envs.configs", version_base="1.3")
        yield state
    except (HydraException, OmegaConfBaseException, msgspec.ValidationError) as error:
        cause = " ".join(str(error).partition("Config search path")[0].split())
        raise ValueError(f"Bad setting: {cause}. `--show` lists the settings.") from None
    finally:
        state.clear()
        VersionBase.set_instance(base)
        if theirs:
            state.initialize(theirs)
            JobRuntime().set("name", name)


def compose(name: str, overrides: Sequence[str], kind: type[_Settings]) -> _Settings:
    """The Hydra config `name` with `key=value` overrides, as a checked `kind`."""
    with _own_hydra():
        composed = OmegaConf.to_container(hydra.compose(name, list(overrides)), resolve=True)
        return msgspec.convert(composed, kind, strict=False)


def parsed(override: str) -> Override:
    with _own_hydra() as state:
        return OverridesParser.create(state.config_loader()).parse_overrides([override])[0]


def key_and_value(override: str) -> tuple[str, str]:
    """The two sides of an override, without Hydra's signs for adding and deleting."""
    key, _, value = override.lstrip("+~").partition("=")
    return key, value


def in_hydra(value: object) -> str:
    """A value as an override spells it."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}:{in_hydra(x)}" for key, x in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(in_hydra, value))}]"
    if isinstance(value, str):
        return QuotedString(value, Quote.single).with_quotes()
    return "null" if value is None else str(value)
