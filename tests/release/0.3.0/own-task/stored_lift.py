import numpy as np

import flyleg_envs


class Lift(flyleg_envs.Task):
    steps = 10

    def start(self, episode):
        return flyleg_envs.Start(self.limb.model.key("default").qpos)

    def reward(self, leg, episode):
        return {"calm": np.exp(-np.linalg.norm(leg.qvel) / 100)}


def learn(env_id, arguments, seed, steps, folder):
    for done in 0, steps // 10, steps:
        yield done, lambda observation: np.full(20, 0.1 * seed)


flyleg_envs.register("StoredLift-v0", Lift)
