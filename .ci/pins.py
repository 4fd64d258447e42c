"""Resolve the pins for every platform and Python that the README names, from metadata alone.

An install cannot show this: it sees one platform, and often torch's CPU build, which hides any
conflict with the NVIDIA packages of the build on PyPI. Other pins to try may be the argument.
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from uv import find_uv_bin

UV = find_uv_bin()  # here, since its use of sysconfig is not safe in threads
CHECKOUT = Path(__file__).parent.parent
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = tuple(PROJECT["optional-dependencies"])
PYTHONS = ("3.11", "3.12", "3.13")
# By uv's name for each platform, the extras that it cannot have.
LACKING = {
    "x86_64-manylinux_2_28": (),
    "aarch64-manylinux_2_28": ("biomech",),
    "aarch64-apple-darwin": ("cuda",),
    "x86_64-pc-windows-msvc": (),
}
PURE_SOURCE = "antlr4-python3-runtime"  # all else must have a wheel, so that none needs a compiler


def conflict(pins: Path, platform: str, python: str) -> str:
    """Why the pins cannot be installed there, or nothing if they can."""
    command = [UV, "pip", "compile", "--quiet", "--no-config", "pyproject.toml"]
    command += ["--no-python-downloads"]  # any Python can resolve for another
    command += [f"--extra={extra}" for extra in EXTRAS if extra not in LACKING[platform]]
    command += [f"--constraints={pins}", "--only-binary=:all:", f"--no-binary={PURE_SOURCE}"]
    command += [f"--python-platform={platform}", f"--python-version={python}"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "15.0"}
    done = subprocess.run(command, cwd=CHECKOUT, env=environment, capture_output=True, text=True)
    return f"{platform}, Python {python}:\n{done.stderr}\n" if done.returncode else ""


if __name__ == "__main__":
    pins = Path(sys.argv[1]).resolve() if sys.argv[1:] else CHECKOUT / "constraints.txt"
    targets = list(product(LACKING, PYTHONS))
    with ThreadPoolExecutor(len(LACKING)) as pool:
        if conflicts := "".join(pool.map(lambda target: conflict(pins, *target), targets)):
            sys.exit(conflicts)
    print(f"The pins resolve for all {len(targets)} platforms and Pythons.")
