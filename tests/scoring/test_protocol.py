import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import imageio.v3 as imageio
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.scoring.network import Layer, Network
from flyleg_envs.scoring.policies import shipped_file
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.tasks.tracking import Tracking
from tests.processes import python

WALK = "FlyLegTrack-Walk-v0"


def reflex(observation):
    assert observation.shape == (86,)
    return 0.3 + 0.2 * np.sin(observation[56:71] * 5)


@pytest.fixture
def network():
    rng = np.random.default_rng(0)
    first = Layer(rng.normal(0, 0.1, (8, 86)), rng.normal(size=8), "relu")
    return Network(
        (first, Layer(rng.normal(0, 0.1, (15, 8)), -np.ones(15) / 2)),
        np.zeros(86),
        np.ones(86),
        10.0,
    )


def test_the_score_is_the_protocol_done_by_hand():
    env, rows = gym.make(WALK, early_termination=False), []
    clip = env.unwrapped.clip
    for seed in range(20):
        observation, truncated = env.reset(seed=seed, options={"frame": 0})[0], False
        while not truncated:
            observation, reward, _, truncated, info = env.step(reflex(observation))
            marks = observation[:12].reshape(4, 3) - clip.landmarks[info["frame"]]
            angles = np.degrees(observation[12:19] - clip.qpos[info["frame"]])
            terms = [info[f"reward_{name}"] for name in ("xpos", "qpos", "qvel")]
            errors = [np.mean(angles**2), 1000 * np.linalg.norm(marks, axis=1).mean()]
            rows.append([reward, *terms, *errors, np.mean(observation[26:41] ** 2)])
    expected = np.mean(rows, axis=0)
    expected[4] **= 0.5
    score = flyleg_envs.evaluate(reflex, WALK)
    assert list(score.figures().values()) == pytest.approx(expected, 1e-5)
    assert pickle.loads(pickle.dumps(score)).joint_rmse_deg == pytest.approx(expected[4], 1e-5)


@pytest.mark.parametrize(
    ("variant", "score"),
    [("", 0.21), ("-ArmatureDamping", 0.16), ("-ArmatureStiffness", 0.12), ("-Armature", 0.11)],
)
def test_scores_without_excitation(flyleg, variant, score):
    said = flyleg("evaluate", "zero", "--env", f"FlyLegTrack-Walk{variant}-v0", "--json")
    assert round(json.loads(said)["score"], 2) == score


def test_an_agent_with_memory_is_reset_and_its_recording_replays_exactly(tmp_path):
    class Clock:
        def reset(self):
            self.step = 0

        def __call__(self, observation):
            self.step += 1
            assert self.step <= 224 and observation[86] == np.float32((self.step - 1) / 224)
            return np.full(15, self.step % 30 / 30)

    score = flyleg_envs.record(Clock(), tmp_path / "clock.npz", WALK, extra_obs=["phase"])
    assert flyleg_envs.evaluate(tmp_path / "clock.npz", WALK) == score
    with pytest.raises(ValueError, match="can only be scored on FlyLegTrack-Walk-v0"):
        flyleg_envs.evaluate(tmp_path / "clock.npz", "FlyLegTrack-Groom-v0")


def test_a_saved_network_scores_the_same_batched_or_not(network, tmp_path):
    network.save(tmp_path / "policy.npz")
    loaded = flyleg_envs.load_policy(tmp_path)
    one_by_one = flyleg_envs.evaluate(lambda observation: loaded(observation), WALK, seeds=range(3))
    batched = flyleg_envs.evaluate(network, WALK, seeds=range(3))
    assert batched.score == pytest.approx(one_by_one.score, abs=1e-6)
    with pytest.raises(ValueError, match="takes 86 values"):
        flyleg_envs.evaluate(loaded, WALK, extra_obs=["phase"])


