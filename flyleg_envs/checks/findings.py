"""What a check finds, and the result of all of them."""

import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from flyleg_envs.checks.statics import Statics
from flyleg_envs.files import PathLike, write_csv
from flyleg_envs.model.limb import Limb

AZEVEDO = "Azevedo et al. 2020"  # eLife 56754
WANG = "Wang et al. 2025"  # eLife reviewed preprint 107390
ACTION = "acts as declared"

Basis = Literal["fitted to", "set from", "held out"]
Verdict = Literal["passes", "FAILS", "agrees", "differs", "untested", "undeclared"]


@dataclass(frozen=True)
class Finding:
    """One check's result: a value of the model's, and the least and the most that it should be.

    - `subject` is a muscle's name, a joint's name or `leg`, and `kind` says which of the three.
    - `check` says what was measured, such as `passive force`.
    - `value` is in `unit`, and is `None` if it could not be measured. `least` and `most` are its
      limits, of which one may be `None`.
    - `required` is false for a comparison, which cannot fail the model.
    - `source` is the paper that the limits come from, or `assumed`. `fly` is what it measured.
    - `basis` is how `foreleg` and its other fits came by this figure: `fitted to`, `set from` or
      `held out`. Only one that was held out can validate them. For any other model it is `None`.
    - `detail` says more, such as the angles at which the check is not met.
    """

    subject: str
    check: str
    value: float | None
    unit: str
    least: float | None = None
    most: float | None = None
    basis: Basis | None = "fitted to"
    source: str = "assumed"
    fly: str = ""
    required: bool = True
    detail: str = ""
    kind: Literal["muscle", "joint", "leg"] = "leg"

    def __post_init__(self) -> None:
        value = math.nan if self.value is None else float(self.value or 0)  # 0 in place of -0
        object.__setattr__(self, "value", value if math.isfinite(value) else None)

    @property
    def verdict(self) -> Verdict:
        """`passes` or `FAILS`, or for a comparison `agrees` or `differs`.

        A comparison that could not be made is `untested`, and the action of a muscle that declares
        none is `undeclared`.
        """
        if self.value is None and not self.required:
            return "undeclared" if self.check == ACTION else "untested"
        within = (
            self.value is not None
            and (self.least is None or self.value >= self.least)
            and (self.most is None or self.value <= self.most)
        )
        if self.required:
            return "passes" if within else "FAILS"
        return "agrees" if within else "differs"

    @property
    def limits(self) -> str:
        """The limits in words, such as `7 to 10` or `at most 20`."""
        if self.least is not None and self.most is not None:
            return f"{self.least:.3g} to {self.most:.3g}"
        return f"at least {self.least:.3g}" if self.most is None else f"at most {self.most:.3g}"


@dataclass(frozen=True, eq=False)
class Checked:
    """All that the checks found in one model.

    - `model` is its name or path, and `limb` is the model as it was tested.
    - `findings` has a `Finding` for each check of each muscle, each joint and the whole leg.
    - `notes` say what was assumed, changed or left untested.
    - `signs` is (muscles, joints). It has 1 where a muscle is declared to raise an angle, -1 where
      it is declared to lower it, and 0 elsewhere.
    - `sweeps` has, for each joint, the moment arms and forces along its range, from the default
      pose.
    """

    model: str
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    limb: Limb = field(repr=False)
    signs: np.ndarray = field(repr=False)
    sweeps: tuple[Statics, ...] = field(repr=False)

    @property
    def failures(self) -> tuple[Finding, ...]:
        """The required checks that the model fails."""
        return tuple(x for x in self.findings if x.verdict == "FAILS")

    def of_kind(self, kind: str) -> list[Finding]:
        """The findings whose subject is of one kind: `muscle`, `joint` or `leg`."""
        return [x for x in self.findings if x.kind == kind]

    @property
    def passed(self) -> bool:
        """Whether the model passes every required check."""
        return not self.failures

    def summary(self) -> dict[str, Any]:
        """The `model`, `passed`, `findings` and `notes` in plain types, as for JSON."""
        rows = [asdict(x) | {"verdict": x.verdict} for x in self.findings]
        for row in rows:
            if row["basis"] is None:
                del row["basis"]
        notes = list(self.notes)
        return {"model": self.model, "passed": self.passed, "findings": rows, "notes": notes}

    def save(self, path: PathLike) -> Path:
        """Write a CSV with a row for each finding."""
        return write_csv(path, self.summary()["findings"])
