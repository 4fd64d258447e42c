"""Find the frames in which a tracker has lost a point and written something else.

A track is (rows, width), in mm on the model's scale or on the unit circle, with NaN where it is
missing. Each test has a floor, and a limit relative to how rough the track is nearby. The limits
lie above everything in SeqIKPy's and Spotlight's recordings, and in the shipped clips.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, median_filter

from flyleg_envs.motion.retarget.smoothing import smooth
from flyleg_envs.motion.retarget.timeline import column_medians
from flyleg_envs.motion.steps import runs

_SMALLEST = 0.03  # mm or rad. An error that is smaller passes as noise.
_STRETCH, _STRETCH_SPREADS = 0.35, 8.0  # of a segment's length, and of that length's usual spread
_JUMP, _JUMP_SPREADS = (0.25, 0.8), 12.0  # the least and the most that it takes
_SPIKE_SPREADS = 20.0
_END, _END_SPREADS = 8, 5.0  # the rows of an end, and its bend over the largest further in
_NEARBY = 31  # rows
_FEW = 4  # rows. So few between two jumps are never trusted.
_LONGEST = 0.2  # s. Of two longer stretches with a jump between, either may be the right one.
_ORDER = 4  # of the differences in which a spike stands out
_SAME = 2e-4  # mm or rad. A smaller step is a repeat that was rounded another way.
_NEAR_0 = 0.003  # rad. To take a 0 for an angle this small changes nothing.
_COARSEST, _GRAINS = 0.04, 4.0  # the largest grain in mm or rad, and the step that ends a freeze
_STAYS = 0.4  # about as many rad
_STEP = np.repeat([0.0, 1.0], _ORDER)[:, None]


def find_outliers(
    tracks: np.ndarray, time: np.ndarray, fps: float, rigid: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The outliers of `tracks` (rows, tracks, width), and the rows that a jump still comes after.

    Both are (rows, tracks). A `rigid` track is a vector whose length cannot change.
    """
    outliers, jumps = np.zeros((2, *tracks.shape[:2]), bool)
    seen = map(np.flatnonzero, np.isfinite(tracks).all(axis=2).T)
    usable = [(index, rows) for index, rows in enumerate(seen) if len(rows) > 2 * _ORDER]
    for index, rows in usable:
        track, ticks = tracks[rows, index], time[rows] * fps
        bad = _stretched(track) if rigid else np.zeros(len(rows), bool)
        jumps[rows[:-1], index] = steps = _jumps(track, ticks)
        outliers[rows, index] = bad | _displaced(steps, bad, ticks, max(_LONGEST * fps, _FEW))
    if rigid:  # these share their ends, and a fault may show in only one of them
        outliers |= outliers.any(axis=1, keepdims=True)
    for index, rows in usable:
        track, ticks, bad = tracks[rows, index], time[rows] * fps, outliers[rows, index]
        jumps[rows[:-1], index] &= ~bad[:-1] & ~bad[1:]
        for width in (*range(1, _FEW), 1):
            bad |= _spikes(track, ticks, bad, width)
        good = np.flatnonzero(~bad)
        for part in np.split(good, np.flatnonzero(np.diff(ticks[good]) > _END) + 1):
            for ends in (part, part[::-1]):
                bad[ends[: _loose_end(track[ends], ticks[ends])]] = True
        outliers[rows, index] = bad
    return outliers, jumps


def grain(tracks: np.ndarray) -> float:
    """The step of values that come from whole pixels or few digits, and so often repeat, or 0."""
    moves, sizes = np.diff(tracks, axis=0), [0.0]
    # Triangulation makes whole points repeat, and rounding makes single coordinates do so.
    for steps, fewest in (np.linalg.norm(moves, axis=2), _END), (np.abs(moves), _NEARBY):
        hops = steps[1:][(steps[:-1] < _SAME) & (steps[1:] >= _SAME)]
        if len(hops) > fewest:
            sizes.append(float(np.median(hops)))
    return min(max(sizes), _COARSEST)


def frozen(tracks: np.ndarray) -> np.ndarray:
    """Where (rows, tracks) a tracker has repeated its last value, most often to catch up later."""
    found = np.zeros(tracks.shape[:2], bool)
    all_steps = np.linalg.norm(np.diff(tracks, axis=0), axis=2)
    coarse = _GRAINS * grain(tracks)
    least = max(_SMALLEST, coarse)
    for index, steps in enumerate(all_steps.T):
        for start, end in runs(steps < _SAME):
            if start and np.isnan(steps[start - 1]):
                continue
            if end < len(steps):
                stuck = steps[end] > max(1.3 * steps[end + 1 : end + 2].sum(), least)
                if end - start == 1 and start:  # A point may really pause where it turns back.
                    before, after = np.diff(tracks[start - 1 : end + 2, index], axis=0)[::2]
                    stuck &= before @ after > max(_SMALLEST**2 / 2, coarse**2)
            else:  # it stops dead until the end, while other points go on
                was_moving = start > 0 and steps[start - 1] > max(_SMALLEST / 3, coarse)
                is_chance = coarse and end - start == 1
                stuck = was_moving and not is_chance and (all_steps[start:end] > least).any()
            found[start + 1 : end + 1, index] = stuck
    return found


