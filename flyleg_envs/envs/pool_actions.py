"""Let an agent give one drive to each pool of motor neurons, which recruits them by size."""

from typing import Any

from flyleg_envs.envs.restaging import restaged


def with_pools(env: Any) -> Any:
    """A copy of an environment of motor neurons, with `actions="motor_pools"`.

    `env` is a single, vector or differentiable environment that has `actions="motor_neurons"`. An
    action of the copy has a drive for each pool, in the order of its `action_names`, and keeps its
    range. The drive recruits the pool's neurons by size, and a steady drive becomes the activation
    of the pool's muscles.
    """
    return restaged(env, _pools, 'actions="motor_pools"')


PoolActions = with_pools  # as a spec that release 0.2 saved names it


def _pools(env: Any) -> dict[str, Any]:
    if not (neurons := env.action_stage.neuron_names):
        raise ValueError('Pools are of motor neurons. Add actions="motor_neurons" to gym.make.')
    if env.action_names != neurons:
        raise ValueError("Pools or synergies have already changed the action. Drop with_pools.")
    return {"actions": "motor_pools"}
