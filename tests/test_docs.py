"""The manual's tables agree with the code, its examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path
from statistics import fmean

import gymnasium as gym
import pytest

from flyleg_envs import BENCHMARK, biomech
from flyleg_envs.cli import make_parser
from flyleg_envs.envs.registry import IDS, suite_name
from flyleg_envs.envs.setup import parameters
from flyleg_envs.leaderboard.entry import OWN_BOARD, read_entry
from flyleg_envs.markdown import table
from flyleg_envs.model.limb import load_limb
from flyleg_envs.scoring.policies import task_name
from flyleg_envs.tasks.tracking import EXTRAS
from flyleg_envs.training.config import compose_run
from flyleg_envs.training.sweeps.ablation import split_overrides
from flyleg_envs.training.sweeps.multirun import expand

CHECKOUT = Path(__file__).parent.parent
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def generated_tables():
    ids = [(x, suite_name(x), ", ".join(f"{k}={v}" for k, v in IDS[x].items())) for x in IDS]
    limbs = load_limb("published"), load_limb("calibrated")
    forces = zip(range(15), limbs[0].muscles, *(x.peak_force.round(1) for x in limbs), strict=True)
    return [
        table(("Id", "dm_control task", "Arguments"), ids),
        table(("Index", "Muscle", "Peak force (µN)", "Calibrated"), forces),
    ]


def test_the_tables_of_the_environments_are_not_stale():
    page = (CHECKOUT / "docs/environments.md").read_text(encoding="utf-8")
    for expected in generated_tables():
        assert expected in page, f"docs/environments.md should have:\n{expected}"
    env = gym.make("FlyLegTrack-Walk-v0", extra_obs=EXTRAS, preview=True).unwrapped
    parts = [f"| {x.start}:{x.stop} | {name} |" for name, x in env.observation_parts.items()]
    assert [part for part in parts if part not in page] == []
    assert [name for name in parameters() if f"| `{name}`" not in page] == ["task"]


def test_the_reference_lists_the_names_that_it_cannot_find_by_itself():
    page = (CHECKOUT / "docs/api.md").read_text(encoding="utf-8")
    listed = page.partition("::: flyleg_envs.biomech\n")[2].partition("]")[0]
    assert set(biomech.__all__) <= set(re.findall(r"\w+", listed))


def blocks(page):
    return re.findall(r"```(\w*)\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def commands(block):
    lines = (line.removeprefix("$ ") for line in block.replace("\\\n", " ").splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("flyleg ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, flyleg, request):
    run_examples(page.name, blocks(page), flyleg, request)


def run_examples(page, examples, flyleg, request):
    if page == "recordings.md":
        shutil.copy(
            request.getfixturevalue("reference_data") / "recordings/pose3d_aligned.pkl", "."
        )
    names = {}
    for language, block in examples:
        if language == "python":
            exec(compile(block, page, "exec"), names)
        for words in commands(block):
            if language == "sh":
                assert flyleg(*words)
            else:
                check_without_running(words)


def check_without_running(words):
    options = make_parser().parse_args(words)
    overrides = [
        x for x in getattr(options, "overrides", ()) if not re.search(r"resume=|\.csv|=\w+:", x)
    ]
    if getattr(options, "multirun", False):
        assert [compose_run(own) for own in expand(overrides).runs.values()]
    elif words[0] in ("train", "ablate"):
        compose_run(split_overrides(overrides)[1] if words[0] == "ablate" else overrides)


def test_the_readme_has_every_page_and_the_leaderboards_scores():
    readme = PAGES[0].read_text(encoding="utf-8")
    pages = [x.relative_to(CHECKOUT) for x in (*PAGES[1:], *CHECKOUT.glob("docs/tutorials/*.md"))]
    assert [page for page in pages if f"({page.as_posix()})" not in readme] == []
    tasks = [task_name(env_id) for env_id in BENCHMARK]
    for method in ("zero", "tape", "ppo-default", "ppo", "gradient", "reference"):
        entries = (read_entry(OWN_BOARD / "entries" / f"{method}-{task}") for task in tasks)
        scores = (fmean(seed.score for seed in entry.seeds) for entry in entries)
        assert " | ".join(f"{score:.2f}" for score in scores) in readme
    tuned = (read_entry(OWN_BOARD / "entries" / f"pd-{task}").score for task in tasks[:3])
    assert " | ".join(f"{score:.2f}" for score in tuned) in readme


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_linked_files_exist(page):
    """`make docs` checks the links to pages, anchors and pictures, but not those to other files."""
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
