"""MuJoCo's muscle model, for one muscle."""

from typing import Any

import mujoco
import numpy as np

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model import columns

_TINY = mujoco.mjMINVAL


class Muscle:
    """What depends only on the parameters is worked out here, once for all substeps."""

    def __init__(self, h: float, gain: Array, bias: Array, dynamics: Array, lengthrange: Array):
        peak, lmin, lmax = gain[columns.FORCE], gain[columns.LMIN], gain[columns.LMAX]
        vmax, fvmax = gain[columns.VMAX], gain[columns.FVMAX]
        self._slope, self._offset = _stretch(gain, lengthrange)
        self._per_short, self._per_long = 2 / (lmin - 1), 2 / (lmax - 1)
        self._per_speed = _per(vmax / self._slope)
        self._peak, self._fvmax = peak, fvmax
        self._extra, self._per_extra = fvmax - 1, _per(fvmax - 1)

        per_long = 2 / (bias[columns.LMAX] - 1)
        slope, offset = _stretch(bias, lengthrange)
        self._passive_slope, self._passive_offset = slope * per_long, offset * per_long
        self._passive_peak = bias[columns.FORCE] * bias[columns.FPMAX]

        self._rise = dynamics[columns.ACTIVATION_TIME] / h
        self._fall = dynamics[columns.DEACTIVATION_TIME] / h
        width = dynamics[columns.TAUSMOOTH]
        self._per_rise, self._per_fall = _per(self._rise), _per(self._fall)
        self._is_sharp, self._per_width = width < _TINY, _per(width)

    def tension(self, length: Any, velocity: Any, act: Any) -> Any:
        """peak · FL · FV · act + passive"""
        active = self._peak * act * self._by_length(length)[0] * self._by_speed(velocity)[0]
        return active + self._passive(length)[0]

    def slopes(self, length: Any, velocity: Any, act: Any) -> tuple[Any, Any]:
        """The tension's slopes by length and by velocity, where they stabilise, and else 0."""
        by_length, length_slope = self._by_length(length)
        by_speed, speed_slope = self._by_speed(velocity)
        stiffness = self._peak * act * length_slope * by_speed + self._passive(length)[1]
        damping = self._peak * act * by_length * speed_slope
        return np.maximum(stiffness, 0.0), np.maximum(damping, 0.0)

    def activated(self, act: Any, excitation: Any) -> Any:
        """After one Euler step of d(act)/dt = (excitation - act) / τ."""
        gap, s = excitation - act, 0.5 + 1.5 * np.clip(act, 0.0, 1.0)
        sharp = np.where(gap > 0, self._per_rise / s, self._per_fall * s)
        x = np.clip(gap * self._per_width + 0.5, 0.0, 1.0)
        rising = x**3 * (x * (6 * x - 15) + 10)
        smooth = _per(self._rise * s * rising + self._fall / s * (1 - rising))
        return act + gap * np.where(self._is_sharp, sharp, smooth)

    def _by_length(self, length: Any) -> tuple[Any, Any]:
        """FL and its slope."""
        stretch = length * self._slope + self._offset
        # 0 at the optimal length, and 2 at lmin and at lmax.
        x = np.minimum(np.maximum(stretch * self._per_short, stretch * self._per_long), 2.0)
        beyond = np.maximum(x - 1, 0.0)
        rate = np.where(stretch > 0, self._per_long * self._slope, self._per_short * self._slope)
        return 1 - 0.5 * x * x + beyond**2, (2 * beyond - x) * rate

    def _by_speed(self, velocity: Any) -> tuple[Any, Any]:
        """FV and its slope."""
        speed = velocity * self._per_speed
        short, long = np.maximum(speed + 1, 0.0), np.maximum(self._extra - speed, 0.0)
        slope = np.where(speed > 0, long * self._per_extra, short) * (2 * self._per_speed)
        return np.where(speed > 0, self._fvmax - long**2 * self._per_extra, short**2), slope

    def _passive(self, length: Any) -> tuple[Any, Any]:
        """The passive tension and its slope."""
        y = np.maximum(length * self._passive_slope + self._passive_offset, 0.0)
        bend = np.minimum(y, 1.0)  # it is quadratic up to 1, and linear from there
        peak = self._passive_peak
        return peak * (bend * (y - 0.5 * bend)), bend * (peak * self._passive_slope)


def _stretch(curve: Array, lengthrange: Array) -> tuple[Any, Any]:
    """The slope and offset that turn a path's length into the fibre length less 1."""
    shortest_path, longest_path = lengthrange
    shortest, longest = curve[columns.SHORTEST], curve[columns.LONGEST]
    slope = _per((longest_path - shortest_path) * _per(longest - shortest))
    return slope, shortest - 1 - slope * shortest_path


def _per(x: Any) -> Any:
    return 1 / np.maximum(x, _TINY)
