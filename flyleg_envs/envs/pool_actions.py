"""Let an agent give one drive to each pool of motor neurons, which recruits them by size."""

from typing import Any

from gymnasium import Env
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv

from flyleg_envs.envs.mapped_actions import ActionMap, MappedActions, VectorMappedActions, attribute
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.recruitment import MotorPools, Recruitment


def with_pools(env: Any) -> Any:
    """Wrap an environment so that its action drives pools of motor neurons, and not each neuron.

    `env` is a single, vector or differentiable environment that has `actions="motor_neurons"`. An
    action then has a drive from 0 to 1 for each pool, in the order of the wrapper's
    `action_names`. The drive recruits the pool's neurons by size, and a steady drive becomes the
    activation of the pool's muscles.

    `actions="motor_pools"` does the same with no wrapper, and also works with dm_control.
    """
    if not isinstance(env, Env | VectorEnv):
        raise ValueError(
            f"with_pools wraps Gymnasium's environments, and this is a {type(env).__name__}. Make "
            'it with actions="motor_pools", and leave out the wrapper.'
        )
    return VectorMappedActions(env, _pools(env)) if isinstance(env, VectorEnv) else PoolActions(env)


class PoolActions(MappedActions, RecordConstructorArgs):
    def __init__(self, env: Env) -> None:
        RecordConstructorArgs.__init__(self)
        MappedActions.__init__(self, env, _pools(env))


def _pools(env: Any) -> ActionMap:
    stage = attribute(env, "action_stage")
    if isinstance(stage, MotorPools):
        raise ValueError('With actions="motor_pools" there is a drive a pool. Drop with_pools.')
    if not isinstance(stage, MotorNeurons):
        raise ValueError('Pools are of motor neurons. Add actions="motor_neurons" to gym.make.')
    if env.action_space.shape[-1] != len(stage.names):
        raise ValueError("A wrapper has already changed the action. Apply with_pools first, once.")
    return ActionMap("pool", tuple(stage.pools), Recruitment(stage))
