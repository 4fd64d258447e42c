import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch

import flyleg_envs
from flyleg_envs.scoring.network import ACTIVATIONS
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.scoring.sb3_policy import Sb3Policy
from flyleg_envs.stopping import deferred_signals
from flyleg_envs.tasks.tracking import Tracking
from flyleg_envs.training.config import RunConfig, compose_run, read_settings
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.learners.soap import Soap
from flyleg_envs.training.loop import load_state, save_state
from flyleg_envs.training.run import checked_config, train
from tests.processes import FLYLEG, python, run
from tests.training.learning import build_learner, signal_after_a_checkpoint

QUICK = ["report=false", "checkpoints=2"]
ON_POLICY = ["steps=1024", "algo.envs=8", "algo.options.n_steps=32", "algo.options.batch_size=128"]
OFF_POLICY = ["steps=1024", "algo.options.learning_starts=256", "algo.options.buffer_size=2000"]
ALGORITHMS = {
    "ppo": [*ON_POLICY, "env.extra_obs=[reference]"],
    "ppo_paper": ["steps=128", "algo.options.n_steps=64"],
    "recurrent_ppo": ON_POLICY,
    "sac": OFF_POLICY,
    "tqc": OFF_POLICY,
    "crossq": [*OFF_POLICY, "algo.envs=32", "algo.options.batch_size=64"],
}


def restored(folder):
    config = read_settings(folder.config, RunConfig)
    learner = build_learner(config)
    load_state(folder.state, learner)
    return learner, config


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_each_algorithm_trains_and_its_export_acts_as_it_does(flyleg, algo):
    said = json.loads(flyleg("train", f"algo={algo}", *ALGORITHMS[algo], *QUICK, "--json"))
    folder = RunFolder(said["run"])
    assert [path.name for path in Path().iterdir()] == ["runs"]
    assert json.loads(flyleg("evaluate", folder.path, "--json"))["score"] == said["score"]
    curve = folder.read_curve()
    assert [row["done"] for row in curve] == [0, 0.5, 1]
    assert curve[0]["score"] != curve[-1]["score"]
    best = max(curve, key=lambda row: row["validation_score"])
    assert said["score"] == pytest.approx(best["score"], abs=1e-4)

    learner, _ = restored(folder)
    agent, policy = learner.agent, learner.export()
    agent.env.training = False
    actions = agent.predict(agent.env.reset(), deterministic=True)[0]
    raw = agent.env.get_original_obs()
    shown = np.delete(raw, 86, axis=1) if algo == "ppo" else raw  # the phase is the critic's alone
    saved = flyleg_envs.load_policy(folder.checkpoint(curve[-1]["steps"]))
    expected = actions if algo == "ppo_paper" else (actions + 1) / 2
    np.testing.assert_allclose(policy(shown), expected, atol=2e-3 if algo == "ppo" else 1e-5)
    # The normalisation has seen one more step since the last checkpoint.
    np.testing.assert_allclose(saved(shown), expected, atol=0.02)


@pytest.mark.parametrize("design", ["n_lstm_layers=2", "lstm_kwargs={bias:false}"])
def test_a_saved_lstm_acts_as_the_library_does_over_whole_episodes(design):
    config = compose_run(["algo=recurrent_ppo", *ON_POLICY, f"+algo.policy.{design}"])
    learner = build_learner(config)
    learner.agent.policy.action_net.weight.data *= 300
    learner.export().save("policy.npz")
    policy = flyleg_envs.load_policy("policy.npz")
    player = Player(config.env.setup(), range(3), "auto")
    expected = player(Sb3Policy(learner.agent)).actions
    assert expected.std(axis=1).mean() > 0.005
    for _ in range(2):  # the second time from a state that has to be cleared
        np.testing.assert_allclose(player(policy).actions, expected, atol=1e-4)
    with pytest.raises(ValueError, match="Call its reset"):
        policy(np.zeros(86))
    policy.reset()
    assert np.abs(policy(np.ones(86)) - policy(np.ones(86))).max() > 0.01


def test_ppo_learns_and_a_fresh_process_reproduces_every_checkpoint():
    folder = RunFolder(train(["env=groom", "steps=400000", "checkpoints=3", "report=false"]))
    curve = folder.read_curve()
    assert curve[-1]["score"] > curve[0]["score"] + 0.1
    paths = [str(folder.checkpoint(row["steps"])) for row in curve]
    scores = python(
        f"import flyleg_envs\nfor path in {paths}:\n"
        "    print(flyleg_envs.evaluate(path, 'FlyLegTrack-Groom-v0').score)"
    ).stdout.split()
    assert list(map(float, scores)) == pytest.approx([row["score"] for row in curve], abs=1e-5)


