import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs.files import asset
from flyleg_envs.model.anatomy import load_anatomy, save_anatomy

TABLE = asset("anatomy", "published.toml").read_text(encoding="utf-8")


def _edited(folder, old, new):
    assert old in TABLE
    (folder / "edited.toml").write_text(TABLE.replace(old, new, 1), encoding="utf-8")
    return folder / "edited.toml"


@pytest.mark.parametrize("seed", range(5))
def test_a_saved_table_reads_back_equal(seed, tmp_path):
    rng, table = np.random.default_rng(seed), load_anatomy("published")
    table = replace(
        table,
        gravity=tuple(rng.normal(size=3) * 10.0 ** rng.integers(-20, 20, 3)),  # NumPy's floats
        credit='Özdil, "quoted" \\ and\n= [\n    1,\n    2,\n]',
    )
    assert load_anatomy(save_anatomy(table, tmp_path / "saved.toml")) == table


def test_a_table_that_would_not_read_back_is_not_saved(tmp_path):
    path = save_anatomy(load_anatomy("published"), tmp_path / "saved.toml")
    with pytest.raises(ValueError, match=r"not written.*timestep"):
        save_anatomy(replace(load_anatomy("published"), timestep=-1.0), path)
    assert load_anatomy(path) == load_anatomy("published")


def test_a_cross_section_stands_for_a_peak_force(tmp_path):
    table = load_anatomy(_edited(tmp_path, "peak_force = 9.318671", "cross_section = 0.001"))
    assert [muscle.opensim.force for muscle in table.muscles[:2]] == pytest.approx([28, 46.1992252])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_saved_on_windows_is_the_same(encoding, tmp_path):
    (tmp_path / "saved.toml").write_text(TABLE, encoding=encoding, newline="\r\n")
    assert load_anatomy(tmp_path / "saved.toml") == load_anatomy("published")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "later flyleg-envs"),
        ("format = 1", "", "Start it with `format = 1`"),
        ('name = "coxa"', 'name = "hüfte"', r"ASCII letters.*segments\[1\].name"),
        ("peak_force = 9.318671", "", r"either peak_force.*muscles\[0\]"),
        ("peak_force = 9.318671", "peak_force = 9.3\ncross_section = 1.0", "not both"),
        ("peak_force = 9.318671", "peak_froce = 9.3", "unknown field `peak_froce`"),
        ("mass = 9.73852e-06", "mass = 0.0", r"segments\[1\].mass"),
        ("rest = -0.11", "rest = nan", "rest must be finite"),
        ("[[-0.47, 0.0, -0.03]]", "[[-0.47, inf, -0.03]]", "points must be finite"),
        ("[1.0, 0.00039815, 0.0, 0.0]", "[0, 0, 0, 0]", "thorax has a quaternion of zeros"),
        ("[1.82146e-07,", "[1.82146e-05,", "no body has the inertia of coxa"),
        ("[-0.597, 0.2745]", "[0.597, 0.2745]", "coxa_yaw needs a rising range"),
        ('name = "coxa_pitch"', 'name = "coxa_yaw"', "two joints are named coxa_yaw"),
        ('{ segment = "thorax"', '{ segment = "head"', "no segment head. Choose from thorax"),
        ("[0.157941, 0.213637]", "[0.3, 0.2]", "shorter length first"),
        ("lmax = 2.0", "lmax = 0.9", "lmax above"),
        ("[0.56, 0.43, 0.46]", "[0.56]", "three half-axes"),
        ("timestep = 0.0001", "timestep = 0,0001", "line 12"),
    ],
)
def test_a_mistake_is_named(old, new, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        load_anatomy(_edited(tmp_path, old, new))
