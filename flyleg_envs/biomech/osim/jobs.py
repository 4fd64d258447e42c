"""Run OpenSim's long tools in a process and a folder of their own.

They write to standard output and to the working directory, cannot be interrupted, and may crash.
"""

import os
import re
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from flyleg_envs.biomech.osim.model_file import write_sto, write_xml
from flyleg_envs.progress import progress
from flyleg_envs.tables.series import Series

MODEL, MOTION = "model.osim", "motion.sto"
_NUMBER = re.compile(r"-?[\d.]+(e[-+]?\d+)?")


@dataclass(frozen=True)
class Job:
    folder: Path

    def run(self, tool: Any, label: str, step: str, span: tuple[float, float], show: bool) -> str:
        """Run a tool and return the end of its log. `step` finds its progress through `span`."""
        write_xml(tool, self.folder / "setup.xml")
        script = Path(__file__).with_name("worker.py")
        command = [sys.executable, "-P", str(script), tool.getConcreteClassName()]
        tail: deque[str] = deque(maxlen=200)
        with (
            progress(label, span[1] - span[0], show) as update,
            subprocess.Popen(
                command,
                cwd=self.folder,
                env={"OPENSIM_MOCO_PARALLEL": "0", **os.environ},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            ) as process,
        ):
            try:
                for line in process.stdout or ():
                    tail.append(line)
                    if found := re.search(step, line):
                        update(max(float(found[1]) - span[0], 0))
                process.wait()
            finally:
                process.kill()
        for result in self.folder.glob("*.sto"):
            try:  # OpenSim says nothing of a file that it cut short, but such a one cannot grow
                with result.open("ab", buffering=0) as file:
                    file.write(b"\n")
            except OSError as error:
                raise OSError(
                    f"OpenSim could not write all of its results in {self.folder.parent}: "
                    f"{error.strerror}. Make room there, or set TMPDIR to another folder."
                ) from None
        return "".join(tail)

    def read(self, name: str, columns: list[str], time: np.ndarray, log: str) -> np.ndarray:
        """Columns of a file that the tool wrote, at the given times, NaN where it has none."""
        path = self.folder / name
        if not path.is_file():
            raise RuntimeError(f"OpenSim stopped with no result. {complaint(log)}")
        # OpenSim cannot read CMC's states back: their header overwrites the first name's start.
        words = path.read_text(encoding="utf-8").partition("endheader")[2].split()
        names = list(takewhile(lambda word: not _NUMBER.fullmatch(word), words))
        whole = len(words) // len(names) * len(names)  # a crash may have cut the last row
        rows = np.array(words[len(names) : whole], dtype=float).reshape(-1, len(names))
        values = np.full((len(time), len(columns)), np.nan)
        if len(rows):
            inside = (time >= rows[0, 0] - 1e-7) & (time <= rows[-1, 0] + 1e-7)
            for index, column in enumerate(columns):
                cut = column not in names and column.endswith(names[1])
                own = rows[:, 1 if cut else names.index(column)]
                values[inside, index] = np.interp(time[inside], rows[:, 0], own)
        return values


@contextmanager
def job(model: Any, motion: Series) -> Iterator[Job]:
    """A scratch folder that holds the model and the motion."""
    with TemporaryDirectory(prefix="flyleg-") as folder:
        write_xml(model, Path(folder, MODEL))
        write_sto(motion, Path(folder, MOTION))
        yield Job(Path(folder))


def complaint(log: str) -> str:
    """The last errors in a tool's log, or else its last lines."""
    log = log.replace("Exception:\n", "Exception:")
    lines = [" ".join(line.split()) for line in log.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"\[error\]|Error|Exception", line)]
    return f"It said: {' '.join((errors or lines)[-3:])[:600] or 'nothing'}"
