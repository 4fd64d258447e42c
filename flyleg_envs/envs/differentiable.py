"""The vector environment in torch, with gradients that pass through its physics and its task."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import mujoco
import numpy as np

from flyleg_envs.engines import Engine, make_engine
from flyleg_envs.envs.vector import FlyLegVectorEnv
from flyleg_envs.extras import require
from flyleg_envs.task.episodes import Episodes, State, in_order
from flyleg_envs.values import one_of

require("train", "torch")

import torch  # noqa: E402

_STATE = ("qpos", "qvel", "act", "torque")
Tensors = dict[str, torch.Tensor]


class DifferentiableEnv(FlyLegVectorEnv):
    """A `FlyLegVectorEnv` of torch tensors that have gradients. `make_differentiable` makes one.

    Observations, rewards and the reward terms in `info` depend on all earlier actions, back to the
    last `detach`. Memory grows with each step until then. No gradient passes from one episode to
    the next, or through a step that diverged.
    """

    _chain: torch.Tensor | None = None  # joins each call to the one before, in torch's graph
    _parameters: Tensors = {}  # noqa: RUF012

    @property
    def has_goal(self) -> bool:
        """Whether the task adds anything to what the senses observe."""
        return self._episodes.outcome.has_goal

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        """As `FlyLegVectorEnv.reset`, with tensors. Without a `reset_mask` it also detaches."""
        for name, option in (options or {}).items():
            if torch.is_tensor(option) and option.requires_grad:
                raise NotImplementedError(
                    f"No gradient reaches the option {name}. Detach it, or use set_leg after reset."
                )
        if "reset_mask" not in (options or {}):
            self.detach()
        if self._parameters:  # which an optimiser may have taken out of their range
            self.vary(**self._parameters)
        return self._call(lambda: FlyLegVectorEnv.reset(self, seed=seed, options=options), {})

    def step(self, actions: Any) -> Any:
        """As `FlyLegVectorEnv.step`, with tensors. Gradients reach `actions` (num_envs, names)."""
        actions = _tensor(in_order(actions, self.action_names, _stacked))
        plain = self._unwrap(actions)
        return self._call(lambda: FlyLegVectorEnv.step(self, plain), {"action": actions})

    def detach(self) -> torch.Tensor:
        """Let no later gradient reach what has happened so far. Returns the observations."""
        self._chain = None
        return torch.as_tensor(self._episodes.device.copy(self._episodes.observation))

    def vary(self, **fields: torch.Tensor) -> None:
        """From now on, take these parameters of the model from tensors, which gradients reach.

        The keywords are those of `Engine.vary`, such as `jnt_stiffness`. Each tensor has that
        field's shape, with or without a first axis for the environments. If it is computed from
        other tensors, call this again after each `backward()`.
        """
        episodes = self._up_to_date()
        if drawn := fields.keys() & episodes.outcome.perturber.variables:
            raise ValueError(f"Randomize draws {drawn.pop()}. Leave it out of one of the two.")
        tensors = {field: _tensor(x) for field, x in fields.items()}
        if not fields.keys() <= self._parameters.keys():
            for field in fields:
                episodes.engine.parameter(field)  # refuses a field that cannot be varied
                episodes.engine.variable(field)
        episodes.engine.vary(**{field: self._unwrap(x) for field, x in tensors.items()})
        self._parameters = self._parameters | tensors

    def set_leg(self, **values: torch.Tensor) -> torch.Tensor:
        """Set the leg's state from tensors, which gradients reach, and return the observations.

        The keywords are `qpos` in rad, `qvel` in rad/s and `torque` in µN mm, each (joints,), and
        `act` (muscles,). Each may have a first axis for the environments.
        """
        episodes = self._up_to_date()
        tensors = {one_of("state", name, _STATE): _tensor(x) for name, x in values.items()}

        def look() -> tuple[Any]:
            self._write(tensors)
            episodes.engine.forward()
            episodes.engine.run([episodes.looking_again])
            return (episodes.device.copy(episodes.observation),)

        return self._call(look, tensors)[0]

    def set_state(self, state: State) -> None:
        """Go back to a state from `get_state`, and detach."""
        super().set_state(state)
        self.detach()

    def _begin(self, episodes: Episodes) -> None:
        super()._begin(episodes)
        self._chain = None

    def _make_engine(self, model: mujoco.MjModel) -> Engine:
        self._chain = None
        engine = make_engine(model, **self._choice, gradients=True)
        for field in self._parameters:
            engine.variable(field)
        return engine

    def _call(self, function: Callable[[], tuple[Any, ...]], inputs: Tensors) -> tuple[Any, ...]:
        """The function's results as tensors, of which the real ones have gradients."""
        episodes, inputs = self._up_to_date(), inputs | self._parameters
        self._write(self._parameters)  # which an optimiser may have changed in place
        with episodes.device.recording() as recording:
            results = [_as_tensors(x) for x in function()]
        outputs = [_Output(results, 0, episodes.observation)]
        if "action" in inputs:
            info, outcome = results[-1], episodes.outcome
            outputs.append(_Output(results, 1, outcome.reward))
            for own in filter(None, (info, info.get("final_info"))):
                outputs += [_Output(own, k, x, own[f"_{k}"]) for k, x in outcome.terms.items()]
            if "final_obs" in info:
                outputs.append(_Output(info, "final_obs", episodes.keeping_last[1]))
        arrays = [self._array(name) for name in inputs]
        link = _Link(episodes.device, recording, arrays, [(x.array, x.mask) for x in outputs])
        values = [output.holder[output.key] for output in outputs]
        beside = [x.to(values[0].device) for x in inputs.values()]  # torch brings gradients back
        self._chain, *joined = _Backward.apply(link, values, self._chain, *beside)
        for output, tensor in zip(outputs, joined, strict=True):
            output.holder[output.key] = tensor
        return tuple(results)

    def _final_info(self, ended: Any, observation: Any) -> dict[str, Any]:
        stage, kept = self._episodes.keeping_last  # so that its gradient has a way back
        self._episodes.engine.run([stage])
        last = {"final_obs": self._episodes.device.copy(kept)}
        return super()._final_info(ended, observation) | last

    def _array(self, name: str) -> Any:
        engine = self._episodes.engine
        if name == "action":
            return self._episodes.outcome.action
        return getattr(engine, name) if name in _STATE else engine.variable(name)

    def _write(self, tensors: Tensors) -> None:
        for name, tensor in tensors.items():
            array = self._array(name)
            if name in _STATE and tensor.shape not in (array.shape, array.shape[1:]):
                raise ValueError(
                    f"{name} has shape {tuple(tensor.shape)}. Give {tuple(array.shape)}."
                )
            array[:] = self._unwrap(tensor)

    def _unwrap(self, tensor: torch.Tensor) -> Any:
        return tensor.detach().cpu().numpy() if self._on_host else tensor.detach()

    def __getstate__(self) -> dict[str, Any]:
        parameters = {field: x.detach() for field, x in self._parameters.items()}
        return super().__getstate__() | {"_chain": None, "_parameters": parameters}


