"""Read a user's table of when the claw stands on the ground."""

from pathlib import Path

import numpy as np

from flyleg_envs.files import PathLike
from flyleg_envs.tables import cells, checks, names
from flyleg_envs.tables.text_table import open_table

_SLACK = 0.02  # s, by which a table may start after its bout, or end before it
_SAME = 0.0101  # s. Clocks this close differ only in whether frames count from 0 or from 1.
_LONG = 5.0  # Phases that usually last this long may be in ms.
_FRAME = 0.04  # s. Rows that are further apart are not a camera's frames.
_WHOSE = ("leg", "side", "limb", "trial", "fly", "animal")
_ENDS = ("duration", "end", "endtime", "stop", "offset", "liftoff")


def read_stance(
    path: PathLike, time: np.ndarray, origin: float = 0.0, heading: str = "stance"
) -> np.ndarray:
    """Whether the claw stands at each of these times in s, on a clock that starts at `origin`.

    Each row holds until the next, so a table may have a row for each frame or each change. It may
    be on that clock, or count from `origin`. One that fits both is refused.
    """
    own, stands = _rows(path, heading)
    # A table of changes ends with a change, and one of frames must reach the bout's end.
    end = own[-1] + _SLACK if (stands[1:] == stands[:-1]).any() else np.inf
    starts = [origin] if abs(origin) <= _SAME and own[0] < origin / 2 else [0.0, origin]
    fitting = [
        start
        for start in starts
        if own[0] - _SLACK <= time[0] - start < own[-1] and time[-1] - start <= end
    ]
    spans = (
        f"{path} runs from {own[0]:g} to {own[-1]:g} s, and the bout from {time[0]:g} to "
        f"{time[-1]:g} s on the recording's clock, whose first row is at {origin:g} s."
    )
    if not fitting:
        raise ValueError(f"{spans} Cover the whole bout, on that clock.")
    if np.ptp(fitting) > _SAME and abs(own[0] - origin) > _SAME:
        raise ValueError(
            f"{spans} Which clock is the table on? Put it on the recording's, and start it at "
            f"{origin:g} s."
        )
    return stands[(np.searchsorted(own, time - fitting[0] + 1e-9) - 1).clip(min=0)]


def _rows(path: PathLike, heading: str) -> tuple[np.ndarray, np.ndarray]:
    """The rows' times in s, and whether the claw stands."""
    table = open_table(Path(path).expanduser(), (heading, cells.key(heading)))
    clock, column = (names.find_column(table.columns, x, path) for x in (names.TIME, [heading]))
    if clock is None or column is None or next(table.rows(), None) is None:
        raise ValueError(f"{path} needs rows of time and {heading}. Add them.")
    keys = list(map(cells.key, table.columns))
    for other, key in enumerate(keys):
        if key in _WHOSE and len(set(table.labels(other))) > 1:
            raise ValueError(f"{path} has rows of more than one {key}. Keep those of one.")
    name, (values, where) = table.columns[clock], table.read([clock])
    values = np.column_stack([values, table.flags(column, stance=1, swing=0)])
    time, flags, where = checks.without_repeats(values, name, where)
    stands = flags[:, 0] == 1
    phases = np.diff(time[np.r_[True, stands[1:-1] != stands[:-2], True]])
    doubt = np.median(phases) >= _LONG or bool((time == time.round()).all())
    time = checks.seconds_unless(doubt and not table.is_opensim, time, name, path)
    if (stands[1:] == stands[:-1]).mean() > 0.5 and len(lost := checks.lost_rows(time)):
        raise ValueError(f"{where(lost[0])}: rows are missing after this one. Put them back.")
    steps = np.diff(time)
    has_breaks = len(steps) > 1 and steps.max() > min(1.75 * np.median(steps), _FRAME)
    if stands.all() and (has_breaks or set(keys) & set(_ENDS)):
        raise ValueError(
            f"{path} lists only stance, and each row holds until the next. Add a row with 0 for "
            "each swing. If the leg never lifts, give only a first and a last time."
        )
    return time, stands
