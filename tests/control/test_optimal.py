import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import leaderboard
from flyleg_envs.control import optimize
from flyleg_envs.motion.clip_file import write_clip


@pytest.fixture(scope="module")
def short():
    walk = flyleg_envs.load_clip("walk")
    return flyleg_envs.Clip(walk.time[:41], walk.qpos[:41])


def play(env, policy, seed, frame=0):
    observation, _ = env.reset(seed=seed, options={"frame": frame})
    policy.reset(frame)
    rewards, truncated = [], False
    while not truncated:
        observation, reward, _, truncated, _ = env.step(policy(observation))
        rewards.append(reward)
    return np.mean(rewards)


def test_walk_reaches_its_target_in_the_ordinary_environment():
    solution = optimize(iterations=16, threads=1)
    env = gym.make("FlyLegTrack-Walk-v0")
    score = play(env, solution.policy, seed=3)
    assert score == pytest.approx(solution.rollout.reward[3].mean(), abs=1e-6)
    assert min(score, solution.result.score) > 0.55
    assert solution.history[-1] > solution.history[5] + 0.01  # the reward beats squared errors
    with pytest.raises(ValueError, match="reset"):
        solution.policy(env.reset()[0])


def test_a_receding_horizon_is_a_policy_that_recovers_from_a_push(short):
    arguments = {"clip": short, "model": "calibrated"}
    solution = optimize(horizon=12, iterations=3, threads=1, **arguments)
    assert play(gym.make("FlyLegTrack-Walk-v0", **arguments), solution.policy, 0, frame=15) > 0.7
    push = {"type": "push", "strength": 6, "direction": [1, 0, 0], "start": 0.004, "end": 0.008}
    env = gym.make("FlyLegTrack-Walk-v0", perturbations=[push], **arguments)
    env.reset(seed=0, options={"frame": 0})
    blind = np.mean([env.step(action)[1] for action in solution.rollout.actions[0]])
    assert play(env, solution.policy, seed=0) > blind + 0.05


def test_several_clips_each_get_their_own_plan(short):
    groom = flyleg_envs.load_clip("groom")
    clips = [short, flyleg_envs.Clip(groom.time[:41], groom.qpos[:41])]
    together = optimize(clip=clips, iterations=4, init_noise=0.0, threads=1).rollout.reward
    alone = optimize(clip=clips[1], iterations=4, init_noise=0.0, threads=1).rollout.reward
    np.testing.assert_allclose(together[1], alone[0], atol=1e-3)


def test_the_command_writes_actions_that_earn_its_score(flyleg, short):
    clip = write_clip(flyleg_envs.Clip(short.time[:22], short.qpos[:22]), "short.csv")
    words = ["--set", f"clip={clip}", "tausmooth=0.2"]
    said = flyleg(
        "optimize", "--set", words[1], "--set", words[2], "--iterations", 4, "--out", "o", "--json"
    )
    figures = json.loads(said)
    assert all(Path(figures[key]).stat().st_size for key in ("table", "figure", "video"))
    assert json.loads(flyleg("evaluate", figures["policy"], "--json"))["score"] == figures["score"]


def test_an_entry_must_admit_its_access_to_the_model():
    actions = flyleg_envs.load_policy(leaderboard.entry.OWN_BOARD / "entries/ilqg-walk/seed0.npz")
    actions.save("plan.npz")
    facts = {"method": "Planner", "steps": 1, "seconds": 1, "command": "plan"}
    entry = leaderboard.add("planner", ["plan.npz"], board="board", **facts) / "entry.json"
    assert "| With the model | 1 | Planner |" in Path("board/README.md").read_text(encoding="utf-8")
    entry.write_text(json.dumps(json.loads(entry.read_text()) | {"model_access": False}))
    assert "access to the model" in leaderboard.verify(board="board")["planner"][0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--horizon", 0], "horizon is 0"),
        (["--iterations", -1], "at least 1"),
        (["--effort", 0], "effort is 0"),
        (["--env", "Walk"], "Choose from FlyLegTrack-Walk-v0"),
        (["--set", "clip=library-train"], "Give each alone"),
    ],
)
def test_bad_settings(flyleg, words, message):
    assert message in flyleg("optimize", *words, fails=True)
