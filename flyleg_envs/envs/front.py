"""What the single and the vector Gymnasium fronts have in common."""

import copy
import dataclasses
import inspect
from collections.abc import Mapping
from typing import Any, Self

import mujoco
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Box

from flyleg_envs.engines import Engine, make_engine
from flyleg_envs.engines.base import fingerprint
from flyleg_envs.envs.rendering import RENDER_FPS, Camera, Window
from flyleg_envs.envs.setup import load_setup, load_stage, parameters, plain
from flyleg_envs.motion.clip import Reference
from flyleg_envs.task.actions import Actions, Curve
from flyleg_envs.task.base import Task
from flyleg_envs.task.episodes import Episodes, State
from flyleg_envs.task.perturber import check_targets
from flyleg_envs.task.senses import BOUND
from flyleg_envs.task.setup import Setup
from flyleg_envs.task.stages import LAST_ACTION, PRIVILEGED
from flyleg_envs.values import one_of


class Front:
    """The attributes and methods that `FlyLegEnv` and `FlyLegVectorEnv` share."""

    metadata: dict[str, Any]
    arguments: Mapping[str, Any]  # those that chose its parts
    _taken: list[str]  # the names of the others
    _choice: dict[str, Any]  # the arguments of `make_engine`
    _episodes: Episodes
    _np_random: np.random.Generator | None
    _spec: EnvSpec | None = None
    _screen: Camera | Window | None = None
    _model_as_built: bytes | None = None  # from when `model` is first handed out

    def __init_subclass__(cls) -> None:
        """Show the arguments that are passed on, in `help` and `inspect.signature`."""
        own = inspect.signature(cls.__init__).parameters
        is_ours = cls.__module__.startswith("flyleg_envs")
        if is_ours and "__init__" in vars(cls) and "arguments" in own:
            *named, rest = own.values()
            cls._taken = [x.name for x in named[1:]]
            shown = [*named, *parameters().values(), rest]
            cls.__init__.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]

    @property
    def spec(self) -> EnvSpec | None:
        """Gymnasium's record of the id and arguments, as plain values so that `to_json` works."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec and dataclasses.replace(spec, kwargs=plain(spec.kwargs))

    @property
    def model(self) -> mujoco.MjModel:
        """MuJoCo's model. An edit counts from the next step or reset."""
        self._model_as_built = self._model_as_built or self._fingerprint()
        return self._episodes.engine.model

    @property
    def engine(self) -> str:
        """The engine in use: `mujoco` or `compiled`."""
        return self._episodes.engine.name

    @property
    def task(self) -> Task:
        """The `Task`, with the arguments that it was made with. It cannot be changed."""
        return self._episodes.setup.task

    @property
    def clip(self) -> Reference:
        """A tracking task's reference, with `time`, `qpos`, `qvel` and `landmarks` for each step.

        Where there are several clips, it is that of the present episode. In a vector environment,
        it is that of the first environment.
        """
        return self._episodes.clip

    @property
    def clips(self) -> tuple[Reference, ...]:
        """Every clip that an episode of a tracking task may draw."""
        return self.task.clips  # type: ignore[attr-defined]

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The joints, in the order of every array of angles."""
        return self._episodes.setup.limb.joints

    @property
    def muscle_names(self) -> tuple[str, ...]:
        """The muscles, in the order of every array of excitations, activations or tensions."""
        return self._episodes.setup.limb.muscles

    @property
    def action_names(self) -> tuple[str, ...]:
        """What each value of an action drives: a muscle, a motor neuron or a pool."""
        return self._episodes.setup.actions.names

    @property
    def action_stage(self) -> Actions:
        """The `Actions` that turn an action into the muscles' excitations."""
        return self._episodes.setup.actions

    @property
    def curve(self) -> Curve:
        """That of `action_curve`. Its `levels(actions)` and `actions(levels)` convert arrays."""
        return self._episodes.setup.curve

    @property
    def observation_parts(self) -> dict[str, slice]:
        """The slice of an observation that each named part takes, such as `"joint_angles"`."""
        return dict(self._episodes.parts)

    @property
    def observation_names(self) -> tuple[str, ...]:
        """A name for each observed value, such as `joint_angles[0]` or a sensory cell's own."""
        echoes = [f"{LAST_ACTION}[{name}]" for name in self.action_names]
        senses = self._episodes.setup.senses
        labels = senses.labels | ({LAST_ACTION: echoes} if senses.observes_action else {})
        return tuple(
            labels[part][index] if part in labels else f"{part}[{index}]"
            for part, at in self._episodes.parts.items()
            for index in range(at.stop - at.start)
        )

    @property
    def privileged_space(self) -> Box | None:
        """That of one environment's `info["privileged_observation"]`, with `privileged_info`."""
        shown = self._episodes.reported.get(PRIVILEGED)
        return None if shown is None else Box(-BOUND, BOUND, (shown.shape[1],), np.float32)

    @property
    def frame_skip(self) -> int:
        """The control steps of 2 ms that an action lasts."""
        return self._episodes.setup.frame_skip

    @property
    def reset_options(self) -> tuple[str, ...]:
        """The names of the task's options of `reset`."""
        return tuple(self._episodes.option_names)

    def get_state(self) -> State:
        """A copy of the physics, the episodes and the random state, for `set_state`."""
        return self._episodes.get_state()

    def set_state(self, state: State) -> None:
        """Go back to a state from `get_state`, of this environment or of one made the same way."""
        self._up_to_date().set_state(state)

    def with_stage(self, **changes: Any) -> Self:
        """A copy with other `actions` or `synergies`, and any edits of the model. Reset it next."""
        old, new = self._up_to_date(), object.__new__(type(self))
        vars(new).update(vars(self), _screen=None, _np_random=copy.deepcopy(self._np_random))
        setup, engine = copy.deepcopy((old.setup, old.engine))
        new.arguments = {**self.arguments, **changes}
        new.spec = self.spec and dataclasses.replace(self.spec, kwargs=self.spec.kwargs | changes)
        stage = load_stage(setup.limb, **new.arguments)
        check_targets(setup.perturbations, stage)
        new._begin(Episodes(dataclasses.replace(setup, actions=stage), engine, old.autoreset))
        new._episodes.outcome.streams[:] = old.outcome.streams
        return new

    def _load(
        self, arguments: Any, privileged_info: bool, render_mode: str | None, size: tuple[int, int]
    ) -> Setup:
        modes = self.metadata["render_modes"]
        self.render_mode = render_mode and one_of("render_mode", render_mode, modes)
        self.arguments, self._picture_size = arguments, size
        setup = load_setup(self._taken, **arguments)
        if setup.frame_skip > 1:  # so that a video plays at the same speed
            self.metadata = self.metadata | {"render_fps": RENDER_FPS / setup.frame_skip}
        return dataclasses.replace(setup, privileged_info=privileged_info)

    def _begin(self, episodes: Episodes) -> None:
        """Take episodes that have yet to start, and one member's spaces."""
        self._episodes, observed = episodes, episodes.observation.shape[1]
        self.observation_space: Any = Box(-BOUND, BOUND, (observed,), np.float32)
        self.action_space: Any = Box(self.curve.low, 1.0, (len(self.action_names),), np.float32)

    def _up_to_date(self) -> Episodes:
        """The episodes, rebuilt if the model has been edited since they were compiled."""
        if self._model_as_built and self._fingerprint() != self._model_as_built:
            self._episodes = self._episodes.on(self._make_engine(self._episodes.engine.model))
            self._model_as_built = self._fingerprint()
            self.close_extras()
        return self._episodes

    def _make_engine(self, model: mujoco.MjModel) -> Engine:
        return make_engine(model, **self._choice)

    def _fingerprint(self) -> bytes:
        return fingerprint(self._episodes.engine.model)

    def _draw(self, member: int) -> np.ndarray | None:
        episodes = self._up_to_date()
        engine, human = episodes.engine, self.render_mode == "human"
        if self._screen is None:
            size, fps = self._picture_size, self.metadata["render_fps"]
            self._screen = Window(engine.model, fps) if human else Camera(engine.model, *size)
        qpos, act = (engine.device.to_numpy(x[member]) for x in (engine.qpos, engine.act))
        return self._screen.draw(qpos, act, episodes.scene(member))

    def close_extras(self, **kwargs: Any) -> None:
        """Close the window, or free what pictures were drawn with. `close` calls this."""
        if self._screen is not None:
            self._screen.close()
            self._screen = None

    def __getstate__(self) -> dict[str, Any]:
        self._up_to_date()
        return self.__dict__ | {"_screen": None}
