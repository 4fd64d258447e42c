"""The vector environment as pure functions for JAX, which call back to the compiled engine."""

import threading
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.engines import make_engine
from flyleg_envs.envs.stateless import Arrays, Results, Stateless
from flyleg_envs.envs.vector import FlyLegVectorEnv
from flyleg_envs.extras import require
from flyleg_envs.task.episodes import Episodes, in_order
from flyleg_envs.values import one_of

require("jax")

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
from jax.experimental.buffer_callback import buffer_callback  # noqa: E402

_CHOICES = {"engine": ("compiled", "auto"), "device": ("cpu",), "autoreset_mode": ("SameStep",)}
_IN_TURN = {"vmap_method": "sequential"}


class JaxState(NamedTuple):
    """What `reset` and `step` return. Every array has the environments on its first axis.

    - `observation`, `reward`, `terminated`, `truncated` and `info` are the vector environment's,
      but `info` always has all its keys, and no masks.
    - `leg` has `qpos` in rad, `qvel` in rad/s and `act`. They may be replaced, and have gradients.
    - `memory` has the bytes of the episodes and their random streams, which need 64 bits.
    - `link` has zeros, whose gradients stand for those by the real numbers in `memory`.
    """

    observation: Any
    reward: Any
    terminated: Any
    truncated: Any
    info: Arrays
    leg: Arrays
    memory: Arrays
    link: Arrays


