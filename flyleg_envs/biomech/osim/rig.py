"""An OpenSim model that is posed and read in arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from flyleg_envs.biomech.osim.bindings import adopt, explained, opensim, parts, plain_names, vector
from flyleg_envs.biomech.osim.builder import assemble
from flyleg_envs.biomech.osim.model_file import read_model
from flyleg_envs.biomech.osim.tree import Tree, body_below, free_joint, turning_order, weld
from flyleg_envs.files import PathLike
from flyleg_envs.model.anatomy import Anatomy, load_anatomy, suffix_of
from flyleg_envs.model.names import choose
from flyleg_envs.statics.optimization import reserve_unit
from flyleg_envs.tables.series import Series

# A shipped model's name, the path of an .osim or of an anatomy table, or a table in memory.
Source = PathLike | Anatomy


class Rig:
    """A model's free hinges, muscles and markers, under their plain names.

    Joints and markers run outwards from the ground, whatever their order in the file. Rotors follow
    their joints and are hidden, and so are muscles that give no force. After a change to
    `model`, call `initialise`. A free base is refused, unless `hold_base` welds it where it stands.
    """

    def __init__(self, source: Source, hold_base: bool = False) -> None:
        is_table = suffix_of(source) == ".toml"
        self.model = assemble(load_anatomy(source)) if is_table else read_model(source)
        self.inputs: list[object] = [source]  # what a result must not be saved over
        self.notes: list[str] = []
        self.undetermined: set[str] = set()  # the muscles of joints that were not recorded
        base = free_joint(self.model)
        if base and not hold_base:
            raise ValueError(
                f"This tool needs a limb on a fixed base, and the {base.getConcreteClassName()} "
                f"{base.getName()} leaves {body_below(base)} free. Weld it to the ground, or in an "
                "anatomy table leave out `free`."
            )
        self.free_body = weld(self.model, base) if base else None
        self.initialise()
        muscles = parts(self.model, "Muscle")
        own_names = [x.getName() for x in muscles]
        self.own_muscles = dict(zip(plain_names(muscles), own_names, strict=True))
        if disabled := [name for name in self.own_muscles if name not in self.muscles]:
            self.notes.append(f"Disabled in the model, and so left out: {', '.join(disabled)}.")

    def initialise(self) -> None:
        model = self.model
        with explained(f"OpenSim cannot use {model.getName()}"):
            self.state = state = model.initSystem()
        self.tree = tree = Tree(model)
        rotors = {rotor.getName() for rotor in tree.rotors.values()}
        own = [c for c in model.getCoordinateSet() if c.getName() not in rotors]
        own.sort(key=lambda c: turning_order(c.getJoint()).index(c.getName()))
        own.sort(key=lambda c: tree.lineage(c.getJoint().getChildFrame())[::-1])
        self.coordinates = [c for c in own if not c.get_locked()]
        if not self.coordinates:
            raise ValueError(f"No joint of {model.getName()} is free to move. Unlock or add one.")
        self.joints = plain_names(self.coordinates)
        self.locked = plain_names(c for c in own if c.get_locked())
        self.turning = {body_below(c.getJoint()) for c in self.coordinates}  # on a free hinge
        self.actuators = list(filter(pulls, parts(model, "Muscle")))
        self.muscles = plain_names(self.actuators)
        markers = sorted(parts(model, "Marker"), key=lambda x: x.getName())
        markers.sort(key=lambda x: tree.lineage(x.getParentFrame())[::-1])
        self.markers = dict(zip(plain_names(markers), markers, strict=True))
        for coordinate in self.coordinates:
            joint = coordinate.getJoint()
            turns = coordinate.getMotionType() == coordinate.Rotational
            if not turns or state.getNQ() != state.getNU():
                raise ValueError(
                    f"The {joint.getConcreteClassName()} {joint.getName()} is not made of hinges: "
                    f"{coordinate.getName()} does not simply turn. Lock it, or use hinges."
                )
        self.gravity = model.getGravity().to_numpy()
        self.default = np.array([c.getDefaultValue() for c in self.coordinates])
        self.ranges = np.array([(c.getRangeMin(), c.getRangeMax()) for c in self.coordinates])
        self.peak_force = np.array([m.getMaxIsometricForce() for m in self.actuators])
        controls = [(m.getMinControl(), m.getMaxControl()) for m in self.actuators]
        self.control_range = np.reshape(controls, (-1, 2)).clip(0.0, 1.0)
        # OpenSim's own coordinates are `held + gearing @ qpos`.
        self.gearing = np.zeros((state.getNU(), len(self.joints)))
        for index, joint in enumerate(self.joints):
            state.setU(vector(np.zeros(state.getNU())))
            for coordinate in self._geared(joint):
                coordinate.setSpeedValue(state, 1.0)
            self.gearing[:, index] = state.getU().to_numpy()
        self._held = state.getQ().to_numpy() * (1 - self.gearing.sum(axis=1))
        self.pose(self.default)

    def _geared(self, joint: str) -> list[Any]:
        """A joint's coordinate, and its rotor's if it has one."""
        own = self.coordinates[self.joints.index(joint)]
        return [own, self.tree.rotors[joint]] if joint in self.tree.rotors else [own]

    def keep_only_muscles(self) -> None:
        """Remove controllers, and every actuator but the muscles that pull.

        OpenSim's tools would drive the limb with them, and count that nowhere.
        """
        model, forces = self.model, self.model.updForceSet()
        listed = [force.getAbsolutePathString() for force in forces]
        pulling = {muscle.getAbsolutePathString() for muscle in self.actuators}
        controllers = [x for x in parts(model, "Controller") if x.isEnabled()]
        left_out, removed = [x.getName() for x in controllers], []
        for actuator in parts(model, "Actuator"):
            if (path := actuator.getAbsolutePathString()) not in listed:
                raise ValueError(
                    f"The {actuator.getConcreteClassName()} {actuator.getName()} is where "
                    "OpenSim's tools do not find it. Move it into the model's ForceSet."
                )
            if path not in pulling:
                removed.append(listed.index(path))
                if not opensim.Muscle.safeDownCast(actuator):
                    left_out.append(actuator.getName())
        if left_out:
            self.notes.append(f"Only muscles act here, so left out: {', '.join(left_out)}.")
        if removed or controllers:
            for controller in controllers:
                controller.setEnabled(False)
            model.updControllerSet().clearAndDestroy()
            model.updProbeSet().clearAndDestroy()  # which may name what is removed
            for index in sorted(removed, reverse=True):
                forces.remove(index)
            self.initialise()

    def lock(self, joints: Sequence[str], angles: Mapping[str, float] | None = None) -> None:
        """Lock joints, at their default angle unless `angles` has another."""
        for name in choose(joints, self.joints, "joint"):
            coordinate = self._geared(name)[0]
            angle = (angles or {}).get(name, coordinate.getDefaultValue())
            for geared in self._geared(name):
                geared.setDefaultClamped(False)
                geared.setDefaultValue(float(angle))
            coordinate.setDefaultLocked(True)
        self.initialise()

    def reserve_torque(self, share: float) -> float:
        """The reserve torque that costs as much as one fully active muscle."""
        self.pose(self.default)
        return float(reserve_unit(self.peak_force, self.moment_arms(), share))

    def add_reserves(self, torque: float, limit: float = np.inf) -> list[Any]:
        """Add an ideal motor to each free joint, which gives `torque` for a control of 1."""
        for coordinate in self.coordinates:  # the motion that was given says how it moves
            coordinate.setDefaultIsPrescribed(False)
        reserves = [self.add_motor(x, torque, limit) for x in self.coordinates]
        self.initialise()
        return reserves

    def add_motor(self, coordinate: Any, torque: float, limit: float = np.inf) -> Any:
        motor = opensim.CoordinateActuator(coordinate.getName())
        motor.setName(f"{coordinate.getName()}_reserve")
        motor.setOptimalForce(torque)
        motor.setMinControl(-limit)
        motor.setMaxControl(limit)
        return adopt(self.model.addForce, motor)

    def activation_states(self) -> list[str]:
        """The path of each muscle's activation among the model's states."""
        if instant := [x.getName() for x in self.actuators if x.get_ignore_activation_dynamics()]:
            raise ValueError(
                f"Muscle {instant[0]} needs activation dynamics. Set its "
                "ignore_activation_dynamics to false."
            )
        return [f"{muscle.getAbsolutePathString()}/activation" for muscle in self.actuators]

    def slowest_muscle(self) -> float:
        """The longest time constant of activation or deactivation, in s."""
        return max((x for muscle in self.actuators for x in time_constants(muscle)), default=0.0)

    def by_muscle(self, series: Series, fill: float) -> np.ndarray:
        """(frames, muscles), without the disabled ones, and `fill` for any that has no column."""
        values = series.spread(tuple(self.own_muscles), fill)
        return values[:, [name in self.muscles for name in self.own_muscles]]

    def pose(self, qpos: np.ndarray, qvel: np.ndarray | None = None) -> None:
        self.state.setQ(vector(self._held + self.gearing @ qpos))
        self.move(np.zeros(len(qpos)) if qvel is None else qvel)

    def move(self, qvel: np.ndarray) -> None:
        self.state.setU(vector(self.gearing @ qvel))
        self.model.realizeVelocity(self.state)

    def lengths(self) -> np.ndarray:
        """Each muscle's path length in this pose."""
        return np.array([muscle.getLength(self.state) for muscle in self.actuators])

    def speeds(self) -> np.ndarray:
        """Each muscle's lengthening speed."""
        return np.array([muscle.getLengtheningSpeed(self.state) for muscle in self.actuators])

    def moment_arms(self) -> np.ndarray:
        """(muscles, joints) in this pose: how fast each path shortens as one joint turns.

        This equals OpenSim's `computeMomentArm`, with one pass a joint instead of one a pair.
        """
        before = self.state.getU().to_numpy()
        arms = np.empty((len(self.muscles), len(self.joints)))
        for column, unit in enumerate(np.eye(len(self.joints))):
            self.move(unit)
            arms[:, column] = -self.speeds()
        self.state.setU(vector(before))
        self.model.realizeVelocity(self.state)
        return arms

    def forces(self, activation: float) -> np.ndarray:
        """Each muscle's tension in this state, with all at one activation."""
        for muscle in self.actuators:
            if not muscle.get_ignore_tendon_compliance() or muscle.get_ignore_activation_dynamics():
                raise ValueError(
                    f"Muscle {muscle.getName()} needs a rigid tendon and activation dynamics. Set "
                    "its ignore_tendon_compliance to true and ignore_activation_dynamics to false."
                )
            muscle.setActivation(self.state, activation)
        self.model.realizeVelocity(self.state)
        return np.array([muscle.getTendonForce(self.state) for muscle in self.actuators])

    def markers_in(self, poses: np.ndarray) -> np.ndarray:
        """(poses, markers, 3) in the ground frame. The model is left in the last pose."""
        points = []
        for qpos in poses:
            self.pose(qpos)
            points += [x.getLocationInGround(self.state).to_numpy() for x in self.markers.values()]
        return np.reshape(points, (len(poses), -1, 3))

    def random_poses(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """(count, joints), uniform over the joint ranges, or over one turn where there are none."""
        low, high = self.ranges.T
        wide = high - low > 2 * np.pi
        low, high = np.where(wide, [self.default - np.pi, self.default + np.pi], [low, high])
        return rng.uniform(low, high, (count, len(low)))


def pulls(muscle: Any) -> bool:
    return bool(muscle.get_appliesForce()) and muscle.getMaxIsometricForce() > 0


def linear_length(muscle: Any) -> Any:
    """The polynomial that gives a muscle's length, if it has constant moment arms."""
    path = opensim.FunctionBasedPath.safeDownCast(muscle.getPath())
    others = "moment_arm_functions", "lengthening_speed_function"
    if not path or any(path.getPropertyByName(x).size() for x in others):
        return None
    length = opensim.MultivariatePolynomialFunction.safeDownCast(path.upd_length_function())
    return length if length and length.getOrder() == 1 else None


def time_constants(muscle: Any) -> list[float]:
    """Of activation and of deactivation, in s, if its kind of muscle has them."""
    names = filter(muscle.hasProperty, ("activation_time_constant", "deactivation_time_constant"))
    return [opensim.PropertyHelper.getValueDouble(muscle.getPropertyByName(x)) for x in names]
