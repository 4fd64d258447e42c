"""Run Python or the command line in a fresh process."""

import os
import subprocess
import sys

FLYLEG = [sys.executable, "-m", "flyleg_envs.cli"]


def environment(**changes):
    """This process's environment with changes. None removes a variable."""
    return {k: str(v) for k, v in (os.environ | changes).items() if v is not None}


def run(command, *, code=0, **changes):
    words = [str(word) for word in command]
    done = subprocess.run(words, env=environment(**changes), capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def python(program, **changes):
    return run([sys.executable, "-c", program], **changes)