class _Output(NamedTuple):
    """A result that has a gradient. `holder[key]` is its tensor, which is a copy of `array`."""

    holder: Any
    key: int | str
    array: Any
    mask: torch.Tensor | None = None  # of the members for which it counts


@dataclass(frozen=True, eq=False)
class _Link:
    """What a call did, and the arrays that its tensors went into and came from."""

    device: Any
    recording: Any
    inputs: list[Any]
    outputs: list[tuple[Any, torch.Tensor | None]]  # each with its mask

    def twin(self, array: Any) -> torch.Tensor:
        return torch.as_tensor(self.device.gradient(array))


class _Backward(torch.autograd.Function):
    """The gradients by the hidden state wait in the device's twins for the call before."""

    @staticmethod
    def forward(ctx: Any, link: _Link, values: Any, chain: Any, *inputs: torch.Tensor) -> Any:
        ctx.link, ctx.shapes = link, [x.shape for x in inputs]
        ctx.set_materialize_grads(False)
        return torch.zeros((), device=values[0].device), *values

    @staticmethod
    def backward(ctx: Any, later: Any, *gradients: Any) -> Any:
        if torch.is_grad_enabled():
            raise NotImplementedError(
                "The environment has first derivatives by backward() only, so create_graph=True, "
                "jvp and hessian cannot pass through it. Use jacobian, or finite differences."
            )
        link = ctx.link
        if later is None:  # this is the latest call that the loss depends on
            link.device.clear_gradients()
        # 1, or NaN if the loss's gradient is not finite, which a GPU cannot stop to refuse.
        sound = link.twin(link.outputs[0][0]).new_ones(()) if later is None else later
        for (array, mask), gradient in zip(link.outputs, gradients, strict=True):
            if gradient is not None:
                sound = sound + 0 * gradient.sum()
                link.twin(array).add_(gradient if mask is None else gradient * mask)
        if link.device.name == "cpu" and sound.isnan():
            raise FloatingPointError(
                "The loss has a gradient that is NaN or infinite. "
                "Mask any gaps in a target before subtracting it."
            )
        link.device.backward(link.recording)
        found = []
        for array, shape in zip(link.inputs, ctx.shapes, strict=True):
            twin = link.twin(array)
            # What is not finite here is of a member that diverged, which has no gradient.
            found.append(sound * twin.nan_to_num(0.0, 0.0, 0.0).sum_to_size(shape))
            twin.zero_()
        return None, None, sound if ctx.needs_input_grad[2] else None, *found


def _tensor(values: Any) -> torch.Tensor:
    """Python's numbers keep their double precision, which torch alone would not give them."""
    return values if torch.is_tensor(values) else torch.tensor(np.asarray(values))


def _stacked(levels: list[Any], axis: int) -> torch.Tensor:
    return torch.stack([_tensor(x) for x in levels], axis)


def _as_tensors(x: Any) -> Any:
    if isinstance(x, dict):
        return {key: _as_tensors(values) for key, values in x.items()}
    return torch.from_numpy(x) if isinstance(x, np.ndarray) and x.dtype != object else x
