"""Silence each muscle in turn under a policy, and see what is lost."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flyleg_envs.envs.registry import DEFAULT_ID, plain_id
from flyleg_envs.files import PathLike, write_csv
from flyleg_envs.progress import progress
from flyleg_envs.scoring.policies import Policy
from flyleg_envs.scoring.protocol import policy_and_task, roll_out


def lesion(
    policy: Policy | PathLike,
    env_id: str = DEFAULT_ID,
    *,
    engine: str = "auto",
    show_progress: bool = False,
    **arguments: Any,
) -> dict[str, Any]:
    """The scored episodes, intact and then without each muscle's active force.

    Under `muscles`, each has its `score`, its `score_lost`, and `added_rmse_deg` for each joint.
    The policy is not trained again, but its feedback may make up for some of the loss.
    """
    agent, task = policy_and_task(policy, env_id, **arguments)
    intact, joints = roll_out(agent, task, engine=engine), task.limb.joints
    score, rmse, muscles = intact.score().score, intact.joint_rmse_deg(), {}
    with progress("Silencing", len(task.limb.muscles), show_progress) as update:
        for name in task.limb.muscles:
            strength = {**(arguments.get("strength") or {}), name: 0.0}
            weakened = policy_and_task(agent, env_id, **arguments | {"strength": strength})
            rollout = roll_out(*weakened, engine=engine)
            added, left = (rollout.joint_rmse_deg() - rmse).tolist(), rollout.score().score
            muscles[name] = {
                "score": left,
                "score_lost": score - left,
                "added_rmse_deg": dict(zip(joints, added, strict=True)),
            }
            update(len(muscles), name)
    by_joint = dict(zip(joints, rmse.tolist(), strict=True))
    return {"env": plain_id(env_id), "score": score, "rmse_deg": by_joint, "muscles": muscles}


def save_lesions(lesions: Mapping[str, Any], path: PathLike) -> Path:
    rows = [
        {"muscle": name, "score": x["score"], "score lost": x["score_lost"]}
        | {f"{joint} added RMSE (deg)": added for joint, added in x["added_rmse_deg"].items()}
        for name, x in lesions["muscles"].items()
    ]
    return write_csv(path, rows)