def test_a_seed_decides_a_run_and_no_run_overwrites_another(flyleg):
    folders = [train([*ON_POLICY, *QUICK, f"seed={seed}"]) for seed in (1, 1, 2)]
    ends = [RunFolder(folder).read_curve()[-1]["score"] for folder in folders]
    assert len(set(folders)) == 3 and ends[0] == ends[1] != ends[2]
    before = {path: path.read_bytes() for path in folders[0].glob("*.*")}
    assert "is not empty" in flyleg("train", f"out={folders[0]}", fails=True)
    flyleg("train", f"resume={folders[0]}")
    assert before == {path: path.read_bytes() for path in folders[0].glob("*.*")}
    with RunFolder(folders[0]).locked():
        assert "Another process" in flyleg("train", f"resume={folders[0]}", fails=True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"])
def test_a_signal_reaches_the_programs_own_handler_only_after_the_work_is_saved(name):
    number, events = getattr(signal, name), []
    before = signal.signal(number, lambda *_: events.append("handled"))
    try:
        with deferred_signals() as caught:
            signal.raise_signal(number)
            events += [*caught, "saved"]
    finally:
        signal.signal(number, before)
    assert events == [number, "saved", "handled"]


def hang_up(flyleg, monkeypatch, settings):
    with monkeypatch.context() as patch:
        signal_after_a_checkpoint(patch, signal.SIGHUP)
        assert "flyleg train resume=run" in flyleg("train", *settings, fails=True)


def kill(flyleg, monkeypatch, settings):
    folder = RunFolder("run")
    process = subprocess.Popen([*FLYLEG, "train", *settings])
    while process.poll() is None and not (folder.curve.is_file() and len(folder.read_curve()) > 1):
        time.sleep(0.02)
    process.kill()
    process.wait()


@pytest.mark.parametrize("stop", [hang_up, kill])
def test_a_stopped_run_resumes(flyleg, monkeypatch, stop):
    settings = [*ON_POLICY[1:], "steps=8192", "checkpoints=8", "report=false", "out=run"]
    stop(flyleg, monkeypatch, settings)
    folder = RunFolder("run")
    kept = folder.read_curve()
    assert 1 < len(kept) < 9 and not folder.is_finished()
    assert restored(folder)[0].steps >= kept[-1]["steps"]

    flyleg("train", "resume=run")
    curve = folder.read_curve()
    assert curve[1 : len(kept)] == kept[1:]
    assert len(curve) == 9 and 8192 <= curve[-1]["steps"] < 8192 + 256


def test_a_run_counts_episodes_that_diverge_and_stops_only_if_they_persist(flyleg):
    class Unsteady(Tracking):
        def __init__(self, limb, share=0.0, **arguments):
            super().__init__(limb, **arguments)
            self.share = share

        def start(self, episode, frame=None, clip=None):
            first, wild = super().start(episode, frame, clip), episode.random.random() < self.share
            return first._replace(qvel=first.qvel + 1e12 * wild)

    flyleg_envs.register("Unsteady-v0", Unsteady, max_episode_steps=4)
    try:
        settings = [*ON_POLICY[1:], *QUICK, "env.id=Unsteady-v0", "steps=2048"]
        flyleg("train", *settings, "+env.arguments.share=0.1", "out=rare")
        said = flyleg("train", *settings, "+env.arguments.share=0.9", "out=often", fails=True)
    finally:
        del gym.registry["Unsteady-v0"]
    assert 30 < RunFolder("rare").read_summary().diverged_episodes < 90  # a tenth of about 550
    assert "Training stopped and was saved" in said and RunFolder("often").state.is_file()


@pytest.mark.parametrize("algo", ["ppo", "sac"])
def test_a_restored_agent_makes_the_same_next_update(algo):
    config = compose_run([f"algo={algo}", *ALGORITHMS[algo]])
    learner, other = build_learner(config), build_learner(config)
    agent, twin = learner.agent, other.agent
    agent.learn(1024)
    save_state(Path("state.pt"), learner.state(to_go_on=True), {"note": 1})
    assert load_state(Path("state.pt"), other) == {"note": 1}
    for each in (agent, twin):
        each.set_random_seed(5)
        each._last_obs, each.env.returns = None, np.zeros(each.n_envs)
        each.learn(256, reset_num_timesteps=False)
    torch.testing.assert_close(twin.policy.state_dict(), agent.policy.state_dict(), rtol=0, atol=0)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_a_checkpoint_cannot_run_code():
    torch.save(Trap(), "state.pt")
    with pytest.raises(ValueError, match="damaged"):
        load_state(Path("state.pt"), build_learner(compose_run(ON_POLICY)))
    assert not Path("ran").exists()


def test_a_damaged_checkpoint_is_refused_or_reads_as_it_was_written():
    config, path = compose_run(ON_POLICY), Path("state.pt")
    learner, other = build_learner(config), build_learner(config)
    agent, twin = learner.agent, other.agent
    save_state(path, learner.state(to_go_on=True), {"note": 1})
    whole, generator, refused = path.read_bytes(), np.random.default_rng(0), 0
    for at in [0, 1, len(whole) - 1, *generator.integers(len(whole), size=20)]:
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1 :]:
            path.write_bytes(damaged)
            try:
                assert load_state(path, other) == {"note": 1}
                assert all(map(torch.equal, twin.policy.parameters(), agent.policy.parameters()))
            except ValueError as error:
                assert "state.pt is damaged" in str(error) and "\n" not in str(error)
                refused += 1
    assert refused > 40


