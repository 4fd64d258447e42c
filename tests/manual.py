"""The manual's generated tables. `python -m tests.manual` writes them into its pages.

A page asks for one with a comment such as `<!-- options infer -->`, which names a function of this
file and its arguments. The table follows the comment.
"""

import argparse
import inspect
import re
from pathlib import Path

from flyleg_envs import perturbations as all_perturbations
from flyleg_envs.cli import make_parser
from flyleg_envs.envs import registry
from flyleg_envs.envs.setup import Arguments, load_stage, parameters
from flyleg_envs.envs.single import FlyLegEnv
from flyleg_envs.envs.vector import FlyLegVectorEnv
from flyleg_envs.model.anatomy import load_anatomy
from flyleg_envs.model.limb import load_limb
from flyleg_envs.tasks.tracking import Tracking

CHECKOUT = Path(__file__).parent.parent
PAGES = [
    CHECKOUT / "README.md",
    *sorted(CHECKOUT.glob("docs/*.md")),
    *sorted(CHECKOUT.glob("docs/tutorials/*.md")),
]
DOCUMENTED = {
    "all": Arguments,
    "single": FlyLegEnv,
    "vector": FlyLegVectorEnv,
    "tracking": Tracking,
}
GENERATED = re.compile(r"<!-- (.+?) -->\n\n(?:\|.*\n)*\n?")


def table(header, rows):
    lines = header, ["---"] * len(header), *rows
    cells = ([str(x).replace("|", r"\|") for x in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def code(value):
    return f'`"{value}"`' if isinstance(value, str) else f"`{value}`"


def sentence(text):
    text = " ".join(text.split())
    return text[0].upper() + text[1:]


def ids():
    rows = []
    for suite, members in registry.SUITES.items():
        for name in members:
            own = registry.OWN_IDS[name]
            kind = own.get("actions", "muscles")
            count = len(load_stage(load_limb(own["model"]), kind).names)
            senses, steps = own.get("senses", "state"), own["max_episode_steps"]
            short = registry.suite_name(name)
            rows.append((suite, f"`{name}`", f"`{short}`", f"{count} {kind}", senses, steps))
    return table(("Suite", "Id", "Short name", "Actions", "Senses", "Steps"), rows)


def paper_ids():
    rows = [
        (f"`{name}`", ", ".join(f"{key}={x}" for key, x in own.items()))
        for name, own in registry.IDS.items()
        if "Groom-Armature" not in name
    ]
    return table(("Id", "Arguments"), rows)


def task_arguments():
    shared = {"task", "max_episode_steps", *parameters()} - {"clip"}
    rows = []
    for pair in zip(registry.SUITES["leg"], registry.SUITES["neural"], strict=True):
        own = (registry.OWN_IDS[name].items() for name in pair)
        kept = ([f"{k}={x}" for k, x in y if k not in {*shared, "clip", "variation"}] for y in own)
        rows.append((re.search(r"FlyLeg(\w+)", pair[0])[1], *map(", ".join, kept)))
    return table(("Task", "On `leg`", "On `neural`"), rows)


def arguments(*kinds):
    """Those that the classes' docstrings list, with the defaults of their signatures."""
    rows = []
    for owner in map(DOCUMENTED.get, kinds):
        signature = parameters() if owner is Arguments else inspect.signature(owner).parameters
        for name, text in re.findall(r"^- `(\w+)`: (.*(?:\n  .*)*)", inspect.getdoc(owner), re.M):
            rows.append((f"`{name}`", code(signature[name].default), sentence(text)))
    return table(("Argument", "Default", "Meaning"), rows)


def settings(name):
    text = (CHECKOUT / "configs" / f"{name}.yaml").read_text(encoding="utf-8")
    found = re.findall(r"^(\w+): (.+?)  # (.+)", text, re.M)
    rows = [(f"`{key}`", f"`{value}`", sentence(meaning)) for key, value, meaning in found]
    return table(("Setting", "Default", "Meaning"), rows)


def subcommands(parser):
    return next(x for x in parser._actions if isinstance(x, argparse._SubParsersAction)).choices


def commands(*words):
    parser = subcommands(make_parser())[words[0]] if words else make_parser()
    rows = [(f"`{name}`", x.description) for name, x in subcommands(parser).items()]
    return table(("Command", "Purpose"), rows)


def options(command, beyond=None):
    """A command's options, without those that it has in common with the command `beyond`."""
    parsers = subcommands(make_parser())
    known = {x.dest for x in parsers[beyond]._actions} - {"model", "out"} if beyond else set()
    parsers[command].format_help()  # which adds the defaults
    rows = []
    for action in parsers[command]._actions:
        if action.option_strings and action.dest not in {"help", "json", *known}:
            value = action.metavar or " or ".join(action.choices or ())
            usage = f"{action.option_strings[-1]} {value}".strip()
            rows.append((f"`{usage}`", sentence(action.help)))
    return table(("Option", "Meaning"), rows)


def perturbations():
    rows = []
    for name in all_perturbations.__all__:
        kind = getattr(all_perturbations, name)
        fields = ", ".join(inspect.signature(kind).parameters)
        rows.append((f"`{name}({fields})`", kind.__doc__.splitlines()[0]))
    return table(("Perturbation", "Effect"), rows)


def muscles():
    stage = load_stage(load_limb("foreleg"), "motor_neurons")
    rows = []
    for muscle in load_anatomy("foreleg").muscles:
        torque = muscle.mujoco.force * sum(x**2 for x in muscle.moment_arms.values()) ** 0.5
        own = re.compile(rf"{muscle.name}_(\d+|slow|intermediate|fast)")
        neurons = sum(bool(own.fullmatch(name)) for name in stage.names)
        rows.append((f"`{muscle.name}`", ", ".join(muscle.action), f"{torque:.0f}", neurons))
    return table(("Muscle", "Action", "Peak torque, µN mm", "Motor neurons"), rows)


def with_tables(text):
    def generate(found):
        name, *words = found[1].split()
        return f"<!-- {found[1]} -->\n\n{globals()[name](*words)}\n"

    return GENERATED.sub(generate, text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(with_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
