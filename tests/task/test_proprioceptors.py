"""What the cells tell of the leg and what they do not, and a reflex through them."""

import re
from pathlib import Path

import gymnasium as gym
import mujoco
import numpy as np
import pytest

from flyleg_envs import Leg, control
from flyleg_envs.files import asset
from flyleg_envs.model.limb import load_limb
from flyleg_envs.neurons.proprioceptors import Proprioceptors
from flyleg_envs.perturbations import MotorNoise, Push, SensorDelay, SensorNoise
from flyleg_envs.plots.tuning import tuning_figure

WALK = "FlyLegTrack-Walk-v0"
NEURAL = {"model": "physiological", "actions": "motor_neurons", "senses": "proprioceptors"}
LIMB = load_limb("physiological")
SENSES = Proprioceptors(LIMB)
CELLS = len(SENSES.cells)
ACTIONS = np.random.default_rng(0).random((25, 49), dtype=np.float32) ** 4


def sensed(qpos, qvel=0.0, torque=0.0, senses=SENSES):
    qpos, qvel, torque = (np.broadcast_to(x, 7) for x in (qpos, qvel, torque))
    return senses.sense(Leg(qpos, qvel, *[None] * 5, torque), None)


def play(actions=ACTIONS, **arguments):
    env = gym.make(WALK, early_termination=False, **NEURAL | arguments).unwrapped
    seen, states = [env.reset(seed=0, options={"frame": 0})[0]], [env.get_state()]
    for action in actions:
        seen.append(env.step(action)[0])
        states.append(env.get_state())
    return env, np.array(seen), states


@pytest.mark.parametrize("model", ["foreleg", "physiological"])
def test_every_angle_can_be_read_from_the_cells_by_a_linear_map(model):
    senses = Proprioceptors(load_limb(model))
    poses = np.random.default_rng(0).uniform(*senses.limb.model.jnt_range.T, (200, 7))
    cells = np.array([np.hstack([1, *sensed(x, senses=senses).values()]) for x in poses])
    readout = np.linalg.lstsq(cells[:100], poses[:100])[0]
    np.testing.assert_allclose(cells[100:] @ readout, poses[100:], atol=1e-9)


def test_the_chordotonal_cells_follow_the_population_models():
    """The quartic is Dallmann et al.'s fit to the claw population's calcium."""
    inner_deg = np.linspace(20, 160, 50)
    quartic = np.polyval([-4.28e-9, -3.09e-7, 1.237e-4, 4.75e-4, -0.0358], inner_deg - 80)
    summed = [sensed(np.pi - np.radians(x))["claw"].sum() for x in inner_deg]
    assert np.corrcoef(quartic, summed)[0, 1] > 0.97
    for speed_deg, hook, club in (4, [0, 0], 0), (6, [1, 0], 1), (-6, [0, 1], 1), (-4, [0, 0], 0):
        cells = sensed(1.0, np.radians(speed_deg))
        assert (cells["hook"] > 0).tolist() == np.repeat(hook, 3).tolist()
        assert (cells["club"] > 0).tolist() == [club] * 3


def test_every_cell_of_an_angle_varies_within_its_joints_range():
    poses = np.linspace(*LIMB.model.jnt_range.T, 50)
    swings = np.ptp([np.hstack(list(sensed(pose).values())) for pose in poses], axis=0)
    angular = {x.name: y for x, y in zip(SENSES.cells, swings, strict=True) if x.signal == "angle"}
    assert len(angular) == 30
    assert [name for name, swing in angular.items() if swing < 0.02] == []


def test_cells_of_speed_and_load_are_full_where_the_manual_says():
    for index, full in enumerate(np.radians([100, 600, 3600])):
        for sign, hook in (1, index), (-1, 3 + index):
            below, at = (sensed(1.0, sign * share * full) for share in (0.5, 1.0))
            for part, cell in ("hook", hook), ("club", index):
                assert 0.45 < below[part][cell] < 0.5 and at[part][cell] == pytest.approx(1)
    for torque, expected in (5, [0.5, 0]), (-10, [0, 1]):
        np.testing.assert_allclose(sensed(1.0, torque=torque)["campaniform"], expected * 4)


