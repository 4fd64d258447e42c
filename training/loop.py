"""The training loop: its budget, its checkpoints, and what it needs of an algorithm."""

import math
import time
import zipfile
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from flyleg_envs.files import atomic, write_csv
from flyleg_envs.progress import progress
from flyleg_envs.scoring.network import Network
from flyleg_envs.scoring.pd_policy import PdController
from flyleg_envs.scoring.protocol import curve_seeds
from flyleg_envs.scoring.rollout import VALIDATION_SEEDS, Player
from flyleg_envs.stopping import deferred_signals
from flyleg_envs.task.episodes import DIVERGED, DivergenceError
from flyleg_envs.training.config import RunConfig
from flyleg_envs.training.folder import Row, RunFolder

_FORMAT = 1  # of a saved state
_LATEST_EPISODES = 1000  # training stops if most of them diverged


class Learner(Protocol):
    @staticmethod
    def check(config: RunConfig) -> None:
        """Refuse settings that it cannot learn with."""

    @property
    def steps(self) -> int:
        """The control steps of all members, so far."""

    def learn(self, loop: "Loop") -> None:
        """From new episodes, until the loop stops it."""

    def export(self) -> Network | PdController:
        """Its deterministic policy."""

    def state(self, to_go_on: bool) -> dict[str, Any]:
        """Tensors and plain values. Unless it is `to_go_on`, past experience may be left out."""

    def restore(self, state: dict[str, Any]) -> None: ...


class Loop:
    """Supervises a learner from where its folder left off. `curve` has a row a checkpoint.

    Those rows also go to `log`, if that is a wandb run.
    """

    def __init__(self, learner: Learner, config: RunConfig, folder: RunFolder, log: Any) -> None:
        self._learner, self._config, self._folder, self._log = learner, config, folder, log
        test, validation = config.env.scored_setup("test"), config.env.scored_setup("validation")
        test_seeds = curve_seeds(test)
        first, count = VALIDATION_SEEDS[0], max(len(test_seeds), len(VALIDATION_SEEDS))
        self._test = Player(test, test_seeds, "auto", forgiving=True)
        self._validation = Player(validation, range(first, first + count), "auto", forgiving=True)
        notes = load_state(folder.state, learner) if folder.state.is_file() else {}
        self.curve: list[Row] = notes.get("curve", [])
        self._reward_sum, self._reward_count = notes.get("rewards", (0.0, 0))
        self.diverged_episodes: int = notes.get("diverged", 0)
        self._latest: deque[bool] = deque(maxlen=_LATEST_EPISODES)  # whether each diverged
        self._saved = time.monotonic()
        self._began = self._saved - notes.get("seconds", 0.0)

    def run(self) -> None:
        """Train to the end of the budget. A signal saves, and raises `KeyboardInterrupt`."""
        with progress("Training", 1.0) as self._show, deferred_signals() as self._signals:
            self._show(0.0, "starting, which may first compile")
            if not self.curve:
                self._checkpoint(0.0)
            if self.curve[-1]["done"] < 1:
                self._learner.learn(self)
            self._save()
        if self._keeps_diverging():
            raise DivergenceError(
                f"Training stopped and was saved, since {sum(self._latest)} of its last "
                f"{len(self._latest)} episodes diverged. {DIVERGED}"
            )
        if self.curve[-1]["done"] < 1:
            raise KeyboardInterrupt(f"To go on, run: flyleg train resume={self._folder.path}")

    def between_updates(self) -> float:
        """The share of the budget that is spent. Here the learner is whole, to score and save."""
        config = self._config
        done = self._learner.steps / config.steps
        if config.minutes is not None:
            done = max(done, (time.monotonic() - self._began) / (60 * config.minutes))
        done = min(done, 1.0)
        before = math.floor(self.curve[-1]["done"] * config.checkpoints)
        if math.floor(done * config.checkpoints) > before and self._reward_count:
            self._checkpoint(done)
        elif time.monotonic() - self._saved > 60 * config.save_minutes:
            self._save()
        if not self._signals:  # after which the terminal may have gone
            steps, score = self._learner.steps, self.curve[-1]["score"]
            self._show(done, f"{steps:,} steps, score {score:.3f}")
        return done

    def goes_on(self, rewards: np.ndarray, diverged: Sequence[bool]) -> bool:
        """Whether these steps count. `diverged` has a value for each episode that they ended."""
        if self._signals or self.curve[-1]["done"] >= 1 or self._keeps_diverging():
            return False
        self._reward_sum += float(rewards.sum())
        self._reward_count += rewards.size
        self._latest.extend(diverged)
        self.diverged_episodes += sum(diverged)
        return True

    def _keeps_diverging(self) -> bool:
        return self.diverged_episodes > 0 and 2 * sum(self._latest) > _LATEST_EPISODES

    def _checkpoint(self, done: float) -> None:
        policy, steps = self._learner.export(), self._learner.steps
        policy.save(self._folder.checkpoint(steps))
        row = {
            "steps": steps,
            "seconds": round(time.monotonic() - self._began, 2),
            "done": done,
            "train_reward": self._reward_sum / self._reward_count if self._reward_count else np.nan,
            "validation_score": self._validation.score(policy),
            "score": self._test.score(policy),
        }
        self.curve.append(row)
        self._reward_sum, self._reward_count = 0.0, 0
        self._save()
        if self._log:
            self._log.log(row, step=steps)

    def _save(self) -> None:
        self._saved = time.monotonic()
        notes = {
            "curve": self.curve,
            "seconds": self._saved - self._began,
            "rewards": (self._reward_sum, self._reward_count),
            "diverged": self.diverged_episodes,
        }
        state = self._learner.state(to_go_on=self.curve[-1]["done"] < 1)
        save_state(self._folder.state, state, notes)
        write_csv(self._folder.curve, self.curve)


def save_state(path: Path, state: dict[str, Any], notes: dict[str, Any]) -> None:
    """Save a learner's state with the run's `notes`."""
    with atomic(path) as temporary:
        torch.save({"format": _FORMAT, "notes": notes, **state}, temporary)


def load_state(path: Path, learner: Learner) -> dict[str, Any]:
    """Restore a learner that was built from the same settings, and return the `notes`."""
    try:
        with zipfile.ZipFile(path) as archive:  # PyTorch does not look at the checksums
            if archive.testzip():
                raise ValueError("a checksum is wrong")
        # Stable-Baselines3's own `load` unpickles, and so can run code. This cannot.
        state = torch.load(path, map_location="cpu", weights_only=True)
        if state["format"] != _FORMAT:
            raise ValueError(f"its format is {state['format']}, so it needs a later flyleg-envs")
        learner.restore(state)
        return state["notes"]
    except (MemoryError, PermissionError):
        raise
    except Exception as error:  # damage can surface as any kind of error
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise ValueError(
            f"{path} is damaged or is not from this run ({cause}). Restore it, or move it away to "
            "train from the start."
        ) from None
