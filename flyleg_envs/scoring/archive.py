"""Policies as versioned `.npz` files of numbers and a JSON header. Reading never unpickles."""

import json
import zipfile
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, ClassVar, Self

import msgspec
import numpy as np

from flyleg_envs.envs.setup import plain
from flyleg_envs.files import PathLike, atomic

FORMAT = 1
MAX_BYTES = 256 * 2**20
StoredId = Annotated[str, msgspec.Meta(pattern="^[^:]+$")]  # since `module:ID` imports the module


@dataclass(eq=False, kw_only=True)
class Archived:
    """A policy that is saved as its fields. These, in the header, say where and how it was made."""

    kind: ClassVar[str]
    batched: ClassVar[bool] = True

    extra_obs: tuple[str, ...] = ()  # what it observed
    env_id: StoredId | None = None
    arguments: dict[str, Any] = field(default_factory=dict)  # besides the id's own
    inputs: dict[str, str] = field(default_factory=dict)  # its leg, and its files' content
    action_curve: float | None = None  # that of its environment
    model_access: bool = False  # whether it learnt or planned with the equations of motion

    def content(self) -> dict[str, Any]:
        """What its file holds, by name."""
        return {x.name: getattr(self, x.name) for x in fields(self)}

    def save(self, path: PathLike) -> None:
        content = {"kind": self.kind, **self.content()}
        header = {name: x for name, x in content.items() if not isinstance(x, np.ndarray)}
        _write(path, header, {k: x for k, x in content.items() if k not in header and len(x)})

    @classmethod
    def restore(cls, header: dict[str, Any], arrays: dict[str, np.ndarray], **rest: Any) -> Self:
        """From what `read_archive` gives. `rest` has those of its own fields that are no arrays."""
        if missing := {"extra_obs", "env_id", "arguments"} - header.keys():
            raise KeyError(min(missing))
        access = bool(header.get("model_access"))  # which a user's agent may have given as 1
        origin = msgspec.convert(header | {"model_access": access}, Archived)
        own: Any = {x.name: arrays[x.name] for x in fields(cls) if x.name in arrays}
        return cls(**own | rest | vars(origin))


def _write(path: PathLike, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    text = np.array(json.dumps(storable({"format": FORMAT, **header})))
    with atomic(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, header=text, **arrays)


def read_archive(path: PathLike) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and the arrays, all of which are finite floats."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            size = sum(member.file_size for member in archive.infolist())
        if "policy.pth" in names:
            raise ValueError("it is a Stable-Baselines3 model, and loading one can run code")
        if "header.npy" not in names:
            raise ValueError("it has no header")
        if size > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES // 2**20} MiB")
        with np.load(path, allow_pickle=False) as content:
            arrays = dict(content)
        header = json.loads(str(arrays.pop("header")))
        version = header["format"]
        for name, array in arrays.items():
            if np.asarray(array).dtype.kind != "f" or not np.isfinite(array).all():
                raise ValueError(f"{name} is not an array of finite numbers")
    except OSError:
        raise
    except Exception as error:  # the libraries have many kinds, with no common base
        huge = isinstance(error, MemoryError | OverflowError)
        cause = "an array claims a size that it does not have" if huge else error
        raise ValueError(
            f"{path} is not a flyleg policy: {cause}. Give the policy.npz of a run, a file from "
            "flyleg_envs.record, or an ONNX model whose name ends in .onnx."
        ) from None
    if version != FORMAT:
        raise ValueError(
            f"{path} has format {version}, and this release reads {FORMAT}. Upgrade flyleg-envs."
        )
    widened = {k: x.astype(np.float32) for k, x in arrays.items() if x.dtype == np.float16}
    return header, arrays | widened


def round_to_float16(path: PathLike) -> None:
    """Halve a file's matrices. Its vectors are small, and a mean or a rate needs its digits."""
    header, arrays = read_archive(path)
    matrices = {name: x for name, x in arrays.items() if x.ndim == 2}
    if large := [k for k, x in matrices.items() if (np.abs(x) > np.finfo(np.float16).max).any()]:
        raise ValueError(f"{large[0]} has a number too large for float16. Leave out that option.")
    _write(path, header, arrays | {k: x.astype(np.float16) for k, x in matrices.items()})


def storable(arguments: dict[str, Any]) -> dict[str, Any]:
    """Arguments as a file would give them back. What JSON cannot hold becomes `<its type>`."""
    return json.loads(json.dumps(plain(arguments), default=lambda x: f"<{type(x).__name__}>"))
