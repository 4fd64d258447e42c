"""`flyleg check` and `flyleg fit`"""

import argparse
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from flyleg_envs import biomech
from flyleg_envs.cli.command import Commands, add_command, add_output, given
from flyleg_envs.cli.output import Report, table
from flyleg_envs.files import keeping_earlier, together, writable_files
from flyleg_envs.model import DEFAULT_MODEL

if TYPE_CHECKING:
    from flyleg_envs.checks import Checked, Finding


def register(commands: Commands) -> None:
    summary = "Test a model's muscles and joints, and a fly's leg against real flies."
    parser = add_command(commands, "check", summary, _check)
    add = parser.add_argument
    add("model", metavar="MODEL", help="a shipped name, or a .toml, .xml or .osim file")
    poses = "whose poses the muscles are tested in (default: the shipped clean walking, and groom)"
    add("--clips", nargs="+", action="extend", metavar="CLIP", help=poses)
    actions = f"a TOML of muscles' names and actions (default: the model's, or {DEFAULT_MODEL})"
    add("--table", help=actions)
    add_output(parser, "--out", "FOLDER", "for the table and the figure")

    summary = "Fit the foreleg's muscles again, from the scans, measurements and recordings."
    parser = add_command(commands, "fit", summary, _fit, "checks:fit_foreleg")
    add = parser.add_argument
    add_output(parser, "--out", "FOLDER", "run it again to resume", required=True)
    add("--others", type=int, help="more fits, kept if they pass the checks")
    add("--iterations", type=int, help="of gradient descent")
    add("--seed", type=int, help="of their draws from the priors")
    add("--workers", type=int, help="processes (default: one for each core)")


def _check(options: argparse.Namespace) -> Report:
    from flyleg_envs.biomech.conversion.checking import check

    files = writable_files(options.out, table="checks.csv", figure="checks.png")
    checked = check(**given(options, check))
    if files:
        from flyleg_envs.plots.checks import check_figure
        from flyleg_envs.plots.saving import save_figure

        with keeping_earlier(options.out, "checks"), together():
            checked.save(files["table"])
            save_figure(check_figure(checked), files["figure"])
    return Report(checked.summary(), _text(checked), files, failed=not checked.passed)


def _text(checked: "Checked") -> str:
    whole = checked.of_kind("leg")
    parts = [
        _grid("muscle", checked.of_kind("muscle")),
        _grid("joint", checked.of_kind("joint")),
        _list("check", [x for x in whole if x.required]),
    ]
    if compared := [x for x in whole if not x.required]:
        parts.append(
            _list("comparison", compared)
            + "\nThe conditions of a comparison differ from the fly's, so it cannot fail a model."
        )
    if any(x.basis for x in whole):
        parts.append(
            "`basis` is how this leg came by a figure. Only one that was held out can validate it."
        )
    count = sum(x.required for x in checked.findings)
    lines = [f"{checked.model} passes {count - len(checked.failures)} of {count} checks."]
    if undeclared := sum(x.verdict == "undeclared" for x in checked.findings):
        lines[0] += f" Muscles with no declared action: {undeclared} of {len(checked.signs)}."
    for x in checked.failures:
        detail = f" ({x.detail})" if x.detail else ""
        lines.append(f"  {x.subject}, {x.check}: {_value(x, x.unit)}, not {x.limits}{detail}")
    return "\n\n".join([*parts, "\n".join(lines)])


def _grid(kind: str, findings: Sequence["Finding"]) -> str:
    """A row for each subject, and a column for each check."""
    units = {x.check: x.unit for x in findings}
    rows: dict[str, list[str]] = {}
    for x in findings:
        mark = "" if x.verdict == "passes" else f" {x.verdict}"
        cell = x.verdict if x.verdict == "undeclared" else _value(x) + mark
        rows.setdefault(x.subject, [x.subject]).append(cell)
    return table([(kind, *units), ("", *units.values()), *rows.values()])


def _list(kind: str, findings: Sequence["Finding"]) -> str:
    columns: dict[str, list[str]] = {
        kind: [x.check for x in findings],
        "model": [_value(x, x.unit) for x in findings],
        "fly": [x.fly for x in findings],
        "limits": [x.limits for x in findings],
        "": [x.verdict for x in findings],
        "basis": [x.basis or "" for x in findings],
        "source": [x.source for x in findings],
    }
    shown = {title: cells for title, cells in columns.items() if any(cells)}
    return table([tuple(shown), *zip(*shown.values(), strict=True)])


def _value(finding: "Finding", unit: str = "") -> str:
    if finding.value is None:
        return "not measurable"
    rounded = float(f"{finding.value:.3g}")
    return f"{rounded:g} {unit}".strip()


def _fit(options: argparse.Namespace) -> Report:
    from flyleg_envs.checks import fit_foreleg

    build = biomech.build if find_spec("opensim") else None
    done = fit_foreleg(**given(options, fit_foreleg), build=build)
    text = done.files[-1].read_text(encoding="utf-8")
    if build is None:
        text += "\nNo .osim was written, since that needs the biomech extra.\n"
    failed = bool(done.report["fits"][0]["failed_checks"])
    return Report(dict(done.report), text, done.files, failed=failed)
