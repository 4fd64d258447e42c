"""The manual's tables agree with the code, its examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from statistics import fmean

import pytest

from flyleg_envs import BENCHMARK, biomech
from flyleg_envs.cli import make_parser
from flyleg_envs.envs.setup import parameters
from flyleg_envs.leaderboard.entry import OWN_BOARD, read_entry
from flyleg_envs.scoring.policies import task_name
from flyleg_envs.training.config import compose_run
from flyleg_envs.training.sweeps.ablation import split_overrides
from flyleg_envs.training.sweeps.multirun import expand
from tests import manual
from tests.manual import CHECKOUT, PAGES

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_the_generated_tables_are_not_stale(page):
    text = page.read_text(encoding="utf-8")
    assert text == manual.with_tables(text), "Run: python -m tests.manual"


def test_every_argument_is_in_a_table():
    tables = manual.arguments("all", "tracking")
    assert [name for name in parameters() if f"| `{name}` |" not in tables] == ["task"]


def test_the_manual_stays_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in PAGES) <= 32_000


def test_the_reference_lists_the_names_that_it_cannot_find_by_itself():
    page = (CHECKOUT / "docs/api.md").read_text(encoding="utf-8")
    listed = page.partition("::: flyleg_envs.biomech\n")[2].partition("]")[0]
    assert set(biomech.__all__) <= set(re.findall(r"\w+", listed))


def blocks(page):
    return re.findall(r"```(\w*)\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def commands(block):
    lines = (line.removeprefix("$ ") for line in block.replace("\\\n", " ").splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("flyleg ")]


@pytest.mark.parametrize(
    "page", [x for x in PAGES if x.parent.name != "tutorials"], ids=lambda page: page.name
)
def test_the_examples_run(page, flyleg, request):
    """The tutorials have tests of their own."""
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
    pages = [x.relative_to(CHECKOUT) for x in PAGES[1:]]
    assert [page for page in pages if f"({page.as_posix()})" not in readme] == []
    tasks = [task_name(env_id) for env_id in BENCHMARK]
    for method in ("zero", "ppo-default", "ppo", "gradient"):
        entries = (read_entry(OWN_BOARD / "entries" / f"{method}-{task}") for task in tasks)
        scores = (fmean(seed.score for seed in entry.seeds) for entry in entries)
        assert " | ".join(f"{score:.2f}" for score in scores) in readme
    tuned = (read_entry(OWN_BOARD / "entries" / f"pd-{task}").score for task in tasks[:3])
    assert " | ".join(f"{score:.2f}" for score in tuned) in readme


@each_page
def test_linked_files_exist(page):
    """`make docs` checks the links to pages, anchors and pictures, but not those to other files."""
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