def repeated(tracks: np.ndarray) -> np.ndarray:
    """The rows in which every track repeats itself, between two large steps in one direction."""
    found = np.zeros(len(tracks), bool)
    steps, least = np.diff(tracks, axis=0), max(_SMALLEST, _GRAINS * grain(tracks))
    for start, end in runs((np.linalg.norm(steps, axis=2) < _SAME).all(axis=1)):
        if start > 0 and end < len(steps) and end - start < _FEW:
            found[end] = np.sum(steps[start - 1] * steps[end], axis=1).max() > least**2
    return found


def zeroed(angles: np.ndarray) -> np.ndarray:
    """Where (rows, joints) an angle leaps to exactly 0 or from it, as a lost value's stand-in."""
    zero, found = angles == 0, np.zeros(angles.shape, bool)
    steps = np.nan_to_num(np.abs(np.diff(np.where(zero, np.nan, angles), axis=0)))
    for joint in np.flatnonzero(zero.mean(axis=0) < 0.5):
        for start, end in runs(zero[:, joint]):
            beside = np.abs(angles[max(start - 1, 0) : end + 1, joint])
            near = steps[max(start - _FEW, 0) : end + _FEW, joint]
            usual = np.median(near[near > 0]) if near.any() else 0
            # One row may be 0 in passing, but a moving angle does not rest there.
            found[start:end, joint] = np.nanmax(beside) > max(
                usual * (2 + (end - start == 1)), _NEAR_0
            )
    return found


def lasting(tips: np.ndarray, jumps: np.ndarray, fps: float) -> list[int]:
    """The rows before those jumps after which unit vectors (rows, width) stay somewhere else.

    A tarsus flicks so fast that many of its real moves look like jumps.
    """

    def stays(row: int) -> bool:
        reach = round(_LONGEST * fps) + 1
        sides = tips[max(row - reach, 0) : row + 1], tips[row + 1 : row + reach + 1]
        before, after = (column_medians(side, empty=np.nan) for side in sides)
        return bool(np.linalg.norm(after - before) > _STAYS)

    return list(filter(stays, np.flatnonzero(jumps).tolist()))


