"""`flyleg fit`"""

from argparse import Namespace
from importlib.util import find_spec

from flyleg_envs import biomech
from flyleg_envs.cli.command import Commands, add_command, add_output, given
from flyleg_envs.cli.output import Report


def register(commands: Commands) -> None:
    summary = "Fit the foreleg's muscles again, from the scans, measurements and recordings."
    parser = add_command(commands, "fit", summary, _fit, "checks:fit_foreleg")
    add = parser.add_argument
    add_output(parser, "--out", "FOLDER", "run it again to resume", required=True)
    add("--others", type=int, help="more fits, kept if they pass the checks")
    add("--iterations", type=int, help="of gradient descent")
    add("--seed", type=int, help="of their draws from the priors")
    add("--workers", type=int, help="processes (default: one for each core)")


def _fit(options: Namespace) -> Report:
    from flyleg_envs.checks import fit_foreleg

    build = biomech.build if find_spec("opensim") else None
    done = fit_foreleg(**given(options, fit_foreleg), build=build)
    text = done.files[-1].read_text(encoding="utf-8")
    if build is None:
        text += "\nNo .osim was written, since that needs the biomech extra.\n"
    failed = bool(done.report["fits"][0]["failed_checks"])
    return Report(dict(done.report), text, done.files, failed=failed)
