"""Fetch a public data file once, and check it every time."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from flyleg_envs.files import cache_folder
from flyleg_envs.files.provenance import digest

_TIMEOUT = 30  # s without a byte


@dataclass(frozen=True)
class RemoteFile:
    name: str  # its path under FLYLEG_DATA
    url: str
    sha256: str


def fetch(remote: RemoteFile) -> Path:
    """The file from the folder named by FLYLEG_DATA, or else the user's cache, or else its URL."""
    folder = os.environ.get("FLYLEG_DATA")
    if folder and (local := Path(folder, remote.name).expanduser()).is_file():
        if (found := digest(local)) != remote.sha256:
            raise ValueError(
                f"{local} is not the expected file: its SHA-256 is {found}, not "
                f"{remote.sha256}. Replace it with {remote.url}, or unset FLYLEG_DATA."
            )
        return local

    import pooch

    by_hand = f"or save it as {remote.name} in a folder and set FLYLEG_DATA to that folder"
    try:
        # pooch says that it is downloading, and keeps the file only once its checksum is right.
        cached = pooch.retrieve(
            remote.url,
            f"sha256:{remote.sha256}",
            fname=PurePosixPath(remote.name).name,
            path=cache_folder(),
            downloader=pooch.HTTPDownloader(timeout=_TIMEOUT),
        )
    except ValueError:
        raise ValueError(
            f"What came from {remote.url} does not have the SHA-256 {remote.sha256}, and was "
            f"thrown away. Try again, {by_hand}."
        ) from None
    except OSError as error:
        raise OSError(
            f"Could not download {remote.url} to {cache_folder()}. Try again when online, "
            f"{by_hand}. The cause: {error}"
        ) from None
    return Path(cached)
