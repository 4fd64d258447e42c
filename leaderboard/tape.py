"""iLQG's plan without its feedback: `python -m flyleg_envs.leaderboard.tape ID OUT.npz`"""

import argparse

import numpy as np

from flyleg_envs.control.optimal.planning import WholeClip
from flyleg_envs.control.optimal.solution import ITERATIONS, optimize
from flyleg_envs.scoring.inputs import made_on
from flyleg_envs.scoring.policies import Replay


def open_loop_tape(env_id: str, iterations: int = ITERATIONS) -> tuple[Replay, int, float]:
    """One series of actions for each clip, planned from its first frame with no noise.

    Returns them for the scored episodes, and the control steps and seconds that planning took.
    """
    solution = optimize(env_id, iterations=iterations, threads=1, show_progress=True)
    planner, rollout = solution.policy, solution.rollout
    assert isinstance(planner, WholeClip)
    levels = planner.plan.controls[rollout.trials].clip(0.0, 1.0)
    actions = rollout.setup.curve.actions(levels).astype(np.float32)
    tape = Replay(actions, model_access=True, **made_on(str(rollout.env_id), {}))
    return tape, solution.steps, solution.seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Plan a fixed tape of actions with iLQG.")
    parser.add_argument("id")
    parser.add_argument("out")
    options = parser.parse_args()
    tape, steps, seconds = open_loop_tape(options.id)
    tape.save(options.out)
    print(f"{options.out}: planned in {steps} steps and {seconds:.1f} s")
