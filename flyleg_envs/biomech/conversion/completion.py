"""Give a converted anatomy what an OpenSim model does not hold, from a table that is like it."""

import numpy as np
from msgspec.structs import replace

from flyleg_envs.files import PathLike, asset_names
from flyleg_envs.model.anatomy import Anatomy, Muscle, Passive, load_anatomy
from flyleg_envs.model.frames import bone_shapes


def complete(anatomy: Anatomy, like: PathLike | Anatomy | None) -> tuple[Anatomy, list[str]]:
    """Add what an OpenSim model does not hold, and say what that changed."""
    notes = []
    if table := load_anatomy(like) if like else _likest_table(anatomy):
        names = [segment.name for segment in anatomy.segments]
        muscles = [None, *(muscle.name for muscle in anatomy.muscles)]
        shapes = tuple(x for x in table.shapes if x.segment in names and x.muscle in muscles)
        anatomy = replace(
            anatomy,
            shapes=shapes,
            muscles=_with_actions(anatomy, table),
            timestep=table.timestep,
            integrator=table.integrator,
            limit_time=table.limit_time,
            relaxed_imports=table.relaxed_imports,
        )
        if table.parents == anatomy.parents and table.segments[0].free == anatomy.segments[0].free:
            own = {segment.name: segment for segment in anatomy.segments}
            same = (
                replace(own[x.name], parent=x.parent, contacts=x.contacts) for x in table.segments
            )
            anatomy = replace(anatomy, segments=tuple(same), floor=table.floor)
        if _has_passive(table) and not _has_passive(anatomy):
            anatomy = _with_passive(anatomy, table)
            notes.append(
                f"The model has no passive joint properties, so those of the table {table.name} "
                "were added, except where armature, damping or stiffness was given."
            )
    if not anatomy.floor and (anatomy.segments[0].free or (table and table.floor)):
        notes.append("It has no floor or contacts. They come from a table with the same segments.")
    if not any(segment.landmark for segment in anatomy.segments):
        anatomy = _with_landmarks(anatomy, table)
    return replace(anatomy, shapes=anatomy.shapes or bone_shapes(anatomy)), notes


def _likest_table(anatomy: Anatomy) -> Anatomy | None:
    shipped = map(load_anatomy, asset_names("anatomy", ".toml"))
    joints = {joint.name for joint in anatomy.joints}
    fitting = [table for table in shipped if joints <= {joint.name for joint in table.joints}]
    forces = _peak_forces(anatomy)

    def likeness(table: Anatomy) -> tuple[int, float]:
        """By the muscles that it shares, and then by their strength."""
        ratios = [x / forces[name] for name, x in _peak_forces(table).items() if name in forces]
        return len(ratios), -np.abs(np.log(ratios)).sum()

    return max(fitting, key=likeness, default=None)


def _peak_forces(anatomy: Anatomy) -> dict[str, float]:
    return {x.name: block.force for x in anatomy.muscles if (block := x.opensim or x.mujoco)}


def _with_actions(anatomy: Anatomy, table: Anatomy) -> tuple[Muscle, ...]:
    """With the actions that the table declares, at the joints that are free."""
    joints = [joint.name for joint in anatomy.joints]
    actions = {x.name: tuple(a for a in x.action if a[1:] in joints) for x in table.muscles}
    return tuple(replace(x, action=actions.get(x.name, ())) for x in anatomy.muscles)


def _with_landmarks(anatomy: Anatomy, table: Anatomy | None) -> Anatomy:
    """The table's, or else the origins of the segments that the joints can move."""
    names = [segment.name for segment in anatomy.segments]
    listed = [s.name for s in table.segments if s.landmark and s.name in names] if table else []
    tracked = listed or [name for name, line in anatomy.lines.items() if line[2:]] or names[1:]
    segments = tuple(replace(s, landmark=s.name in tracked) for s in anatomy.segments)
    return replace(anatomy, segments=segments)


def _has_passive(anatomy: Anatomy) -> bool:
    return any(anatomy.passive_of(joint) != Passive() for joint in anatomy.joints)


def _with_passive(anatomy: Anatomy, table: Anatomy) -> Anatomy:
    rests = {joint.name: joint.rest for joint in table.joints}
    segments = tuple(
        replace(s, joints=tuple(replace(j, rest=rests.get(j.name, j.default)) for j in s.joints))
        for s in anatomy.segments
    )
    own = {joint.name: table.passive_of(joint) for joint in table.joints}
    return replace(anatomy, passive=table.passive, segments=segments).with_passive(own)
