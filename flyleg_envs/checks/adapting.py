"""Give any MJCF of hinges and muscles what the engines and the checks need."""

import math
from itertools import count
from pathlib import Path

import mujoco
import numpy as np

from flyleg_envs.files import PathLike, find, write_text
from flyleg_envs.model.limb import (
    CONTROL_DT,
    LANDMARK_PREFIX,
    ORIGIN_SITE,
    Landmarks,
    check_parts,
)
from flyleg_envs.motion.skeletons import PAPER_JOINTS
from flyleg_envs.tables.names import plain_name


def adapted(mjcf: PathLike, folder: PathLike, notes: list[str]) -> Path:
    """The MJCF itself if it needs no change, or else a copy in `folder`, with a note on each."""
    path = find(mjcf, "model", "models", ".xml")
    try:
        spec = mujoco.MjSpec.from_file(str(path))
        model = spec.compile()
        check_parts(model)
        changes = [
            *_name_parts(spec),
            *_remove_locked_joints(spec, model),
            *_add_landmark(spec, model),
            *_fit_timestep(spec),
        ]
        renamed = _fly_names(spec)
        if not changes and not renamed:
            return path
        for kind in "meshdir", "texturedir":
            setattr(spec, kind, str(path.absolute().parent / getattr(spec, kind)))
        spec.compile()
        text = spec.to_xml()
    except ValueError as error:
        raise ValueError(f"{path} cannot be used as a model: {error}") from None
    for old, new in renamed.items():  # in the text, so that whatever refers to them follows
        text = text.replace(f'"{old}"', f'"{new}"')
    notes += changes
    if renamed:
        notes.append("FlyMimic's joints and muscles have the names of the `published` leg here.")
    return write_text(Path(folder, path.name), text)


def _name_parts(spec: mujoco.MjSpec) -> list[str]:
    named = []
    for kind, parts in ("joint", spec.joints), ("muscle", spec.actuators):
        for index, part in enumerate(parts):
            if not part.name:
                part.name = f"{kind}_{index}"
                named.append(part.name)
    return [f"Parts with no name were numbered: {', '.join(named)}."] if named else []


def _remove_locked_joints(spec: mujoco.MjSpec, model: mujoco.MjModel) -> list[str]:
    """An equality that holds a joint at its reference angle makes it no joint."""
    locks = [
        x
        for x in spec.equalities
        if x.type == mujoco.mjtEq.mjEQ_JOINT and x.active and not x.name2 and not x.data[0]
    ]
    locked = [x.name1 for x in locks]
    free = [k for k, joint in enumerate(spec.joints) if joint.name not in locked]
    if not locks or not free:
        return []
    try:
        for own in spec.copy(), spec:  # a trial comes first
            held = [x for x in own.equalities if x.name1 in locked and not x.name2]
            for part in *own.keys, *held, *(x for x in own.joints if x.name in locked):
                own.delete(part)
            for qpos in model.key_qpos[:, free]:
                own.add_key(qpos=qpos)
            own.copy().compile()
    except ValueError:  # something else refers to one of them
        return []
    return [f"These joints are locked, so they were left out: {', '.join(locked)}."]


def _add_landmark(spec: mujoco.MjSpec, model: mujoco.MjModel) -> list[str]:
    """At the far end of the chain that has the last joint, measured from the first joint."""
    if Landmarks.of(model).names:
        return []
    last = spec.joints[-1].parent
    while last.bodies:
        last = last.bodies[-1]
    # The origin of a body with a joint may lie on its axis, which would give the limb no length.
    position = model.body_ipos[last.id] if last.joints else np.zeros(3)
    last.add_site(name=f"{LANDMARK_PREFIX}tip", pos=position)
    if spec.site(ORIGIN_SITE) is None:
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        spec.worldbody.add_site(name=ORIGIN_SITE, pos=data.xanchor[0])
    where = f"the {'centre of mass' if last.joints else 'origin'} of {last.name or 'its last body'}"
    return [f"It has no site named {LANDMARK_PREFIX}<name>, so its tip is taken as {where}."]


def _fit_timestep(spec: mujoco.MjSpec) -> list[str]:
    """The longest step, up to its own, that divides the control step when MuJoCo writes it."""
    own = spec.option.timestep
    steps = (CONTROL_DT / parts for parts in count(math.ceil(CONTROL_DT / own - 1e-9)))
    spec.option.timestep = step = next(x for x in steps if math.isclose(x, float(f"{x:.6g}")))
    if math.isclose(step, own):
        return []
    return [
        f"It ran with a timestep of {step:g} s, which divides the control step. Its stability at "
        f"its own {own:g} s was not tested."
    ]


def _fly_names(spec: mujoco.MjSpec) -> dict[str, str]:
    """The plain name of each joint and muscle that has another, if those make it a fly's leg."""
    if {plain_name(x.name) for x in spec.joints} != set(PAPER_JOINTS):
        return {}
    names = (x.name for x in (*spec.joints, *spec.actuators))
    return {name: plain_name(name) for name in names if plain_name(name) != name}
