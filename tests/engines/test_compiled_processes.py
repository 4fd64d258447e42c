"""The compiled code in other processes: its cache, and workers."""

import json
import math
import shutil
import sys
from pathlib import Path

import numba
import numpy as np

import flyleg_envs
from flyleg_envs.engines.compiled.lanes import LANES, aligned_rows, rows, sine_cosine
from tests.processes import python, run

WORKERS = """
import json, multiprocessing, gymnasium, numpy, torch

def total(envs=None):
    envs = envs or gymnasium.make_vec("flyleg_envs:FlyLegTrack-Walk-v0", 128, threads=2)
    envs.reset(seed=0)
    return sum(envs.step(numpy.full((128, 15), 0.2))[1].sum() for _ in range(5))

def inherited():
    return total(shared)

if __name__ == "__main__":
    torch.set_num_threads(2)
    shared = gymnasium.make_vec("flyleg_envs:FlyLegTrack-Walk-v0", 128, threads=2)
    totals = [total(shared)]
    torch.rand(300, 300) @ torch.rand(300, 300)
    for method, job in ("fork", inherited), ("fork", total), ("spawn", total):
        if method in multiprocessing.get_all_start_methods():
            with multiprocessing.get_context(method).Pool(1) as pool:
                totals.append(pool.apply_async(job).get(120))
    print(json.dumps(totals + [total(shared)]))
"""


def test_forked_and_spawned_workers_beside_torch(tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    totals = json.loads(run([sys.executable, tmp_path / "workers.py"]).stdout)
    assert len(totals) >= 3 and len(set(totals)) == 1


def test_an_install_that_cannot_be_written_compiles_once(tmp_path):
    checkout, site = Path(flyleg_envs.__file__).parent.parent, tmp_path / "site" / "flyleg_envs"
    fresh = shutil.ignore_patterns("__pycache__")
    shutil.copytree(checkout / "flyleg_envs", site, ignore=fresh)
    shutil.copytree(checkout / "assets", site / "assets", ignore=fresh)
    (site / "engines/compiled/__pycache__").touch()  # unlike permissions, this stops root too
    program = (
        "import gymnasium, flyleg_envs; print(flyleg_envs.__file__);"
        "print(gymnasium.make_vec('FlyLegTrack-Walk-v0', 2).engine)"
    )
    home = {"HOME": tmp_path / "home", "XDG_CACHE_HOME": None, "NUMBA_CACHE_DIR": None}
    first, second = (python(program, PYTHONPATH=site.parent, **home) for _ in range(2))
    assert first.stdout.split() == [str(site / "__init__.py"), "compiled"]
    assert "compiling the engine" in first.stderr
    assert "compiling" not in second.stderr
    assert list((tmp_path / "home").rglob("*.nbc"))


def test_the_series_give_sine_and_cosine():
    @numba.njit
    def apply(table):
        for row in range(0, len(table), 2):
            pair = rows(table, row)
            pair[0], pair[1] = sine_cosine(pair[0])

    angles = np.random.default_rng(0).uniform(-100, 100, (500, LANES))
    angles[0] = np.arange(LANES) * math.pi / 2
    table = aligned_rows(1000)
    table[::2] = angles
    apply(table)
    np.testing.assert_allclose(table[::2], np.sin(angles), rtol=0, atol=1e-15)
    np.testing.assert_allclose(table[1::2], np.cos(angles), rtol=0, atol=1e-15)
