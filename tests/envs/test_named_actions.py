"""An action that has names is read by them, or refused."""

from collections import namedtuple

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import torch

import flyleg_envs
from flyleg_envs.model.limb import load_limb

WALK = "FlyLegTrack-Walk-v0"
NAMES = load_limb("published").muscles
LEVELS = np.random.default_rng(0).random((2, len(NAMES)))
FRAME = pd.DataFrame(LEVELS, columns=NAMES).iloc[:, ::-1]
ROW = FRAME.iloc[0]


def after(env, action):
    env.reset(seed=0)
    return env.step(action)[0]


def test_one_environment():
    env = gym.make(WALK)
    for same in ROW, dict(ROW), namedtuple("Action", ROW.index)(*ROW), pd.Series(LEVELS[0]):
        assert np.array_equal(after(env, same), after(env, LEVELS[0]))
    for bad, name in (
        (ROW.rename({NAMES[2]: "biceps"}), "'biceps'"),
        (ROW.rename({NAMES[2]: NAMES[3]}), repr(NAMES[3])),
        (dict(ROW.drop(NAMES[4])), repr(NAMES[4])),
        (pd.Series(LEVELS[0])[::-1], "14"),
    ):
        with pytest.raises(ValueError, match=f"names are wrong at {name}"):
            env.step(bad)


def test_dm_control():
    results = []
    for action in ROW, LEVELS[0]:
        env = flyleg_envs.suite.load("flyleg", "walk", {"random": 0})
        env.reset()
        results.append(env.step(action).observation["activations"])
    assert np.array_equal(*results)


@pytest.mark.parametrize("make", [gym.make_vec, flyleg_envs.make_differentiable])
def test_several_environments(make):
    envs = make(WALK, 2)
    for same in FRAME, FRAME.to_dict("list"), [ROW, FRAME.iloc[1]], FRAME.to_dict("records"):
        assert (after(envs, same) == after(envs, LEVELS)).all()


def test_named_tensors_keep_their_gradients():
    envs, levels = flyleg_envs.make_differentiable(WALK, 2), torch.tensor(LEVELS).requires_grad_()
    named = dict(reversed(list(zip(NAMES, levels.T, strict=True))))
    slopes = [torch.autograd.grad(after(envs, x).sum(), levels)[0] for x in (named, levels)]
    assert slopes[0].any() and torch.equal(*slopes)