def test_clips_of_any_number_and_length_are_scored_on_the_seeds_given():
    walk = flyleg_envs.load_clip("walk")
    clips = [flyleg_envs.Clip(walk.time[:n], walk.qpos[n:][:n]) for n in (21, 40, 30)]
    alone = [
        flyleg_envs.evaluate(reflex, clip=clip, seeds=[seed]).score
        for clip, seed in zip(clips, (5, 6, 5), strict=True)
    ]
    together = flyleg_envs.evaluate(reflex, clip=clips, seeds=[5, 6])
    assert together.score == pytest.approx(np.average(alone, weights=(20, 39, 29)))
    with pytest.raises(ValueError, match=r"such as range\(20\)"):
        flyleg_envs.evaluate(reflex, seeds=20)


@pytest.mark.parametrize("name", ["Groom", "Library", "Walk-Calibrated"])
def test_a_policy_is_scored_on_its_own_id(name):
    env_id = f"FlyLegTrack-{name}-v0"
    path, expected = shipped_file("ppo", env_id), flyleg_envs.evaluate("ppo", env_id, seeds=[0])
    assert flyleg_envs.evaluate(path, seeds=[0]) == expected
    assert flyleg_envs.evaluate(flyleg_envs.load_policy(path), seeds=[0]) == expected


def test_a_recording_and_a_lesion_keep_the_policys_id_and_arguments(network):
    groom, short = "FlyLegTrack-Groom-v0", {"damping": 0.05, "max_episode_steps": 5}
    expected = flyleg_envs.evaluate(network, groom, **short)
    replace(network, env_id=groom, arguments=short).save("policy.npz")
    assert flyleg_envs.record("policy.npz", "actions.npz") == expected
    assert flyleg_envs.evaluate("actions.npz") == expected
    lesions = flyleg_envs.control.lesion("policy.npz", only="tibia_flexor", engine="mujoco")
    assert (lesions["env"], lesions["score"]) == (groom, expected.score)


@pytest.mark.parametrize("spelling", ["True", "true"])
def test_a_setting_is_spelt_as_in_python_or_json(flyleg, spelling):
    said = flyleg("evaluate", "zero", "--set", f"preview={spelling}", "--seeds", 0, 1, "--json")
    assert round(json.loads(said)["score"], 2) == 0.21


class Doubled(gym.RewardWrapper):
    def reward(self, reward):
        return 2 * reward


def test_a_stable_baselines_model_is_not_scored_without_its_wrappers():
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

    from flyleg_envs.training import make_sb3_env

    def score(model, *env_id):
        return flyleg_envs.evaluate(model, *env_id, seeds=[0], max_episode_steps=5).score

    def agent(env):
        return PPO("MlpPolicy", env, n_steps=8, batch_size=8, n_epochs=1, seed=0)

    for name, env in {
        "NormalizeObservation": gym.wrappers.NormalizeObservation(gym.make(WALK)),
        "TransformAction": gym.wrappers.TransformAction(gym.make(WALK), np.square, None),
        "VecFrameStack": VecFrameStack(make_sb3_env(), 1),
    }.items():
        with pytest.raises(ValueError, match=f"wrapped in {name}"):
            score(agent(env))
    bare = flyleg_envs.FlyLegEnv(model="published")  # which has no spec to list its wrappers
    with pytest.raises(ValueError, match="wrapped in TransformAction"):
        score(agent(gym.wrappers.TransformAction(bare, np.square, None)), WALK)
    assert score(agent(Doubled(gym.make(WALK)))) == score(agent(Doubled(bare)), WALK)
    envs = VecNormalize(make_sb3_env())
    trained = agent(envs).learn(8)
    trained.save("agent.zip")
    assert score(PPO.load("agent.zip", envs)) == score(trained)
    with pytest.raises(ValueError, match="trained with VecNormalize"):
        score(PPO.load("agent.zip"), WALK)
    agent(make_sb3_env()).learn(8).save("plain.zip")
    with pytest.raises(ValueError, match="does not say which task"):
        score(PPO.load("plain.zip"))


