import itertools

import gymnasium as gym
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs.leaderboard.entry import OWN_BOARD, read_entry
from flyleg_envs.motion.library import SPLITS, load_clips, split_names
from flyleg_envs.scoring.protocol import play
from flyleg_envs.training.config import compose_run

ID = "FlyLegTrack-Library-v0"


def test_the_splits_are_apart_in_time_and_keep_both_legs_together():
    stretches = {}
    for split in SPLITS:
        names = [name.split("-") for name in split_names(split) if "-" in name]
        for recording, start, _ in names:
            assert [x[2] for x in names if x[:2] == [recording, start]] == ["left", "right"]
            assert stretches.setdefault((recording, int(start)), split) == split
    for (first, a), (second, b) in itertools.combinations(stretches.items(), 2):
        if a != b and first[0] == second[0]:
            assert abs(first[1] - second[1]) > 600
    assert [len(load_clips(split)) for split in SPLITS] == [24, 2, 10]
    assert "groom" in split_names("library-train")


def test_episodes_draw_clips_and_show_what_comes_next():
    env, drawn = gym.make(ID), set()
    env.reset(seed=0)
    for _ in range(200):
        observation, info = env.reset()
        clip = env.unwrapped.clip
        assert clip is env.unwrapped.clips[info["clip"]] and info["frame"] < len(clip) - 20
        drawn.add(info["clip"])
    assert len(drawn) == 24 and observation.shape == (142,)
    observation, _ = env.reset(options={"clip": 22, "frame": 220})  # walk, of 225 frames
    walk = flyleg_envs.load_clip("walk")
    wanted = np.hstack([walk.qpos, walk.qvel / 100])[[221, 222, 224, 224]] - observation[12:26]
    np.testing.assert_allclose(observation[86:], wanted.ravel(), atol=1e-6)
    assert [env.step(np.zeros(15))[3] for _ in range(4)] == [False, False, False, True]
    with pytest.raises(ValueError, match="from 0 to 23"):
        env.reset(options={"clip": 24})


def test_a_drawn_clip_is_tracked_as_it_would_be_alone():
    many, alone = gym.make(ID, init_noise=0.0), gym.make(ID, clip="groom", init_noise=0.0)
    many.reset(seed=0, options={"clip": 23, "frame": 7})
    alone.reset(seed=0, options={"frame": 7})
    state = many.unwrapped.get_state()
    many.reset(options={"clip": 0})
    many.unwrapped.set_state(state)
    for action in np.random.default_rng(0).random((10, 15)):
        ours, theirs = many.step(action), alone.step(action)
        assert np.array_equal(ours[0], theirs[0]) and ours[1:4] == theirs[1:4]


def test_the_score_is_on_the_test_split_and_checkpoints_are_chosen_on_another():
    def sources(clips):
        return {clip.source for clip in clips}

    rollout, env = play("ppo", ID), compose_run(["env=library"]).env
    assert sources(rollout.task.clips) == sources(load_clips("library-test"))
    assert np.bincount(rollout.trials).tolist() == [2] * 10
    used = sources(env.setup().task.clips) | sources(env.scored_setup("validation").task.clips)
    assert len(used) == 26 and not used & sources(rollout.task.clips)
    optimal = read_entry(OWN_BOARD / "entries" / "ilqg-library").seeds[0].score
    assert rollout.score().score >= 0.85 * optimal
