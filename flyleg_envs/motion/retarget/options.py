"""What a user can say about a recording that its file does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral

from numpy.typing import ArrayLike

from flyleg_envs.values import non_negative, one_of, positive


def frame_span(text: str) -> tuple[int, int]:
    try:
        start, end = map(int, text.replace("–", ":").replace("-", ":").split(":"))
    except ValueError:
        raise ValueError(f"{text!r} is not START:END, as in 460:660") from None
    return start, end


@dataclass(frozen=True)
class Options:
    """The arguments of `import_recording`."""

    fps: float | None = None
    leg: str = "left"
    frames: tuple[int, int] | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    axes: str | ArrayLike | None = None
    degrees: bool | None = None
    lowpass: float | None = None
    max_gap: float | None = None
    min_score: float = 0.0
    first_side: str | None = None

    def __post_init__(self) -> None:
        one_of("leg", self.leg, ("left", "right"))
        if self.first_side is not None:
            one_of("first_side", self.first_side, ("left", "right"))
        if self.fps is not None:
            positive("fps", self.fps)
        for name in ("max_gap", "min_score", "lowpass"):
            if getattr(self, name) is not None:
                non_negative(name, getattr(self, name))
        if self.frames is not None and not (
            isinstance(self.frames, tuple | list)
            and len(self.frames) == 2
            and all(isinstance(frame, Integral) for frame in self.frames)
        ):
            raise ValueError(f"frames is {self.frames!r}. Give (start, end), as in (460, 660).")