def test_a_damaged_best_policy_is_named_and_the_next_best_can_be_taken(flyleg):
    folder = RunFolder(shutil.copytree(Path(__file__).parents[1] / "release/0.1.0/finished", "run"))
    summary = folder.read_summary()
    best, summary.result = folder.checkpoint(summary.chosen_steps), None
    folder.write_summary(summary)
    best.write_bytes(best.read_bytes()[:500])
    assert f"{best} is damaged" in flyleg("train", "resume=run", fails=True)
    best.unlink()
    flyleg("train", "resume=run")
    assert folder.read_summary().chosen_steps != summary.chosen_steps


def weights_after_an_update(*overrides):
    agent = build_learner(checked_config([*ON_POLICY, *overrides])).agent
    return agent.learn(256).policy.parameters_to_vector()


def test_the_learning_rate_and_the_optimisers_options_count():
    usual, slow = weights_after_an_update(), weights_after_an_update("algo.learning_rate=1e-5")
    assert np.array_equal(weights_after_an_update("+algo.options.learning_rate=1e-5"), slow)
    assert not np.array_equal(usual, slow)
    for option in ("eps=0.1", "betas=[0.5,0.5]", "weight_decay=0.1"):
        changed = weights_after_an_update(f"+algo.policy.optimizer_kwargs.{option}")
        assert not np.array_equal(usual, changed)


@pytest.mark.parametrize("signed", ["true", "false"])
def test_a_squashed_policy_is_exported_as_it_acts_and_a_wrong_export_is_noticed(
    signed, monkeypatch
):
    squashed = ["+algo.options.use_sde=true", "+algo.policy.squash_output=true"]
    overrides = [*ON_POLICY, *squashed, f"+algo.signed_actions={signed}"]
    config = checked_config(overrides)
    excitation = build_learner(config).export()(np.zeros(86))
    assert excitation == pytest.approx((np.tanh(config.algo.initial_action) + 1) / 2)
    monkeypatch.setitem(ACTIVATIONS, "tanh", ACTIVATIONS["identity"])
    with pytest.raises(ValueError, match="would differ from the trained one"):
        checked_config(overrides)


def test_it_trains_inside_a_hydra_app_leaves_that_as_it_was_and_uses_no_socket_or_wandb():
    Path("mine.yaml").write_text("rate: 3")
    Path("app.py").write_text(f"""
import sys
seen = []
network = "socket.connect", "socket.getaddrinfo"
sys.addaudithook(lambda event, _: event in network and seen.append(event))

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobRuntime
from flyleg_envs.training.run import train

def state():
    base, names = hydra.version.getbase(), (HydraConfig.get().job.name, JobRuntime().get("name"))
    return hydra.compose("mine").rate, str(base), *names

@hydra.main(".", "mine", version_base="1.2")
def app(config):
    before = state()
    print((train({[*ON_POLICY, *QUICK]}) / "policy.npz").is_file(), before == state(), *before)

app()
print(seen, "wandb" in sys.modules)
""")
    assert run([sys.executable, "app.py"]).stdout == "True True 3 1.2 app app\n[] False\n"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("+algo.options.tensorboard_log=logs", "tensorboard_log would have no effect"),
        ("+algo.options.sde_sample_freq=4", "use_sde=true"),
        ("+logger.mode=offline", "logger=wandb"),
    ],
)
def test_a_harmless_setting_with_no_effect_is_warned_of(override, message):
    with pytest.warns(UserWarning, match=message):
        checked_config([override])


