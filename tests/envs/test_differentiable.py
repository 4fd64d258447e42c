"""Gradients, against central differences of MuJoCo."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from torch.autograd import functional

from flyleg_envs import Start, Task
from flyleg_envs import perturbations as p
from flyleg_envs.engines import make_engine
from flyleg_envs.engines.base import VARIABLE_FIELDS
from flyleg_envs.envs.differentiable import DifferentiableEnv
from flyleg_envs.envs.registry import make_differentiable
from flyleg_envs.model.limb import load_limb
from tests.engines.trees import random_chain
from tests.task import own_tasks

WALK = "FlyLegTrack-Walk-v0"
INPUTS = ("qpos", "qvel", "act", "ctrl", "torque")
OUTPUTS = ("qpos", "qvel", "act", "landmarks", "muscle_length", "muscle_velocity", "muscle_force")


def pushed_past_a_limit(model, rng):
    """A state and inputs, with the first limit active."""
    given = {"qpos": model.key_qpos[0].copy() if model.nkey else model.qpos0.copy()}
    given |= {"qvel": rng.normal(0, 1, model.nv), "torque": rng.normal(0, 0.3, model.nv)}
    given |= {name: rng.uniform(0.2, 0.8, model.nu) for name in ("act", "ctrl")}
    for joint in np.flatnonzero(model.jnt_limited)[:1]:
        given["qpos"][joint], given["qvel"][joint] = model.jnt_range[joint, 1] + 0.03, 0.5
    given |= {field: getattr(model, field).copy() for field in VARIABLE_FIELDS}
    given["actuator_dynprm"][:, 2] += 0.1 * (given["actuator_dynprm"][:, 2] > 0)
    return given


def stepped(engine, given):
    engine.vary(**{field: given[field] for field in VARIABLE_FIELDS})
    for name in INPUTS:
        getattr(engine, name)[:] = given[name]
    engine.step(engine.ctrl)
    return [getattr(engine, name) for name in OUTPUTS]


@pytest.mark.parametrize("seed", [None, 1, 4])
def test_the_engines_derivatives_are_mujocos_by_every_input(seed):
    model, rng = (
        load_limb("published").model if seed is None else random_chain(seed),
        np.random.default_rng(0),
    )
    assert model.jnt_limited.any()
    ours, theirs = make_engine(model, 1, gradients=True), make_engine(model, 2, "mujoco", 1)
    given, device = pushed_past_a_limit(model, rng), ours.device
    arrays = {x: getattr(ours, x) for x in INPUTS} | {x: ours.variable(x) for x in VARIABLE_FIELDS}
    stepped(ours, given)
    with device.recording() as recording:
        outputs = stepped(ours, given)
    weights = [rng.normal(size=x.shape) / np.abs(x).max() for x in outputs]
    for array, weight in zip(outputs, weights, strict=True):
        device.gradient(array)[:] = weight
    device.backward(recording[-1:])

    for name, values in given.items():
        direction = rng.normal(size=values.shape) * np.abs(values)
        ends = values + 1e-6 * np.array([direction, -direction])
        pairs = zip(stepped(theirs, given | {name: ends}), weights, strict=True)
        expected = sum(np.sum((x[0] - x[1]) * weight) for x, weight in pairs) / 2e-6
        found = np.sum(device.gradient(arrays[name]) * direction)
        assert found == pytest.approx(expected, rel=1e-5, abs=1e-9), name
        assert (expected != 0) == (name != "geom_friction" or bool(ours.contact_names)), name


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        ("FlyLegTrack-Library-v0", {"perturbations": [p.MotorDelay(0.004), p.SensorNoise(0.01)]}),
        (own_tasks.IDS[2], {"autoreset_mode": "SameStep"}),
    ],
)
def test_a_loss_reaches_a_policys_weights_through_perturbations_and_resets(env_id, arguments):
    arguments = arguments | {"max_episode_steps": 7}
    ours, theirs = (
        make_differentiable(env_id, 3, **arguments),
        gym.make_vec(env_id, 3, engine="mujoco", **arguments),
    )
    shape = *ours.single_observation_space.shape, *ours.single_action_space.shape
    first, direction = 0.1 * torch.randn(2, *shape, generator=torch.manual_seed(0), dtype=float)

    def earned(envs, weights):
        observation, total = envs.reset(seed=0)[0], 0.0
        for _ in range(12):
            action = torch.sigmoid(torch.as_tensor(observation).double() @ weights - 1)
            observation, reward, _, _, info = envs.step(action if envs is ours else action.numpy())
            term = next(values for name, values in info.items() if name.startswith("reward_"))
            total += reward.sum() + term.sum() + 0.01 * observation.sum()
            for member in np.flatnonzero(info.get("_final_obs", False)):
                last = [x for name, x in info["final_info"].items() if name.startswith("reward_")]
                total += 0.1 * info["final_obs"][member].sum() + last[0][member]
        return total

    weights = first.clone().requires_grad_()
    total = earned(ours, weights)
    assert total.item() == pytest.approx(earned(theirs, first), 1e-6)
    # The step is long, since observations and actions have single precision.
    ends = [earned(theirs, first + x * direction) for x in (1e-3, -1e-3)]
    for _ in range(2):  # what the first pass leaves behind must not count in the second
        (gradient,) = torch.autograd.grad(total, weights, retain_graph=True)
        assert (gradient * direction).sum().item() == pytest.approx(
            (ends[0] - ends[1]) / 2e-3, 5e-3
        )


def test_gradients_stop_at_detach_and_at_a_member_that_diverged():
    envs = make_differentiable(WALK, 2)
    early, late, qvel = (torch.full((2, n), 0.3, requires_grad=True) for n in (15, 15, 7))
    envs.reset(seed=0)
    envs.step(early)
    envs.detach()
    envs.set_leg(qvel=qvel * torch.tensor([[1.0], [1e14]]))
    with pytest.warns(RuntimeWarning, match="diverged"):
        envs.step(late)[1].sum().backward()
    assert early.grad is None
    assert [x.grad.abs().sum(1).sign().tolist() for x in (late, qvel)] == [[1, 0]] * 2


def test_gradient_descent_recovers_peak_forces_and_stiffness():
    rng = np.random.default_rng(0)
    true = gym.make_vec(WALK, 64, engine="mujoco", early_termination=False)
    actions = torch.tensor(rng.random((10, 64, 15)) ** 3)
    true.reset(seed=0)
    angles = torch.tensor(np.array([true.step(x.numpy())[0][:, 12:19] for x in actions]))

    envs = make_differentiable(WALK, 64, early_termination=False)
    gain, stiffness = (
        torch.tensor(x) for x in (true.model.actuator_gainprm, true.model.jnt_stiffness)
    )
    wrong = torch.tensor(rng.uniform(-0.5, 0.5, 22), requires_grad=True)  # logarithms of factors
    optimizer = torch.optim.LBFGS([wrong], max_iter=80, line_search_fn="strong_wolfe")

    def loss():
        optimizer.zero_grad()
        forces = gain.clone()
        forces[:, 2] *= wrong[:15].exp()
        envs.vary(actuator_gainprm=forces, jnt_stiffness=stiffness * wrong[15:].exp())
        envs.reset(seed=0)
        error = (torch.stack([envs.step(x)[0][:, 12:19] for x in actions]) - angles).square().sum()
        error.backward()
        return error

    assert wrong.abs().max() > 0.4
    optimizer.step(loss)
    assert wrong.abs().max() < 0.02


def test_a_branch_that_is_not_taken_does_not_spoil_the_gradient():
    class Guarded(Task):
        def start(self, episode):
            episode.scale = 0.0 * episode.random.random()
            return Start(self.limb.model.key_qpos[0])

        def reward(self, leg, episode):
            ratio = np.where(episode.scale > 0, leg.act[0] / episode.scale, 0.0)
            return {"own": ratio + leg.act[0]}

    envs, action = DifferentiableEnv(1, task=Guarded, model="published"), torch.full((1, 15), 0.3)
    envs.reset(seed=0)
    envs.step(action.requires_grad_())[1].sum().backward()
    assert action.grad[0, 0] > 0.5


def test_a_gap_in_the_loss_and_a_parameter_out_of_range_are_refused():
    envs, stiffness = make_differentiable(WALK, 2), torch.tensor(0.4, requires_grad=True)
    envs.vary(jnt_stiffness=stiffness)
    observation, _ = envs.reset(seed=0)
    with pytest.raises(FloatingPointError, match="Mask any gaps"):
        (observation - torch.tensor([[0.0], [np.nan]])).square().nanmean().backward()
    stiffness.data -= 1
    with pytest.raises(ValueError, match="negative"):
        envs.reset()


def test_what_has_no_gradients_is_refused():
    with pytest.raises(ValueError, match="no gradients"):
        make_differentiable(WALK, engine="mujoco")
    envs = make_differentiable(WALK, 2, perturbations=[p.Randomize(0.1, "damping")])
    with pytest.raises(ValueError, match="Randomize draws dof_damping"):
        envs.vary(dof_damping=torch.ones(7))
    with pytest.raises(ValueError, match="Choose from actuator_gainprm"):
        envs.vary(body_mass=torch.ones(7))
    with pytest.raises(ValueError, match=r"Give \(2, 7\)"):
        envs.set_leg(qpos=torch.ones(6))
    with pytest.raises(NotImplementedError, match="option frame"):
        envs.reset(options={"frame": torch.zeros(2, requires_grad=True)})


def test_a_parameter_that_is_drawn_with_no_spread_may_be_varied():
    envs = make_differentiable(WALK, 2, perturbations=[p.Randomize(0.0, "damping")])
    damping = torch.full((7,), 0.05, requires_grad=True)
    envs.vary(dof_damping=damping)
    envs.reset(seed=0)
    envs.step(torch.full((2, 15), 0.3))[1].sum().backward()
    assert damping.grad.all()


def two_rewards(**arguments):
    envs = make_differentiable(WALK, 1, **arguments)

    def total(action):
        envs.reset(seed=0)
        return sum(envs.step(action)[1].sum() for _ in range(3))

    return total, torch.full((1, 15), 0.2, dtype=torch.float64)


@pytest.mark.parametrize("perturbations", [[], [p.MotorDelay(0.002)]])
def test_actions_stay_double_so_torchs_own_check_passes(perturbations):
    total, action = two_rewards(perturbations=perturbations)
    assert torch.autograd.gradcheck(total, (action.requires_grad_(),))


@pytest.mark.parametrize(
    "derivative",
    [
        lambda f, x: functional.jvp(f, x, x),
        lambda f, x: functional.hvp(f, x, x),
        functional.hessian,
        lambda f, x: functional.jacobian(f, x, strategy="forward-mode", vectorize=True),
        lambda f, x: torch.func.jvp(f, (x,), (x,)),
    ],
)
def test_a_derivative_that_is_not_supported_raises(derivative):
    with pytest.raises(RuntimeError):
        derivative(*two_rewards())
