"""`flyleg list`, `evaluate`, `view` and `score`"""

import argparse
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from flyleg_envs.cli.command import Collect, Commands, add_command, add_output, given, setting
from flyleg_envs.cli.output import Report, table
from flyleg_envs.envs.registry import DEFAULT_ID, OWN_IDS, arguments_of, plain_id, suite_name

if TYPE_CHECKING:
    from flyleg_envs.scoring.rollout import Rollout

POLICY = "zero, random, ppo or gradient (shipped), an .npz or .onnx file, or a run folder"
_ARGUMENTS = """an argument of gym.make, such as clip=mine.csv or 'strength={"tibia_flexor":0}'"""
_POLICIES = (
    "a name such as ppo, or policy files, run folders or entries, one for each task and training "
    "seed; in a quoted path, {task} stands for a task's name, and * for any text"
)
_COLUMNS = {"task": "", "seed": "", "score": ".3f", "standard_error": ".4f", "normalised": "z.3f"}
_FORMS = {
    "standard_error": ("standard error", "{:.4f}"),
    "failure_rate": ("failed episodes", "{:.0%}"),
    "reward_xpos": ("reward for landmarks", "{:.3f}"),
    "reward_qpos": ("reward for angles", "{:.3f}"),
    "reward_qvel": ("reward for velocities", "{:.3f}"),
    "joint_rmse_deg": ("joint RMSE", "{:.1f}°"),
    "landmark_error_um": ("landmark error", "{:.0f} µm"),
    "effort": ("effort", "{:.3f} (mean squared activation)"),
}


def register(commands: Commands) -> None:
    add_command(commands, "list", "List the environments, models, clips and muscles.", _list)

    parser = add_command(commands, "evaluate", "Score a policy.", _evaluate)
    parser.add_argument("policy", metavar="POLICY", help=POLICY)
    add_task_options(parser)
    seeds = (
        "an episode for each seed from START up to END (default: from 0, as many as the task has)"
    )
    parser.add_argument("--seeds", type=int, nargs=2, metavar=("START", "END"), help=seeds)
    parser.add_argument("--threads", type=int, help="the most to use; results do not depend on it")
    add_output(parser, "--report", "FOLDER", "write a figure and a video there")

    parser = add_command(
        commands, "view", "Watch a policy in MuJoCo's viewer.", _view, figures=False
    )
    parser.add_argument("policy", metavar="POLICY", nargs="?", help=f"{POLICY} (default: ppo)")
    add_task_options(parser)
    parser.add_argument("--slow", type=float, default=20, help="times slower than life")
    parser.add_argument("--loops", type=int, help="episodes to show (default: until it is closed)")

    parser = add_command(commands, "score", "Score a method on the benchmark's suites.", _score)
    parser.add_argument("policies", metavar="POLICY", nargs="+", help=_POLICIES)
    which = "suites, tasks or ids, such as leg or hold-neural (default: leg neural)"
    parser.add_argument("--ids", metavar="NAME", nargs="+", help=which)
    parser.add_argument("--episodes", type=int, help="for each policy (default: the task's number)")
    parser.add_argument("--frame-skip", type=int, help="that ONNX policies were trained with")
    add_output(parser, "--csv", "FILE", "write each score and the means there")
    add_output(parser, "--figure", "FILE", "draw them in a .png, .pdf or .svg file")
    parser.add_argument("--title", help="of the figure")


def add_arguments_option(parser: argparse.ArgumentParser, which: str = _ARGUMENTS) -> None:
    pairs: dict[str, Any] = {"action": Collect, "type": setting, "nargs": 1, "default": {}}
    parser.add_argument("--set", dest="arguments", metavar="NAME=VALUE", help=which, **pairs)


def score_rows(figures: Mapping[str, Any]) -> list[tuple[str, str]]:
    """For people, from a score's figures."""
    rows = []
    for name, x in figures.items():
        label, form = _FORMS.get(name, (name.replace("_", " "), "{:.3f}"))
        rows.append((label, form.format(x)))
    return rows


def add_task_options(parser: argparse.ArgumentParser) -> None:
    where = f"default: the one that the policy was trained on, or {DEFAULT_ID}"
    parser.add_argument("--env", metavar="ID", help=where)
    add_arguments_option(parser)