def test_a_push_is_felt_as_mujocos_torque_10_ms_late():
    env, seen, states = play(perturbations=[Push(3.0, (0, 0.6, 0.8), start=0.01)])
    load = seen[:, env.observation_parts["campaniform"]]
    assert not load[:11].any()
    data, jacobian = mujoco.MjData(LIMB.model), np.empty((3, 7))
    data.qpos[:] = states[5].qpos[0]
    mujoco.mj_forward(LIMB.model, data)
    mujoco.mj_jacSite(LIMB.model, data, jacobian, None, LIMB.landmarks.sites[-1])
    torque = LIMB.landmarks.axes @ [0, 1.8, 2.4] @ jacobian
    np.testing.assert_allclose(10 * (load[11, ::2] - load[11, 1::2]), torque[3:], atol=1e-5)


@pytest.mark.parametrize(("more", "steps"), [(0.0, 5), (0.004, 7)])
def test_the_cells_are_late_and_the_last_action_is_not(more, steps):
    env, seen, states = play(perturbations=[SensorDelay(more), MotorNoise(0.1)])
    for step, observation in enumerate(seen):
        then = states[max(step - steps, 0)]
        expected = np.hstack(list(sensed(then.qpos[0], then.qvel[0]).values()))
        np.testing.assert_allclose(observation[:CELLS], expected, atol=1e-6)
    assert np.array_equal(seen[:, CELLS:], np.vstack([np.zeros(49), ACTIONS]))
    names = env.observation_names
    assert names[:CELLS] == tuple(cell.name for cell in SENSES.cells)
    assert names[CELLS:] == tuple(f"last_action[{x}]" for x in env.action_names)


def test_noise_is_on_the_cells_alone():
    noise = play(perturbations=[SensorNoise(0.05)])[1] - play()[1]
    assert noise[:, :CELLS].std() == pytest.approx(0.05, rel=0.1)
    assert not noise[:, CELLS:].any()


def test_no_goal_tells_of_the_state():
    goals = {"preview": True, "extra_obs": ("phase", "reference")}
    env, one, _ = play(**goals)
    other = play(ACTIONS[::-1], init_noise=0.2, **goals)[1]
    first = env.observation_parts["preview"].start
    assert np.array_equal(one[:, first:], other[:, first:])
    assert np.ptp(one[:, first:], axis=0).min() > 0
    assert np.abs(one - other)[:, :CELLS].max() > 0.1


def test_a_joint_that_the_model_lacks_has_no_cells():
    text = asset("models", "physiological.xml").read_text(encoding="utf-8")
    Path("leg.xml").write_text(text := text.replace("tibia_pitch", "knee"), encoding="utf-8")
    assert list(Proprioceptors(load_limb("leg.xml")).labels) == ["hair_plates", "campaniform"]
    Path("leg.xml").write_text(re.sub("_(yaw|pitch|roll)", r"\1", text), encoding="utf-8")
    with pytest.raises(ValueError, match=r"the model has coxayaw.*Rename its joints"):
        Proprioceptors(load_limb("leg.xml"))


def test_the_figure_has_every_cell():
    assert sum(len(axes.lines) for axes in tuning_figure().axes) == CELLS == 47


def stand(seed):
    env = gym.make("FlyWalk-Neural-v0", early_termination=False).unwrapped
    seen, states = [env.reset(seed=seed, options={"speed": 5.0, "turn": 0.0})[0]], [env.get_state()]
    for action in np.random.default_rng(seed).uniform(-0.1, 0.4, (20, 120)):
        seen.append(env.step(action)[0])
        states.append(env.get_state())
    return env, np.array(seen), states


@pytest.fixture(scope="module")
def standing():
    return stand(0)


def test_each_leg_of_the_fly_has_the_forelegs_cells_over_its_own_ranges(standing):
    env, own = standing[0], Proprioceptors(load_limb("foreleg")).cells
    fly = env.action_stage.limb
    cells = {cell.name: cell for cell in Proprioceptors(fly).cells}
    assert tuple(cells) == env.observation_names[: 6 * 47]
    assert set(cells) == {f"{side}{pair}_{x.name}" for side in "lr" for pair in "fmh" for x in own}
    for joint in fly.joints:
        angles = np.linspace(*fly.model.joint(joint).range, 50)
        tuned = [x for x in cells.values() if (x.joint, x.signal) == (joint, "angle")]
        responses = np.column_stack([np.ones(50), *(x.response(angles) for x in tuned)])
        readout = np.linalg.lstsq(responses, angles)[0]
        assert np.abs(np.diff(responses, axis=0)).max(axis=1).min() > 0.01
        # One claw cell is full a little before the hind knee is straightest.
        error = 0.025 if joint.endswith("h_tibia_pitch") else 1e-9
        np.testing.assert_allclose(responses @ readout, angles, atol=error, err_msg=joint)


