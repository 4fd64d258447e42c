"""The fit of the foreleg, against plain MuJoCo, and the tables that it made."""

import dataclasses
import json
from pathlib import Path

import mujoco
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.optimize import linprog

from flyleg_envs.checks import fit_foreleg
from flyleg_envs.checks.fitting import ensemble, search
from flyleg_envs.checks.fitting.demands import GROUND, TONE, face_normals
from flyleg_envs.checks.fitting.muscles import Scans
from flyleg_envs.checks.statics import Statics
from flyleg_envs.control import Probe, simulate
from flyleg_envs.files import asset, write_text
from flyleg_envs.model.anatomy import load_anatomy
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf

LEG = load_anatomy("foreleg")
OTHERS = [load_anatomy(f"foreleg_{number}") for number in range(1, 9)]
JOINTS = [joint.name for joint in LEG.joints]


def limb_of(table):
    return load_limb(write_text("leg.xml", to_mjcf(table)))


def arms_of(table):
    return np.array([[x.moment_arms.get(joint, 0) for joint in JOINTS] for x in table.muscles])


def test_the_shipped_fits_differ_in_their_muscles_alone():
    assert asset("models", "foreleg.xml").read_text("utf-8") == to_mjcf(LEG)
    forces = np.log([[x.mujoco.force for x in table.muscles] for table in OTHERS])
    assert np.median(forces.std(axis=0)) > 0.1
    for table in OTHERS:
        assert replace(table, name=LEG.name, muscles=LEG.muscles) == LEG


def test_the_shipped_arms_are_the_scans_whatever_the_legs_own_muscles():
    scans = Scans(limb_of(replace(LEG, muscles=LEG.muscles[:1], shapes=())))
    np.testing.assert_allclose(scans.arms, arms_of(LEG), atol=1.1e-4)
    assert scans.names[:16] == load_limb("physiological").muscles
    # A muscle's pull has one size, however the axes are turned, but for what the joint bears.
    paper = load_limb("published")
    pose = [[-0.31, 0.45, 0.23, 0.13, -2.29, -0.03, 1.61]]  # the median of walking
    scanned = np.linalg.norm(Statics.of(paper, np.array(pose)).muscles.moment_arms[0], axis=1)
    np.testing.assert_allclose(np.linalg.norm(scans.arms[:15], axis=1), scanned, rtol=0.32)


@pytest.mark.parametrize("table", [LEG, *OTHERS], ids=lambda x: x.name)
def test_one_excitation_of_all_muscles_stands_the_leg_in_its_default_pose(table):
    model = limb_of(table).model
    data, claw = mujoco.MjData(model), model.site("landmark_claw")
    mujoco.mj_resetDataKeyframe(model, data, 0)
    data.ctrl[:] = data.act[:] = TONE
    mujoco.mj_forward(model, data)
    point = data.site_xpos[claw.id]
    mujoco.mj_applyFT(model, data, GROUND, np.zeros(3), point, claw.bodyid[0], data.qfrc_applied)
    mujoco.mj_step(model, data, 1000)
    assert np.degrees(abs(data.qpos - model.key_qpos[0])).max() < 2


def test_a_torque_is_within_the_faces_if_a_linear_program_reaches_it():
    arms, rng, verdicts = arms_of(LEG), np.random.default_rng(0), set()
    normals = face_normals(arms)
    for _ in range(60):
        pulls = arms * rng.uniform(500, 1500, (20, 1))
        torque = rng.uniform(-0.4, 1.4, 20) @ pulls
        reached = linprog(np.zeros(20), A_eq=pulls.T, b_eq=torque, bounds=(0, 1)).success
        assert (normals @ torque <= np.maximum(pulls @ normals.T, 0).sum(axis=0)).all() == reached
        verdicts.add(reached)
    assert verdicts == {True, False}


