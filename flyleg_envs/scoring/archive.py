"""Versioned `.npz` files of numbers and one JSON header. Reading one never unpickles."""

import hashlib
import json
import os
import zipfile
import zlib
from typing import Annotated, Any

import msgspec
import numpy as np

from flyleg_envs.files import PathLike, atomic

FORMAT = 1
MAX_BYTES = 256 * 2**20
StoredId = Annotated[str, msgspec.Meta(pattern="^[^:]+$")]  # since `module:ID` imports the module
_Origin = tuple[tuple[str, ...], StoredId | None, dict[str, Any], dict[str, str]]


def describe(policy: Any) -> dict[str, Any]:
    """The part of the header that every kind of policy has."""
    keys = "kind", "extra_obs", "env_id", "arguments", "inputs", "model_access"
    return {key: getattr(policy, key) for key in keys}


def origin(header: dict[str, Any]) -> dict[str, Any]:
    """The fields that every kind of policy has, which say where and how it was made."""
    values = header["extra_obs"], header["env_id"], header["arguments"], header.get("inputs", {})
    extra_obs, env_id, arguments, inputs = msgspec.convert(values, _Origin)
    return {
        "extra_obs": extra_obs,
        "env_id": env_id,
        "arguments": arguments,
        "inputs": inputs,
        "model_access": bool(header.get("model_access")),
    }


def write_archive(path: PathLike, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    text = np.array(json.dumps({"format": FORMAT, **header}, default=_plain))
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
    except (
        zipfile.BadZipFile,
        zlib.error,
        ValueError,
        KeyError,
        TypeError,
        MemoryError,
        OverflowError,
        EOFError,
    ) as error:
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
    write_archive(path, header, arrays | {k: x.astype(np.float16) for k, x in matrices.items()})


def arrays_digest(path: PathLike) -> str:
    """The same for files with the same numbers, whatever their headers and their precision."""
    digest = hashlib.sha256()
    with np.errstate(over="ignore"):
        for _, array in sorted(read_archive(path)[1].items()):
            digest.update(array.astype(np.float16 if array.ndim == 2 else np.float32).tobytes())
    return digest.hexdigest()


def storable(arguments: dict[str, Any]) -> dict[str, Any]:
    """Arguments as a file would give them back. What JSON cannot hold becomes `<its type>`."""
    return json.loads(json.dumps(arguments, default=_plain))


def _plain(value: object) -> object:
    """An argument that JSON cannot hold, such as a path or a clip, as something that it can."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, msgspec.Struct):
        return msgspec.to_builtins(value, enc_hook=_plain)
    return str(value) if isinstance(value, os.PathLike) else f"<{type(value).__name__}>"
