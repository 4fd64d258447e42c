"""What a user can say about a recording that its file does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.values import NonNegative, Positive

Span = tuple[int, int]  # rows of a file, counted from 0, with the end left out
Side = Literal["left", "right"]
Order = Literal["yaw,pitch,roll", "roll,yaw,pitch"]


def frame_span(text: str) -> Span:
    try:
        start, end = map(int, text.replace("–", ":").replace("-", ":").split(":"))
    except ValueError:
        raise ValueError(f"{text!r} is not START:END, as in 460:660") from None
    return start, end


@dataclass(frozen=True)
class Options:
    """The arguments of `import_recording`."""

    fps: Positive | None = None
    leg: Side = "left"
    frames: Span | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    axes: str | ArrayLike | None = None
    degrees: bool | None = None
    lowpass: NonNegative | None = None
    max_gap: NonNegative | None = None
    min_score: NonNegative = 0.0
    first_side: Side | None = None
    order: Order | None = None

    def __post_init__(self) -> None:
        span = np.asarray((0, 0) if self.frames is None else self.frames)
        if span.shape != (2,) or span.dtype.kind not in "iu":
            raise ValueError(f"frames is {self.frames!r}. Give (start, end), as in (460, 660).")