@pytest.mark.parametrize("env_id", [WALK, "FlyLegReach-Neural-v0"])
def test_an_off_policy_model_is_not_scored_without_its_normalisation(env_id):
    from stable_baselines3 import SAC
    from stable_baselines3.common.vec_env import VecNormalize

    from flyleg_envs.training import make_sb3_env

    def loaded(envs):
        SAC("MlpPolicy", envs, buffer_size=300, learning_starts=999, seed=0).learn(200).save("sac")
        return flyleg_envs.evaluate(SAC.load("sac"), env_id, seeds=[0], max_episode_steps=2)

    assert loaded(make_sb3_env(env_id, 2)).score > 0
    with pytest.raises(ValueError, match="trained with VecNormalize"):
        loaded(VecNormalize(make_sb3_env(env_id, 2)))


@pytest.mark.parametrize("stage", [{"actions": "motor_pools"}, {"synergies": np.eye(16)[::-1]}])
def test_a_policy_of_another_stage_is_not_taken_for_one_of_as_many_muscles(stage):
    short = {"model": "physiological", "max_episode_steps": 3}
    flyleg_envs.record("random", "policy.npz", WALK, **short, **stage)
    with pytest.raises(ValueError, match=f"trained with {next(iter(stage))}="):
        flyleg_envs.evaluate("policy.npz", WALK, **short)
    given = flyleg_envs.evaluate("policy.npz", WALK, **short, **stage)
    assert given == flyleg_envs.evaluate("policy.npz")


def test_a_stable_baselines_model_acts_through_its_normalisation_and_its_action_space():
    from stable_baselines3 import SAC
    from stable_baselines3.common.vec_env import VecNormalize

    from flyleg_envs.training import make_sb3_env

    envs = VecNormalize(make_sb3_env("FlyLegTrack-Groom-v0", 4, signed_actions=True, damping=0.03))
    model = SAC("MlpPolicy", envs, buffer_size=100, seed=0).learn(80)

    def by_hand(observation):
        return (model.predict(envs.normalize_obs(observation), deterministic=True)[0] + 1) / 2

    expected = flyleg_envs.evaluate(by_hand, "FlyLegTrack-Groom-v0", seeds=[0], damping=0.03)
    assert flyleg_envs.evaluate(model, seeds=[0]).score == pytest.approx(expected.score, 1e-5)


def test_an_array_header_that_claims_a_huge_shape_is_refused(flyleg, network):
    network.save("huge.npz")
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (2**70, 2**70)}
    np.lib.format.write_array_header_1_0(header, claim)
    with zipfile.ZipFile("huge.npz", "a") as archive:
        archive.writestr("more.npy", header.getvalue())
    assert "memory" not in flyleg("evaluate", "huge.npz", fails=True)
    (line,) = flyleg("evaluate", "huge.npz", fails=True).splitlines()
    assert "not a flyleg policy" in line


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mean": np.array([Trap()])}, "not a flyleg policy"),
        ({"mean": np.full(86, np.nan)}, "not an array of finite numbers"),
        ({"std": np.zeros(86)}, "std positive"),
        ({"weight_1": np.ones((15, 9))}, "layer 1 does not fit"),
        ({"header": '{"format": 2}'}, "has format 2.*Upgrade"),
        ({"header": '{"format": 1, "kind": "program"}'}, "damaged"),
        ({"header": "[]"}, "not a flyleg policy"),
    ],
)
def test_a_bad_policy_file_is_refused_and_never_run(network, change, message):
    network.save("good.npz")
    np.savez("bad.npz", **dict(np.load("good.npz")) | change)
    with pytest.raises(ValueError, match=message):
        flyleg_envs.load_policy("bad.npz")
    assert not Path("ran").exists()


@pytest.mark.parametrize("lost", ["extra_obs", "env_id", "arguments"])
def test_a_policy_file_that_has_lost_its_origin_is_refused(network, lost):
    network.save("good.npz")
    content = dict(np.load("good.npz"))
    header = {name: x for name, x in json.loads(str(content["header"])).items() if name != lost}
    np.savez("bad.npz", **content | {"header": json.dumps(header)})
    with pytest.raises(ValueError, match=f"damaged.*{lost}"):
        flyleg_envs.load_policy("bad.npz")


