"""Which of OpenSim's components have a counterpart in an anatomy table."""

from typing import Any

from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.osim.rig import Rig, linear_length, pulls
from flyleg_envs.biomech.osim.tree import coordinates_of, driven_axes, is_identity

_HINGED = ("WeldJoint", "PinJoint", "UniversalJoint", "GimbalJoint")
_RIGID_TENDON = ("Millard2012EquilibriumMuscle", "DeGrooteFregly2016Muscle")


def refuse_unconvertible(rig: Rig) -> None:
    """Raise a `ValueError` that names each component that has none, and what to do about it."""
    model, found = rig.model, []
    for part in list(model.getComponentsList()):
        kind, remedy = part.getConcreteClassName(), None
        if joint := opensim.Joint.safeDownCast(part):
            if not _simply_turns(joint):
                remedy = "each coordinate must turn one axis by its own value"
        elif muscle := opensim.Muscle.safeDownCast(part):
            remedy = _muscle_fault(muscle)
        elif force := opensim.Force.safeDownCast(part):
            if force.get_appliesForce() and kind != "SpringGeneralizedForce":
                remedy = "remove it, or set its appliesForce to false"
        elif opensim.AbstractPathPoint.safeDownCast(part) and kind != "PathPoint":
            remedy = "use a fixed PathPoint"
        elif kind == "PathWrap":
            remedy = f"replace it with path points of {part.getOwner().getOwner().getName()}"
        elif kind == "Coordinate" and opensim.Coordinate.safeDownCast(part).get_prescribed():
            remedy = "lock or free it, as its motion is prescribed"
        if remedy:
            found.append(f"the {kind} {part.getName()} ({remedy})")
    if found:
        more = f"; and {len(found) - 10} more" if len(found) > 10 else ""
        raise ValueError(f"{model.getName()} cannot be converted: {'; '.join(found[:10])}{more}.")
    if not rig.muscles:
        raise ValueError(f"{model.getName()} has no muscles. Add or enable one.")


def _muscle_fault(muscle: Any) -> str | None:
    if not pulls(muscle):
        return None  # it is left out
    if muscle.getConcreteClassName() not in _RIGID_TENDON:
        return "use a Millard or DeGrooteFregly muscle"
    if not (muscle.hasVisualPath() or linear_length(muscle)):
        return "use a GeometryPath, or a FunctionBasedPath with only a length polynomial of order 1"
    if not muscle.get_ignore_tendon_compliance():
        return "MuJoCo's tendons are rigid, so set its ignore_tendon_compliance to true"
    if muscle.getMaxControl() < 1:
        return "an anatomy table's muscles can be fully excited, so set its max_control to 1"
    return None


def _simply_turns(joint: Any) -> bool:
    """A `Rig` has already refused a coordinate that slides."""
    kind = joint.getConcreteClassName()
    free = [x.getName() for x in coordinates_of(joint) if not x.get_locked()]
    if kind != "CustomJoint":
        return kind in _HINGED or not free
    driven = [axis for name, axis in driven_axes(joint) if name in free]
    return len(driven) == len(free) and all(is_identity(x.getFunction()) for x in driven)