class JaxEnv:
    """`num_envs` environments with a pure `reset` and `step`. `make_jax` makes one.

    Its spaces, names, `observation_parts`, `curve` and `frame_skip` are the vector environment's.
    """

    def __init__(self, num_envs: int, **arguments: Any) -> None:
        for name, choices in _CHOICES.items():
            given = arguments.pop(name, choices[0])
            one_of(f"{name} for JAX", getattr(given, "value", given), choices)
        precision = "double" if jax.config.jax_enable_x64 else "single"
        if arguments.setdefault("precision", precision) == "double" and precision == "single":
            raise ValueError('Double precision needs jax.config.update("jax_enable_x64", True).')
        envs = FlyLegVectorEnv(num_envs, engine="compiled", autoreset_mode="SameStep", **arguments)
        self._remake = partial(JaxEnv, num_envs, **arguments)
        self.num_envs, self.curve, self.frame_skip = num_envs, envs.curve, envs.frame_skip
        self.observation_space, self.action_space = envs.observation_space, envs.action_space
        self.single_observation_space = envs.single_observation_space
        self.single_action_space = envs.single_action_space
        self.observation_names, self.action_names = envs.observation_names, envs.action_names
        self.observation_parts = envs.observation_parts
        self.privileged_space = envs.privileged_space
        self._host, self._choice = Stateless(envs._episodes), envs._choice
        self._like = jax.eval_shape(lambda x: x, self._host.own)  # in the types that JAX has
        self._carried = _layout((self._like.leg, self._like.memory))
        self._lock = threading.Lock()
        self._step = jax.custom_vjp(self._stepped)
        self._step.defvjp(lambda *inputs: (self._step(*inputs), inputs), self._gradients)

    def reset(self, key: Any, options: Mapping[str, Any] | None = None) -> JaxState:
        """Start every episode. `options` are the task's, as in the vector environment.

        `key` is one typed or raw PRNG key for all. A whole number in its place gives the episodes
        of `gym.make_vec` with that seed.
        """
        is_raw = jnp.issubdtype(jnp.result_type(key), jnp.integer)
        if np.ndim(key) > is_raw:
            raise ValueError("Give reset one key, from which every environment gets its own.")
        is_seed = is_raw and np.ndim(key) == 0
        seed = key if is_seed else jax.random.bits(key, (4,), jnp.uint32)
        options = options or {}
        traced = {name: jnp.asarray(x) for name, x in options.items() if _is_traced(x)}
        known = {name: jax.device_get(x) for name, x in options.items() if name not in traced}

        def start(results: Results, seed: np.ndarray, traced: Arrays) -> None:
            number = int(seed) if is_seed else int.from_bytes(seed.tobytes(), "little")
            self._host.start(results, number, known | traced)

        link = {name: jnp.zeros(x.shape) for name, x in self._host.reals.items()}
        return _state(self._call(start, self._like, seed, traced), link)

    def step(self, state: JaxState, action: Any) -> JaxState:
        """Advance all under `action` (num_envs, names), and return the next state.

        An episode that ends is followed by the next in the same step, so `observation` is then the
        first of that one. `info["final_obs"]` is always what the step itself arrived at.
        """
        carried = (state.leg, state.memory) if isinstance(state, JaxState) else None
        if _layout(jax.tree.map(jax.typeof, carried)) != self._carried:
            raise ValueError(
                "This state does not fit. Give one from reset or step of an environment with the "
                "same id, arguments and number of environments, under the same x64 setting."
            )
        action = jnp.asarray(in_order(action, self.action_names, jnp.stack), float)
        self._host.episodes.checked(np.zeros(action.shape), self.num_envs)
        return _state(*self._step(state.leg, state.memory, action, state.link))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._remake, ()

    def _stepped(self, leg: Arrays, memory: Arrays, action: Any, link: Arrays) -> Any:
        return self._call(self._host.step, self._like, action, carried=(leg, memory)), link

    def _gradients(self, inputs: tuple[Any, ...], by_results: Any) -> Any:
        leg, memory, action, link = inputs
        real = jax.tree.map(lambda x: None if x.dtype == jax.dtypes.float0 else x, by_results)
        like = jax.tree.map(jax.typeof, (leg, None, action, link))
        return self._call(self._recorder.gradients, like, *real, leg, memory, action)

    @cached_property
    def _recorder(self) -> Stateless:
        """Only a gradient pays for a tape, by taking its step again."""
        own = self._host.episodes
        engine = make_engine(own.engine.model, **self._choice, gradients=True)
        return Stateless(Episodes(own.setup, engine))

    def _call(self, function: Any, like: Any, *arguments: Any, carried: Any = ()) -> Any:
        """The arrays in the form of `like` that `function(arrays, *arguments)` fills, in NumPy.

        The first of them start as the arrays of `carried`, whose memory XLA may reuse.
        """
        leaves, count = jax.tree.leaves((carried, arguments)), len(jax.tree.leaves(carried))
        inputs, (shapes, outputs) = jax.tree.structure(arguments), jax.tree.flatten(like)

        def fill(_: object, results: list[Any], *given: Any) -> None:
            values = inputs.unflatten(map(np.asarray, given[count:]))
            with self._lock:  # only now, since reading an array may wait for another call
                function(outputs.unflatten(map(np.asarray, results)), *values)

        def filled(*given: Any) -> list[np.ndarray]:
            results = [np.array(x, order="C") for x in given[:count]]
            results += [np.empty(x.shape, x.dtype) for x in shapes[count:]]
            fill(None, results, *given)
            return results

        if not _is_traced(leaves):
            return outputs.unflatten(jax.device_put(filled(*leaves)))
        if jax.default_backend() != "cpu":
            return outputs.unflatten(jax.pure_callback(filled, shapes, *leaves, **_IN_TURN))
        same = {index: index for index in range(count)}
        in_place = buffer_callback(fill, shapes, input_output_aliases=same, **_IN_TURN)
        return outputs.unflatten(in_place(*leaves))


def _state(results: Results, link: Arrays) -> JaxState:
    info, final, outcome = dict(results.shown), dict(results.arrived), dict(results.outcome)
    reward, terminated, truncated = map(outcome.pop, ("reward", "terminated", "truncated"))
    observation = info.pop("observation")
    info |= outcome | {"final_obs": final.pop("observation"), "final_info": final}
    leg, memory = results.leg, results.memory
    return JaxState(observation, reward, terminated, truncated, info, leg, memory, link)


def _is_traced(tree: Any) -> bool:
    return any(isinstance(x, jax.core.Tracer) for x in jax.tree.leaves(tree))


def _layout(tree: Any) -> Any:
    return jax.tree.map(lambda x: (x.shape, x.dtype), tree)
