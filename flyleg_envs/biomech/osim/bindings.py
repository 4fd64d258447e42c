"""Import OpenSim without its side effects, and pass arrays to and from it.

Every other module takes `opensim` from here. Its log is turned off for the whole process, because
it goes to standard output and to `opensim.log` in the working directory.
"""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.extras import require
from flyleg_envs.tables.names import plain_name

require("biomech")
with patch.dict(os.environ):  # its import overwrites LD_LIBRARY_PATH
    opensim: Any = import_module("opensim")
opensim.Logger.removeFileSink()
opensim.Logger.setLevel(opensim.Logger.Level_Off)


def vec3(values: Any) -> Any:
    return opensim.Vec3(*map(float, values))


def euler(axes: np.ndarray) -> Any:
    """A rotation matrix as the orientation of an OpenSim frame."""
    with warnings.catch_warnings(action="ignore"):  # at gimbal lock, any of the solutions will do
        return vec3(Rotation.from_matrix(axes).as_euler("XYZ"))


def vector(values: np.ndarray) -> Any:
    return opensim.Vector.createFromMat(np.ascontiguousarray(values, dtype=float))


def through(function: Any, time: np.ndarray, values: np.ndarray) -> Any:
    """Give an OpenSim function its points."""
    for moment, value in zip(time.tolist(), values.tolist(), strict=True):
        function.addPoint(moment, value)
    return function


def adopt(add: Any, component: Any) -> Any:
    """Call one of a model's `add…` methods. If it raised, both sides would free the component."""
    component.thisown = False
    add(component)
    return component


def parts(model: Any, kind: str) -> list[Any]:
    """A model's components of one class, whether they are in its sets or anywhere else in it."""
    cast = getattr(opensim, kind).safeDownCast
    return list(filter(None, map(cast, list(model.getComponentsList()))))


def plain_names(components: Iterable) -> tuple[str, ...]:
    """The plain names of OpenSim components, which must stay apart."""
    seen: dict[str, str] = {}
    for own in (component.getName() for component in components):
        if (name := plain_name(own)) in seen:
            raise ValueError(f"{seen[name]} and {own} would both be named {name}. Rename one.")
        seen[name] = own
    return tuple(seen)


@contextmanager
def explained(problem: str) -> Iterator[None]:
    """Turn OpenSim's exceptions into a `ValueError` of one line that starts with `problem`."""
    try:
        yield
    except RuntimeError as error:
        raise ValueError(f"{problem}: {reason(error)}") from None


def reason(error: object) -> str:
    """OpenSim's message without the C++ signature and source line around it."""
    message = re.sub(r"^std::exception in '.*?': |Thrown at \S+ in \S+", "", str(error))
    return " ".join(message.split())
