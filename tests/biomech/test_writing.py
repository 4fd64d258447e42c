"""No function replaces its input or the user's file, loses a result, or leaves a file cut short."""

import resource
from contextlib import contextmanager
from pathlib import Path

import pytest

from flyleg_envs import biomech
from flyleg_envs.biomech.osim.jobs import Job
from flyleg_envs.tables.series import read_series


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "write",
    [
        lambda limb, clip: biomech.build(limb, "leg.osim"),
        lambda limb, clip: biomech.write_markers(limb, clip, "m.trc"),
        lambda limb, clip: biomech.scale(limb, "m.trc", "leg.osim"),
        lambda limb, clip: biomech.inverse_dynamics(limb, clip).save("."),
        lambda limb, clip: biomech.static_optimization(limb, clip, solver="opensim"),
    ],
)
def test_a_write_that_is_cut_short_is_reported_and_loses_nothing(write, pendulum, swing):
    biomech.build(pendulum, "leg.osim"), biomech.write_markers(pendulum, swing, "m.trc")
    before = contents()
    with pytest.raises(OSError, match="File too large"), files_limited_to(500):
        write(pendulum, swing)
    assert contents() == before


def test_results_that_opensims_own_process_cut_short_are_not_read(pendulum, swing, monkeypatch):
    def cramped(work, *arguments):
        with files_limited_to(6000):  # room for the tool's set-up, and not for its results
            return real(work, *arguments)

    real = Job.run
    monkeypatch.setattr(Job, "run", cramped)
    with pytest.raises(OSError, match="could not write all of its results"):
        biomech.computed_muscle_control(pendulum, swing, end=0.04, look_ahead=0.005)


def test_no_function_replaces_its_input(pendulum, swing):
    model, trc = (
        biomech.build(pendulum, "leg.osim"),
        biomech.write_markers(pendulum, swing, "m.trc"),
    )
    Path("link.osim").symlink_to(model)
    Path("leg.xml").write_bytes(model.read_bytes())
    biomech.forward_dynamics(model, biomech.static_optimization(model, swing)).save("o")
    before = contents()
    for write in (
        lambda: biomech.scale(model, trc, "./leg.osim"),
        lambda: biomech.scale("link.osim", trc, model),
        lambda: biomech.convert("leg.xml").save("leg.xml"),
        lambda: biomech.forward_dynamics(model, "o/fd_activations.sto").save("o"),
    ):
        with pytest.raises(ValueError, match="which is an input"):
            write()
    assert contents() == before


def test_another_result_in_one_folder_keeps_the_first(pendulum, swing):
    first, second = (biomech.inverse_dynamics(pendulum, swing, end=x) for x in (0.02, 0.04))
    written = {path.name: path.read_bytes() for path in first.save("o")}
    first.save("o")
    assert not Path("o/earlier").exists()
    second.save("o")
    (kept,) = Path("o/earlier").iterdir()
    assert {path.name: path.read_bytes() for path in kept.iterdir()} == written
    assert len(read_series("o/id_torques.sto").time) == 21


def test_a_folder_never_mixes_two_results_or_loses_the_users_file(pendulum, swing):
    optimised = biomech.static_optimization(pendulum, swing, end=0.01)
    biomech.forward_dynamics(pendulum, optimised, swing).save("o")
    for name in "fd_notes.txt", "fd_forces.sto":
        Path("o", name).write_text("mine")
    with pytest.warns(UserWarning, match="may be your own"):
        biomech.forward_dynamics(pendulum, optimised).save("o")
    assert not Path("o/fd_reference.sto").exists()
    assert list(contents().values()).count(b"mine") == 2


def test_a_result_stays_until_the_next_is_whole(pendulum, swing):
    def no_room(result, path):
        raise OSError("No space left on device")

    biomech.inverse_dynamics(pendulum, swing, end=0.02).save("o")
    before = contents()
    with pytest.raises(OSError, match="No space"):
        biomech.inverse_dynamics(pendulum, swing).save("o", no_room)
    assert contents() == before
