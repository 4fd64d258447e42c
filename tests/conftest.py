import gc
import os
import signal
from pathlib import Path

import pytest

# Importing this closes every logging handler, and absl's then closes its stream unless that is the
# present standard error. Inside a test, that stream would be pytest's own.
import submitit  # noqa: F401

# A run in the background ignores these, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_collection_finish():
    """Spare the garbage collector from going through every imported library, again and again."""
    gc.freeze()
    gc.set_threshold(50_000)  # tracing makes many objects, and few of them are in cycles


@pytest.fixture(scope="session")
def reference_data():
    """The folder named by FLYLEG_DATA, which holds the paper's own files."""
    folder = os.environ.get("FLYLEG_DATA")
    if not folder or not Path(folder, "released").is_dir():
        pytest.skip("set FLYLEG_DATA to a folder with the paper's released files")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _empty_working_directory(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))


@pytest.fixture
def flyleg(capsys):
    """Run the command line in this process. Returns standard output, or the error if `fails`."""
    from flyleg_envs.cli import main

    def call(*words, fails=False):
        capsys.readouterr()
        code = main([str(word) for word in words])
        said = capsys.readouterr()
        assert bool(code) == fails, said.out + said.err
        return said.out + said.err if fails else said.out

    return call
