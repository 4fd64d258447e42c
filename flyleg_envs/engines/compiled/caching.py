"""Compile a function with Numba at its first call, and keep the code on the disk."""

import sys
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event


def compile_once(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        compiled = numba.njit(function, cache=True, **options)  # type: ignore[call-overload]
    except RuntimeError:
        print(
            "flyleg: no folder for compiled code is writable. Set NUMBA_CACHE_DIR.", file=sys.stderr
        )
        compiled = numba.njit(function, **options)  # type: ignore[call-overload]
    event.register("numba:compile", _Notice(compiled, name))
    return compiled


class _Notice(event.Listener):
    """Tells the user why the first start is slow."""

    def __init__(self, function: Any, name: str) -> None:
        self._function, self._name = function, name

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] is self._function:
            print(
                f"flyleg: compiling {self._name}. This is done once.", file=sys.stderr, flush=True
            )

    def on_end(self, ended: Any) -> None:
        pass