def origin_of(
    policy: str | None, env_id: str | None, arguments: dict[str, Any]
) -> tuple[str, dict[str, Any]]:
    """The id and the arguments to play a policy with: those given, or else its own."""
    from flyleg_envs.envs.setup import check_arguments
    from flyleg_envs.scoring import protocol
    from flyleg_envs.scoring.policies import is_name, read_policy

    if env_id is None and policy is not None and not is_name(policy):
        env_id, arguments = protocol.origin_of(read_policy(policy), None, arguments)
    env_id = plain_id(env_id or DEFAULT_ID)
    check_arguments(arguments, arguments_of(env_id))  # so that none is taken for a function's own
    return env_id, arguments


def _play(policy: str, options: argparse.Namespace, **how: Any) -> "Rollout":
    from flyleg_envs.scoring.protocol import play

    env_id, arguments = origin_of(policy, options.env, options.arguments)
    return play(policy, env_id, **how, **arguments)


def _list(options: argparse.Namespace) -> Report:
    from flyleg_envs.files import asset_names
    from flyleg_envs.model.limb import load_limb
    from flyleg_envs.motion.library import ALL_SPLITS, CLEAN_SPLITS, clip_names, split_names
    from flyleg_envs.scoring.policies import shipped_ids

    limb, fly = load_limb(), load_limb("fly")
    shipped = {name: shipped_ids(name) for name in ("ppo", "gradient")}
    environments = [
        {
            "id": env_id,
            "dm_control": suite_name(env_id),
            **{name: env_id in ids for name, ids in shipped.items()},
            "arguments": arguments,
        }
        for env_id, arguments in OWN_IDS.items()
    ]
    names = {
        "models": asset_names("models", ".xml"),
        "clips": clip_names(),
        **{split: split_names(split) for split in ALL_SPLITS},
        "clips of six legs": [x for split in CLEAN_SPLITS for x in split_names(split, fly)],
        "joints": list(limb.joints),
        "muscles": list(limb.muscles),
    }
    rows = [(x["id"], x["dm_control"], ", ".join(filter(x.get, shipped))) for x in environments]
    parts = [table([("id", "dm_control task", "shipped policies"), *rows])]
    parts += [f"{kind}: {', '.join(items)}" for kind, items in names.items()]
    parts.append("The recording behind groom-* and clean-groom-* is downloaded on first use.")
    return Report({"environments": environments, **names}, "\n\n".join(parts))


def _evaluate(options: argparse.Namespace) -> Report:
    if options.report is not None:
        from flyleg_envs.files import writable_files
        from flyleg_envs.plots.policy import FIGURE, VIDEO, write_report

        writable_files(options.report, figure=FIGURE, video=VIDEO)
    seeds = options.seeds and range(*options.seeds)
    rollout = _play(options.policy, options, seeds=seeds, threads=options.threads)
    env_id, files = rollout.env_id, {}
    if options.report is not None:
        files = write_report(rollout, options.report, f"{options.policy} on {env_id}")
    score = rollout.score().figures()
    text = table([("env", env_id), *score_rows(score)])
    return Report({"env": env_id, **score}, text, files)


def _view(options: argparse.Namespace) -> Report:
    from flyleg_envs.plots.video import show
    from flyleg_envs.scoring.policies import shipped_ids

    default = "ppo" if plain_id(options.env or DEFAULT_ID) in shipped_ids() else "zero"
    show(_play(options.policy or default, options), options.slow, options.loops)
    return Report()


def _score(options: argparse.Namespace) -> Report:
    from flyleg_envs.leaderboard.benchmark import mean_rows, score_benchmark, seed_rows

    aggregate = score_benchmark(**given(options, score_benchmark))
    rows = seed_rows(aggregate)
    lines = [[format(row[name], form) for name, form in _COLUMNS.items()] for row in rows]
    text = table([[name.replace("_", " ") for name in _COLUMNS], *lines])
    figures = {"score": aggregate.score, "interval": aggregate.interval, "covers": aggregate.covers}
    files = {name: path for name in options.outputs if (path := getattr(options, name))}
    figures |= {"tasks": rows, "means": mean_rows(aggregate)}
    return Report(figures, f"{text}\n\nMean normalised scores\n{aggregate}", files)