def test_other_files_are_refused(flyleg, network):
    Path("agent.pkl").write_bytes(pickle.dumps(Trap()))
    with zipfile.ZipFile("agent.zip", "w") as archive:
        archive.writestr("policy.pth", b"")
    network.save("cut.npz")
    Path("cut.npz").write_bytes(Path("cut.npz").read_bytes()[:-99])
    assert "not a flyleg policy" in flyleg("evaluate", "agent.pkl", fails=True)
    assert "not a flyleg policy" in flyleg("evaluate", "cut.npz", fails=True)
    assert "Stable-Baselines3 model" in flyleg("evaluate", "agent.zip", fails=True)
    assert "Choose from zero, random, ppo" in flyleg("evaluate", "best", fails=True)
    assert "Choose from FlyLegTrack-Walk-v0" in flyleg("evaluate", "zero", "--env", "X", fails=True)
    assert not Path("ran").exists()


def test_the_shipped_policies_track_with_numpy_alone():
    ids = WALK, "FlyLegTrack-Groom-v0"
    walk, groom, *loaded = python(
        "import flyleg_envs, sys;"
        f"print(*(flyleg_envs.evaluate('ppo', x).score for x in {ids}), *sys.modules)"
    ).stdout.split()
    assert float(walk) >= 0.44 and float(groom) >= 0.58
    assert not {"torch", "numba"} & set(loaded)
    assert [flyleg_envs.load_policy("ppo", x).mean.shape for x in ids] == [(86,), (86,)]


@pytest.mark.parametrize("opengl", [True, False])
def test_a_report_has_a_figure_and_a_moving_picture(flyleg, monkeypatch, opengl):
    if not opengl:
        monkeypatch.setenv("MUJOCO_GL", "off")
    walk = flyleg_envs.load_clip("walk")
    table = np.column_stack([walk.time, walk.qpos])[:21]
    header = ",".join(["time", *walk.joints])
    np.savetxt("short.csv", table, delimiter=",", header=header, comments="")
    files = json.loads(
        flyleg("evaluate", "random", "--set", "clip=short.csv", "--report", "out", "--json")
    )
    assert imageio.imread(files["figure"]).std() > 10
    video = imageio.imread(files["video"]).astype(int)
    assert video.shape == (20, 720, 1280, 3)
    assert np.count_nonzero(np.abs(video[0] - video[-1]) > 40) > 1000
    assert sorted(x.name for x in Path("out").glob("[!.]*")) == ["tracking.mp4", "tracking.png"]


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"trials": lambda self: [{}, {"frame": 5}]}, "name the same options"),
        ({"trials": lambda self: []}, "one or more `trials`"),
        ({"measure": lambda self, leg, episode: {"score": 1.0}}, "Every score has a 'score'"),
    ],
)
def test_a_task_cannot_change_its_score_unseen(methods, message):
    setup = load_setup(task=type("Own", (Tracking,), methods), model="published")
    with pytest.raises(ValueError, match=message):
        Player(setup, [0])(flyleg_envs.load_policy("zero")).score()


def test_lesions_are_scored_on_the_seeds_of_the_intact_leg():
    lesions = flyleg_envs.control.lesion("ppo", seeds=iter([7]))
    alone = flyleg_envs.evaluate("ppo", seeds=[7], strength={"tibia_flexor": 0.0})
    assert lesions["muscles"]["tibia_flexor"]["score"] == pytest.approx(alone.score, abs=1e-5)


def test_register_takes_an_id_and_then_a_class():
    for given in (Tracking, "Swapped-v0"), ("Made-v0", load_setup().task):
        with pytest.raises(ValueError, match="an id and then a class"):
            flyleg_envs.register(*given)