def test_a_budget_of_time_ends_a_run():
    summary = RunFolder(train([*ON_POLICY, *QUICK, "steps=1e9", "minutes=0.01"])).read_summary()
    assert 0 < summary.steps < 1e9 and summary.seconds >= 0.6


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("algo=dqn", "crossq gradient"),
        ("stepz=3", "stepz"),
        ("steps=-1", "steps"),
        ("env.id=Walk", "Choose from FlyLegTrack-Walk-v0"),
        ("+env.arguments.dampening=1", "Choose from model"),
        ("+algo.options.speed=1", "speed"),
        ("+algo._target_=os.system", "_target_"),
        ("+algo.options.learning_rate=fast", "learning_rate"),
        ("+algo.options.ent_coef=0.01", "algo.log_std=null"),
        ("+algo.policy.log_std_init=0", "algo.log_std=null"),
        ("+algo.policy.use_sde=true", "belongs in algo.options"),
        ("+algo.policy.activation_fn=tanh", "Use algo.activation"),
        ("+algo.options.action_noise=0.1", "action_noise would have no effect"),
        ("+algo.policy.optimizer_kwargs.amsgrad=true", "amsgrad would have no effect"),
        ("hydra/launcher=submitit_slurm", "Add --multirun"),
        ("resume=nowhere", "has no run.json"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_written(flyleg, override, message):
    assert message in flyleg("train", override, fails=True)
    assert not list(Path().iterdir())


def test_the_papers_recipe():
    agent = build_learner(config := compose_run(["algo=ppo_paper"])).agent
    layers = list(agent.policy.mlp_extractor.policy_net)
    assert [layer.out_features for layer in layers[::2]] == [512, 512, 256]
    assert {type(layer) for layer in layers[1::2]} == {torch.nn.ReLU}
    assert (agent.n_steps * agent.n_envs, agent.batch_size, agent.n_epochs) == (2048, 64, 10)
    assert (agent.lr_schedule(0.5), config.steps) == (1e-5, 15_000_000)


def test_wandb_gets_curves_config_and_video_offline(flyleg, monkeypatch, tmp_path):
    clip = flyleg_envs.load_clip("walk")
    table, header = np.column_stack([clip.time, clip.qpos])[:25], ",".join(["time", *clip.joints])
    np.savetxt("short.csv", table, delimiter=",", header=header, comments="")
    settings = ["logger=wandb", "logger.mode=offline", "+env.arguments.clip=short.csv", "out=run"]
    for name in "CACHE", "CONFIG", "DATA":
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(tmp_path))
    said = flyleg("train", *ON_POLICY, "checkpoints=2", *settings, "--json")
    sys.modules["wandb"].teardown()  # which ends its own process
    assert json.loads(said)["video"] == "run/tracking.mp4"
    (logged,) = Path("run/wandb").glob("offline-run-*")
    record = next(logged.glob("*.wandb")).read_bytes()
    assert record.count(b"validation_score") >= 3 and b"critic_sees_clip" in record
    assert next(logged.rglob("*.mp4")).read_bytes() == Path("run/tracking.mp4").read_bytes()


def test_soap_solves_correlated_least_squares_far_sooner_than_adam():
    generator = torch.Generator().manual_seed(0)
    turn = torch.linalg.qr(torch.randn(12, 12, generator=generator))[0]
    inputs = torch.randn(200, 12, generator=generator) * torch.logspace(0, -2.5, 12) @ turn
    planted, errors = torch.randn(3, 12, generator=generator), []
    for kind in (Soap, torch.optim.Adam):
        weight = torch.zeros(3, 12, requires_grad=True)
        optimizer = kind([weight], lr=0.05)
        for _ in range(300):
            optimizer.zero_grad()
            (inputs @ (weight - planted).T).square().mean().backward()
            optimizer.step()
        errors.append((weight.detach() - planted).norm())
    assert errors[0] < 0.25 * errors[1]