def test_the_fits_torques_are_mujocos_and_its_gradients_are_their_slopes(reference_data):
    scans, given, _, movements = search.problem()
    rng = np.random.default_rng(0)
    unknowns = [rng.normal(0, 0.3, (4, 20)), np.full(movements.shape, 0.2)]
    found = movements(*unknowns)[0, -1]

    model = limb_of(replace(LEG, muscles=tuple(scans.muscles(unknowns[0])))).model
    data, unmet = mujoco.MjData(model), []
    for qpos, qvel, torque in zip(given.qpos[0], given.qvel[0], given.torque[0], strict=True):
        data.qpos[:], data.qvel[:], data.act[:] = qpos, qvel, 0.2
        mujoco.mj_forward(model, data)
        unmet.append(np.linalg.norm(torque - data.qfrc_actuator))
    assert found == pytest.approx(np.mean(unmet), rel=5e-3)

    unknowns[1] += rng.uniform(0, 0.2, movements.shape)  # away from activation's kink
    movements(*unknowns)
    weights = np.array([1.0, 3.0, 0.0])
    for k, slope in enumerate([x.copy() for x in movements.gradients(weights)]):
        step = 0.002 * slope / np.abs(slope).max()
        ends = (
            [x + sign * step if i == k else x for i, x in enumerate(unknowns)] for sign in (1, -1)
        )
        above, below = (np.sum(movements(*x).astype(float) @ weights) for x in ends)
        assert (above - below) / 2 == pytest.approx(np.sum(slope * step), rel=0.02)


def test_a_short_fit_gives_the_probes_force_and_resumes(reference_data, flyleg, monkeypatch):
    monkeypatch.setattr(ensemble, "_failures", lambda table: [])  # the checks have their own tests
    flyleg("fit", "--out", "out", "--others", 0, "--iterations", 300, "--workers", 1)
    fitted = load_anatomy("out/foreleg.toml")
    assert replace(fitted, muscles=LEG.muscles) == LEG and Path("out/foreleg.osim").is_file()
    flexors = {"tibia_flexor": 1.0, "accessory_tibia_flexor": 1.0}
    probe = {"probe": Probe(), "hold": "others", "pose": {"tibia_pitch": np.pi / 2}}
    assert 80 < simulate("out/foreleg.xml", flexors, duration=0.3, **probe).probe_force[-1] < 95
    (fit,) = json.loads(Path("out/report.json").read_text("utf-8"))["fits"]
    given = search.problem()[1]
    needed = np.linalg.norm(given.torque[given.kinds == 0], axis=-1).mean()
    assert fit["unmet_torque"]["walking"] < 0.35 * needed

    monkeypatch.setattr(search, "_descend", lambda job: dataclasses.replace(first, stamp=job.stamp))
    verdicts = iter([[], ["leg: chatter"], [], []])
    monkeypatch.setattr(ensemble, "_failures", lambda table: next(verdicts))
    first = search.Fit(**{**np.load("out/fits/0.npz"), "seconds": 0.0})
    more = fit_foreleg("out", others=2, iterations=300, workers=1)
    assert [x["table"] for x in more.report["fits"]] == ["foreleg", None, "foreleg_1"]
    assert [load_anatomy("out/foreleg_1.toml")] == more.others

    monkeypatch.delattr(search, "_descend")
    Path("out/foreleg_2.toml").write_text("mine")
    with pytest.warns(UserWarning, match="foreleg_2.toml may be your own"):
        assert fit_foreleg("out", others=0, iterations=300, workers=1).anatomy == fitted
    assert [x.read_text() for x in Path("out/earlier").glob("*/foreleg_2.toml")] == ["mine"]
    assert not any(Path("out", x).exists() for x in ("foreleg_1.toml", "foreleg.osim"))
    assert list(Path("out/earlier").glob("*/foreleg_1.toml"))
    with pytest.raises(ValueError, match="seed or number of iterations"):
        fit_foreleg("out", iterations=301)
    with monkeypatch.context() as edited, pytest.raises(ValueError, match="another skeleton"):
        damped = replace(LEG, passive=replace(LEG.passive, damping=0.08))
        edited.setattr(ensemble, "load_anatomy", lambda _: damped)
        fit_foreleg("out", others=0, iterations=300)
    Path("out/fits/0.npz").write_bytes(b"PK")
    with pytest.raises(ValueError, match="Delete it"):
        fit_foreleg("out", iterations=300)
