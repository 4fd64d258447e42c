"""The scores that an ablation's curves are held against: no excitation's, and iLQG's."""

from pathlib import Path

import msgspec

from flyleg_envs.control import optimize
from flyleg_envs.envs.registry import OWN_IDS
from flyleg_envs.files import write_json
from flyleg_envs.files.provenance import digest
from flyleg_envs.perturbations import SlowActivation, Weakness
from flyleg_envs.progress import progress
from flyleg_envs.scoring.policies import Blind
from flyleg_envs.scoring.protocol import curve_seeds
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.training.config import Env
from flyleg_envs.training.sweeps.grid import Cell


def idle_score(env: Env) -> float:
    setup = env.scored_setup()
    idle = Blind("zero", len(setup.actions.names), setup.curve)
    return Player(setup, curve_seeds(setup), forgiving=True)(idle).score().score


def optimal_scores(cells: list[Cell], path: Path) -> tuple[dict[Cell, float], list[str]]:
    """iLQG's, and why any are left out. The file keeps those that have been found."""
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=dict[str, float])
    except (FileNotFoundError, msgspec.MsgspecError):
        stored = {}
    scores, reasons = {}, set()
    with progress("iLQG", len(cells)) as update:
        for done, cell in enumerate(cells):
            update(done, cell.name)
            env, labels = cell.config.env, cell.labels
            has_id = "condition" not in labels and env.id.endswith(f"-{labels['variant']}-v0")
            key = env.id if has_id else cell.name
            if env.arguments or env.id not in OWN_IDS:  # so that no other task's score is taken
                key += " " + digest(msgspec.json.encode(env))[:12]
            if key not in stored:
                try:
                    stored[key] = _optimal_score(env)
                except ValueError as error:
                    reasons.add(f"iLQG's score is left out where it does not apply: {error}")
                    continue
                write_json(path, stored)
            scores[cell] = stored[key]
    return scores, sorted(reasons)


def _optimal_score(env: Env) -> float:
    if not all(isinstance(x, Weakness | SlowActivation) for x in env.setup().perturbations):
        raise ValueError("It cannot plan for perturbations that vary with time or by chance.")
    return round(optimize(env.id, **env.arguments).result.score, 6)
