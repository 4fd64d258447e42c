import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs.biomech import convert
from flyleg_envs.model.anatomy import (
    Anatomy,
    Joint,
    Muscle,
    OpenSimMuscle,
    Passive,
    PathPoint,
    Segment,
)
from flyleg_envs.motion.clip import Clip


@pytest.fixture(scope="session")
def released(reference_data):
    return reference_data / "released" / "best_combined.osim"


@pytest.fixture(scope="session")
def converted():
    return convert("published")


@pytest.fixture(scope="session")
def pendulum():
    """One link that hangs from a hinge and swings about y, with a muscle on each side."""

    def muscle(name, x):
        path = (PathPoint("wall", (x, 0.0, 1.0)), PathPoint("link", (x, 0.0, 0.0)))
        hill = OpenSimMuscle(
            peak_force=200.0, optimal_fiber_length=0.8, tendon_slack_length=0.2, max_velocity=30.0
        )
        return Muscle(name, path, 0.002, 0.004, opensim=hill)

    swing = Joint("swing", (0.0, 1.0, 0.0), (-0.8, 0.8), limited=True, rest=0.1)
    return Anatomy(
        format=1,
        name="pendulum",
        credit="",
        gravity=(0.0, 0.0, -9810.0),
        timestep=1e-4,
        passive=Passive(armature=5e-4, damping=0.01, stiffness=0.5),
        segments=(
            Segment("wall", (0.0, 0.0, 3.0), 1.0, (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)),
            Segment(
                "link", (0.0, 0.0, 0.0), 1e-3, (0.0, 0.0, -1.0), (3e-4, 3e-4, 1e-5), joints=(swing,)
            ),
            Segment("tip", (0.0, 0.0, -2.0), 1e-12, (0.0, 0.0, 0.0), (1e-13,) * 3, landmark=True),
        ),
        muscles=(muscle("front", 0.2), muscle("back", -0.2)),
    )


@pytest.fixture(scope="session")
def brisk(pendulum):
    """The pendulum with quick muscles, which small swings do not stretch."""
    muscles = (
        replace(
            muscle,
            activation_time=2e-4,
            deactivation_time=4e-4,
            opensim=replace(muscle.opensim, optimal_fiber_length=0.9),
        )
        for muscle in pendulum.muscles
    )
    return replace(pendulum, muscles=tuple(muscles))


@pytest.fixture(scope="session")
def swing():
    """`0.3 sin(60 t + 0.5)` for 80 ms."""
    time = 0.002 * np.arange(41)
    return Clip(time, 0.3 * np.sin(60 * time + 0.5)[:, None], ("swing",))


@pytest.fixture(scope="session")
def limb(pendulum):
    """With a second hinge, and a third muscle."""
    (wall, link, tip), (front, back) = pendulum.segments, pendulum.muscles
    link = replace(link, joints=(*link.joints, Joint("sway", (1.0, 0.0, 0.0), (-0.8, 0.8))))
    path = tuple(replace(x, position=(0.1, 0.2, x.position[2])) for x in front.path)
    muscles = front, replace(front, name="side", path=path), back
    return replace(pendulum, segments=(wall, link, tip), muscles=muscles)


@pytest.fixture(scope="session")
def motion(swing):
    return Clip(swing.time[:6], swing.qpos[:6] * [1, -0.3], ("swing", "sway"))
