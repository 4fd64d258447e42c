"""Corner cases of contact, on one link whose tip reaches the floor."""

from pathlib import Path

import gymnasium as gym
import mujoco
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import Senses, Start, Task
from flyleg_envs.activity import estimate_activity
from flyleg_envs.engines import make_engine
from flyleg_envs.perturbations import Randomize

XML = """<mujoco><option timestep="0.001" integrator="discrete" tolerance="0"/>
<default><geom friction="0.5" solref="0.002 1" solimp="0.9999 0.9999"/></default>
<worldbody><geom type="plane" size="1 1 1"/><body pos="0 0 1.099"><joint name="swing" axis="0 1 0"/>
<geom name="tip" size="0.1" pos="0 0 -1"/><site name="landmark_tip" pos="0 0 -1"/></body>
</worldbody><tendon><fixed name="t"><joint joint="swing" coef="0.1"/></fixed></tendon>
<actuator><muscle name="m" tendon="t" force="500" lengthrange="-0.1 0.1"/></actuator></mujoco>"""


class Swing(Task):
    def start(self, episode):
        return Start(0.0)

    def reward(self, leg, episode):
        return {"angle": -leg.qpos[0]}


class Touch(Senses):
    def sense(self, leg, episode):
        return {"touch": leg.contact_force}


@pytest.fixture
def swing():
    Path("swing.xml").write_text(XML, encoding="utf-8")
    flyleg_envs.register("Swing-v0", Swing, model="swing.xml")
    yield "Swing-v0"
    del gym.registry["Swing-v0"]


def test_a_contact_that_no_joint_moves_along_an_edge_is_as_in_mujoco():
    model = mujoco.MjModel.from_xml_string(XML)
    ours, theirs = (make_engine(model, 1, name, 1) for name in ("compiled", "mujoco"))
    for _ in range(5):
        assert not (ours.step(1.0).any() or theirs.step(1.0).any())
        np.testing.assert_allclose(ours.contact_force, theirs.contact_force, 1e-8, 1e-8)
    assert ours.contact_force.any() and ours.qpos == pytest.approx(theirs.qpos, abs=1e-12)


def test_an_error_in_mujoco_is_one_members_divergence():
    """With little memory, its solver fails for the member that touches the floor."""
    outcomes = set()
    for memory in range(1000, 6000, 250):
        text = XML.replace("<default>", f'<size memory="{memory}"/><default>')
        try:
            engine = make_engine(mujoco.MjModel.from_xml_string(text), 2, "mujoco", 1)
        except (ValueError, mujoco.FatalError):  # too little even for that
            continue
        engine.qpos[1] = 1.0
        outcomes.add(tuple(engine.step(0.0)))
    assert (True, False) in outcomes


def test_single_precision_refuses_a_hard_and_slippery_contact(swing):
    slippery = mujoco.MjModel.from_xml_string(XML.replace('"0.5"', '"0.1"'))
    engine = make_engine(mujoco.MjModel.from_xml_string(XML), 2, precision="single")
    wide = [Randomize(2.0, "friction")]
    for refused in (
        lambda: make_engine(slippery, 1, precision="single"),
        lambda: engine.vary([1], geom_friction=0.1),
        lambda: gym.make_vec(swing, 1, precision="single", perturbations=wide),
    ):
        with pytest.raises(ValueError, match="too hard and slippery for single precision"):
            refused()
    engine.vary(geom_friction=0.2)
    slippery.geom_solimp[:, :2] = 0.99
    make_engine(slippery, 1, precision="single")


def test_an_edit_may_turn_contacts_off_unless_they_are_observed(swing):
    held, freed, sensing = (gym.make_vec(swing, 1, senses=x) for x in (Senses, Senses, Touch))
    for envs in held, freed, sensing:
        envs.reset(seed=0)
    for envs in freed, sensing:
        envs.model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    assert freed.step([[1.0]])[1] > held.step([[1.0]])[1]
    with pytest.raises(ValueError, match="changes which spheres can touch"):
        sensing.step([[1.0]])


def test_inference_refuses_a_contact_that_the_engine_could_step(swing):
    with pytest.raises(ValueError, match="contacts, which this method would ignore"):
        estimate_activity("walk", model="swing.xml")
