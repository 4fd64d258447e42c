"""Tell the user which extra to install, before an import fails."""

from importlib.util import find_spec

_MODULES = {
    "train": ("stable_baselines3", "sb3_contrib", "hydra"),
    "biomech": ("opensim", "pymoo", "sklearn", "trimesh"),
    "cuda": ("torch", "cuda", "cuda.bindings"),
    "jax": ("jax",),
}


def require(extra: str, *modules: str) -> None:
    """Raise an `ImportError` of one line unless the extra, or these of its modules, is there.

    `extra` may be several, as pip takes them: "train,biomech".
    """
    for name in extra.split(","):
        for module in modules or _MODULES[name]:
            if find_spec(module) is None:
                raise ImportError(
                    f"This needs {module}, from the {name} extra. "
                    f'In a clone of flyleg-envs, run: pip install ".[{extra}]"'
                )