def _stretched(track: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(track, axis=1)
    error = np.abs(lengths - np.median(lengths))
    return error > max(_STRETCH * np.median(lengths), _STRETCH_SPREADS * np.median(error))


def _jumps(track: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """Which steps are unlike the steps around them."""
    frames = np.diff(ticks)[:, None]
    velocity = np.diff(track, axis=0) / frames
    usual = median_filter(velocity, (5, 1), mode="mirror")
    leaps = (velocity - usual) * frames
    sizes = np.linalg.norm(leaps, axis=1)
    roughness = _nearby(np.linalg.norm(np.gradient(velocity, axis=0), axis=1))
    # A swing that takes two or three frames is no jump, and more can happen unseen in a gap.
    onward = np.pad(np.sum(leaps[1:] * leaps[:-1], axis=1).clip(0), 1)
    alone = sizes - 3 * (onward[1:] + onward[:-1]) / np.maximum(sizes, _SMALLEST)
    found = alone > np.clip(_JUMP_SPREADS * roughness, *_JUMP) * np.maximum(frames[:, 0], 1) ** 2
    small = _stands_out(track, ticks, np.zeros(len(track), bool), _STEP)[1:]
    small &= sizes > 2 * _SMALLEST
    found |= small & (sizes > 4 * _SMALLEST)
    # A small jump counts only with its way back, which may be too small to count by itself.
    for step in np.flatnonzero(found | small):
        first = max(step - _NEARBY // 2, 0)
        left = np.linalg.norm(leaps[first : step + _NEARBY // 2] + leaps[step], axis=1)
        if left.min() < sizes[step] / 2:
            found[[step, first + left.argmin()]] = True
    return found


def _displaced(jumps: np.ndarray, bad: np.ndarray, ticks: np.ndarray, longest: float) -> np.ndarray:
    """The fewest rows to drop so that no jump is left, if they are few enough.

    Jumps and gaps cut the track into pieces, and one of the two pieces at each jump must go.
    """
    if not jumps.any():
        return bad
    starts = np.flatnonzero(np.concatenate(([True], jumps | (np.diff(ticks) > 1.5))))
    sizes = np.diff(starts, append=len(bad))
    after_jump = np.concatenate(([False], jumps[starts[1:] - 1]))
    before_jump = np.roll(after_jump, -1)
    doubted = np.add.reduceat(bad, starts, dtype=int)
    certain = (after_jump & before_jump & (sizes <= _FEW)) | (
        (after_jump | before_jump) & (2 * doubted > sizes)
    )
    prices = np.where(certain, 0, sizes - doubted)
    # The least price up to each piece if it is kept, and if it is dropped.
    costs = np.zeros((len(starts) + 1, 2))
    for piece, price in enumerate(prices):
        least = costs[piece].min()
        if_kept = costs[piece, 1] if after_jump[piece] else least
        costs[piece + 1] = if_kept, least + price
    dropped, forced = np.zeros(len(starts), bool), False
    for piece in reversed(range(len(starts))):
        dropped[piece] = forced or costs[piece + 1].argmin()
        forced = after_jump[piece] and not dropped[piece]
    # A piece that accounts for only one jump may as well be a quick move that is real.
    gone = certain | dropped
    for_two = after_jump & before_jump & ~np.roll(gone, 1) & ~np.roll(gone, -1)
    dropped &= sizes <= np.where(for_two, longest, 2)
    return np.repeat(certain | dropped, sizes)


def _spikes(track: np.ndarray, ticks: np.ndarray, bad: np.ndarray, width: int) -> np.ndarray:
    """Runs of `width` rows which, if they alone were moved, would leave the track far smoother."""
    starts = _stands_out(track, ticks, bad, np.eye(width + 2 * _ORDER)[:, _ORDER:-_ORDER])
    return np.convolve(starts, np.ones(width))[: len(track)] > 0


def _loose_end(track: np.ndarray, ticks: np.ndarray) -> int:
    """How many rows at the start do not lead into the rest. A spike there has only one side."""
    uneven = np.abs(np.abs(np.diff(ticks[:_NEARBY])) - 1) > 0.01
    head = np.where(np.append(False, uneven)[:, None], np.nan, track[:_NEARBY])
    count = 0
    for order in (2, _ORDER):  # the lower one is less troubled by noise, the higher by speed
        bends = np.linalg.norm(np.diff(head, order, axis=0), axis=1)
        for row, bend in enumerate(bends[:_END]):
            later = bends[row + 1 :][np.isfinite(bends[row + 1 :])]
            if len(later) >= _END and bend > max(_END_SPREADS * later.max(), 3 * _SMALLEST):
                count = max(count, row + 1)
    return count


def _stands_out(
    track: np.ndarray, ticks: np.ndarray, bad: np.ndarray, shapes: np.ndarray
) -> np.ndarray:
    """Where a sum of `shapes` (rows, n), which begin at row _ORDER, explains the track's bends."""
    if (~bad).sum() < _NEARBY // 2:
        return np.zeros(len(track), bool)
    # Gaps are bridged, and one that is too long to bridge well gets some rows to bend in.
    steps = np.diff(ticks, prepend=ticks[0] - 1).round().clip(1, _NEARBY)
    places = np.cumsum(steps).astype(int) - 1
    laid = np.full((places[-1] + 1, 1, track.shape[1]), np.nan)
    laid[places[~bad], 0] = track[~bad]
    bends = np.diff(smooth(laid, fps=1, cutoff=0)[:, 0], _ORDER, axis=0)
    patterns = np.diff(shapes, _ORDER, axis=0)
    windows = sliding_window_view(bends, len(patterns), axis=0)
    shifts = windows @ np.linalg.pinv(patterns).T
    explained = np.linalg.norm(shifts @ patterns.T, axis=(1, 2))
    left = np.linalg.norm(windows - shifts @ patterns.T, axis=(1, 2)) / np.sqrt(_ORDER)
    usual = _nearby(np.linalg.norm(bends, axis=1))[_ORDER // 2 :][: len(left)]
    found = (
        (explained > _SPIKE_SPREADS * np.maximum(left, usual))
        & (np.linalg.norm(shifts, axis=1).min(axis=1) > _SMALLEST)
        & (explained == maximum_filter1d(explained, 3))
    )
    return np.isin(places, np.flatnonzero(found) + _ORDER)


def _nearby(sizes: np.ndarray) -> np.ndarray:
    return median_filter(sizes, _NEARBY, mode="mirror")
