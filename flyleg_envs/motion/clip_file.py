"""The clip format: a CSV with `#` lines for its source, then `time` in s and the joints in rad."""

import csv
import re
from itertools import islice
from pathlib import Path

import numpy as np

from flyleg_envs.files import PathLike, atomic
from flyleg_envs.motion.clip import BODY, Clip
from flyleg_envs.motion.skeletons import FLY_JOINTS, PAPER_JOINTS, has_joints, skeleton_of
from flyleg_envs.tables import cells, checks, limits, names
from flyleg_envs.tables.text_table import TextTable, open_table

FORMAT = 1
ANGLE = ("recorded", "simulated")  # how `infer` ends the names of its angles, best first
_LABELS = ("trial", "fly", "animal", "subject", "session", "bout", "condition", "label", "id")
_OF_NEURONS = (" (Hz)", " spikes", " response")  # in a simulation's table
_NOT_JOINTS = {*names.ROW, *names.FRAME, *(x + y for x in _LABELS for y in ("", "id", "number"))}
# The start of a cell that a spreadsheet would run as a formula. One more ' there makes it text.
_FORMULA = r"""(^|[,;\t])([\s"]*){}(?='*[=+@-])"""


def read_clip(path: PathLike) -> Clip:
    """Read a clip, even as a spreadsheet saves it. Nothing is filled, filtered or guessed."""
    return clip_of(open_table(Path(path).expanduser()))


def clip_of(table: TextTable) -> Clip:
    _, source = stamp_and_source(table)
    clock, joints = _columns(table)
    clock_name, labels = table.columns[clock], [table.columns[x] for x in joints.values()]
    values, where = table.read([clock, *joints.values()])
    time, angles, where = checks.without_repeats(values, clock_name, where)
    remedy = "Fill it in, or let `flyleg import` fill the gaps."
    checks.check_finite(angles, labels, where, remedy)
    if len(marks := np.argwhere(checks.sentinels(angles))):
        row, joint = marks[0]
        raise ValueError(
            f"{where(row)}: {labels[joint]} is {angles[row, joint]:g}, which marks a missing "
            f"value. {remedy}"
        )
    doubt = checks.doubtful_time(time) and not table.is_opensim
    time = checks.seconds_unless(
        doubt, time, clock_name, where(1), "run `flyleg import` with --fps"
    )
    limits.check_length(table.path, len(time), time[-1] - time[0])
    checks.check_no_hole(time, where)
    path = BODY if joints.keys() >= set(BODY) else ()
    qpos = [
        x if joint in path else _in_radians(x, label, table, where)
        for x, joint, label in zip(angles.T, joints, labels, strict=True)
    ]
    return Clip(time, np.column_stack(qpos), tuple(joints)[len(path) :], source)


def write_clip(clip: Clip, path: PathLike) -> Path:
    """Write a clip, with every digit of its times and angles."""
    # A unit is named only where the values would otherwise be refused as ms or degrees.
    header = ["time (s)" if checks.doubtful_time(clip.time) else "time"]
    header += BODY if clip.path.size else ()
    for joint, largest in zip(clip.joints, np.abs(clip.angles).max(axis=0), strict=True):
        doubtful = (
            largest > checks.LARGEST_ANGLE or cells.unit(joint) or cells.key(joint) in _NOT_JOINTS
        )
        header.append(_inert(f"{joint} (rad)" if doubtful else joint))
    notes = (f"flyleg clip, format {FORMAT}", *clip.source.splitlines())
    with (
        atomic(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.writelines(f"# {_inert(note)}\n" for note in notes)
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(row.tolist() for row in np.column_stack((clip.time, clip.qpos)))
    return Path(path).expanduser()


def stamp_and_source(table: TextTable) -> tuple[bool, str]:
    """Whether a table says that it is a clip, whose format is checked, and its other `#` lines."""
    is_stamped, notes = table.check_format("clip", FORMAT)
    return is_stamped, "\n".join(map(_restored, notes))


def _inert(text: str) -> str:
    return re.sub(_FORMULA.format(""), r"\1\2'", text)


def _restored(text: str) -> str:
    return re.sub(_FORMULA.format("'"), r"\1\2", text)


def _columns(table: TextTable) -> tuple[int, dict[str, int]]:
    """The column of the time, and those of a body's path and of each joint, in the fly's order."""
    place = f"{table.path}, line {table.header_line}"
    time = names.find_column(table.columns, names.TIME, place)
    skeleton = skeleton_of(table.columns, *ANGLE, place=place)
    if has_joints(table.columns, FLY_JOINTS, *ANGLE, place=place):
        skeleton = FLY_JOINTS
    path = BODY if has_joints(table.columns, BODY, place=place) else ()
    joints = names.match_columns(table.columns, path + (skeleton or PAPER_JOINTS), place, *ANGLE)
    for column, name in enumerate(table.columns):
        part, quantity = names.part_and_quantity(name)
        if column not in (time, *joints.values()) and _is_angle(table, column, bool(skeleton)):
            joint = _restored(part if quantity else cells.without_unit(part))
            if not (quantity and joint in joints):
                names.find_column(table.columns, [name], place)  # refuses a repeated name
                joints[joint] = column
    if time is None or not joints:
        raise ValueError(
            f"{place}: a clip needs a column named time and one for each joint, and this has "
            f"{', '.join(table.columns[:10])}. For a recording, run `flyleg import` on it first."
        )
    return time, joints


def _is_angle(table: TextTable, column: int, is_fly: bool) -> bool:
    """Whether a column that is none of the fly's joints may be some other joint."""
    name = table.columns[column]
    quantity, unit = names.part_and_quantity(name)[1], cells.unit(name)
    is_other = quantity not in ("", *ANGLE) or name.endswith(_OF_NEURONS)
    if is_other or (unit and unit not in cells.RADIANS):
        return False
    top = [row[column] for _, row in islice(table.rows(), 20)]
    numbers = np.abs([cells.number(cell) for cell in top if cells.is_number(cell)])
    if unit or not len(numbers):
        return bool(len(numbers))
    is_label = is_fly and (len(numbers) < len(top) or numbers.max() > checks.LARGEST_ANGLE)
    return cells.key(name) not in _NOT_JOINTS and (bool(table.degrees) or not is_label)


def _in_radians(angles: np.ndarray, name: str, table: TextTable, where: checks.Where) -> np.ndarray:
    if (unit := cells.unit(name)) in cells.RADIANS:
        return angles * cells.RADIANS[unit]
    if table.degrees is not None:
        return np.radians(angles) if table.degrees else angles
    if (large := np.abs(angles) > checks.LARGEST_ANGLE).any():
        row = int(large.argmax())
        stated = (
            "add inDegrees=yes above endheader"
            if table.is_opensim
            else f"give every angle's unit, as in '{name} (deg)'"
        )
        raise ValueError(
            f"{where(row)}: {name} is {angles[row]:.6g}, which looks like degrees, and a clip is "
            f"in rad. Run `flyleg import` on it with --degrees, or {stated}."
        )
    return angles
