"""The manual's tables agree with the code, its examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from flyleg_envs.envs.registry import IDS, suite_name
from flyleg_envs.markdown import table
from flyleg_envs.task.definition import build_task
from flyleg_envs.task.observation import EXTRAS

CHECKOUT = Path(__file__).parent.parent
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def generated_tables():
    task = build_task(extra_obs=EXTRAS)
    ids = [(x, suite_name(x), ", ".join(f"{k}={v}" for k, v in IDS[x].items())) for x in IDS]
    parts = [
        (f"{x.indices.start}:{x.indices.stop}", x.name, x.meaning, x.unit)
        for x in task.observer.parts
    ]
    forces = zip(range(15), task.limb.muscles, task.limb.peak_force.round(1), strict=True)
    return [
        table(("Id", "dm_control task", "Arguments"), ids),
        table(("Indices", "Name", "Quantity", "Unit"), parts),
        table(("Index", "Muscle", "Peak force (µN)"), forces),
    ]


def test_the_tables_of_the_environments_are_not_stale():
    page = (CHECKOUT / "docs/environments.md").read_text(encoding="utf-8")
    for expected in generated_tables():
        assert expected in page, f"docs/environments.md should have:\n{expected}"


@pytest.mark.parametrize(
    "name", ["README.md", "docs/environments.md", "docs/engines.md", "docs/leaderboard.md"]
)
def test_the_examples_run(name):
    examples = re.findall(
        r"```python\n(.*?)```", (CHECKOUT / name).read_text(encoding="utf-8"), re.S
    )
    assert examples
    exec(compile("\n".join(examples), name, "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