def test_the_ground_is_felt_as_mujocos_torque_10_ms_late(standing):
    env, seen, states = standing
    model, then = env.action_stage.limb.model, states[15]
    data, torque = mujoco.MjData(model), np.zeros(model.nv)
    data.qpos[:] = then.qpos[0]
    mujoco.mj_forward(model, data)
    for name, force in zip(env.action_stage.limb.contacts, then.contact_force[0], strict=True):
        geom = model.geom(name)
        point = data.geom(name).xpos - [0, 0, geom.size[0]]
        mujoco.mj_applyFT(model, data, force, np.zeros(3), point, geom.bodyid[0], torque)
    cells = dict(zip(env.observation_names, seen[20], strict=True))
    felt = {}
    for name in (x for x in cells if "campaniform" in x and x.endswith("_plus")):
        joint = name.replace("campaniform_", "").removesuffix("_plus")
        felt[model.joint(joint).dofadr[0]] = cells[name] - cells[name.replace("plus", "minus")]
    assert len(felt) == 24 and np.abs(torque[[*felt]]).max() > 0.5
    np.testing.assert_allclose([*felt.values()], (torque[[*felt]] / 10).clip(-1, 1), atol=1e-5)


def test_the_fly_observes_nothing_of_its_state_but_the_cells(standing):
    env, one, _ = standing
    other, goal = stand(1)[1], env.observation_parts["last_action"].stop
    assert goal == 6 * 47 + 120 and np.array_equal(one[:, goal:], other[:, goal:])
    assert np.abs(one - other)[:, : 6 * 47].max() > 0.1


FLEXORS = [f"accessory_tibia_flexor_{x}" for x in (1, 2, 3, "slow")]
NEURONS, SIGNS = ["tibia_extensor_slow", *FLEXORS], np.array([1, -1, -1, -1, -1])


def reflex(senses):
    """Each neuron's rate in Hz. They are slow units, since one quick spike kicks the free tibia."""
    flexed = senses["claw_flexion_1"] - senses["claw_extension_1"]
    flexing = senses["hook_flexion_2"] - senses["hook_extension_2"]
    return 30 + SIGNS * (1200 * flexed + 200 * flexing)


def cut(senses):
    return reflex(dict.fromkeys(senses, 0.0))


def run(network, push_uN, direction):
    """The tibia's angle at each step, while each neuron integrates its rate and spikes."""
    charge = np.zeros(len(NEURONS))

    def controller(time, senses):
        spikes, charge[:] = np.divmod(charge + 0.002 * network(senses).clip(0, 200), 1)
        return dict(zip(NEURONS, spikes > 0, strict=True))

    push = Push(push_uN, direction, start=0.5)
    result = control.simulate(controller=controller, duration=0.8, perturbations=[push])
    return np.degrees(result.angles["tibia_pitch"])


def test_a_reflex_halves_a_push_with_spikes_and_by_feedback():
    given = []
    still = run(lambda observation: given.append(reflex(observation)) or given[-1], 0.0, (1, 0, 0))
    still_cut = run(cut, 0.0, (1, 0, 0))
    assert np.ptp(still[250:]) < 6  # it does not oscillate

    def deflection(network, direction, without):
        return np.abs(run(network, 0.2, direction) - without)[250:].mean()

    for direction in (-1, 0, 0), (1, 0, 0):
        passive, resisted = (
            deflection(cut, direction, still_cut),
            deflection(reflex, direction, still),
        )
        assert passive > 4 and resisted < 0.5 * passive

    # The rates that it gives with no push, played back blind, show what stiffening alone does.
    tape = iter(given)
    assert deflection(lambda observation: next(tape), direction, still) > 0.8 * passive
