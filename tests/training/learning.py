"""What the tests of several learners share."""

import signal

from flyleg_envs.training.loop import Loop
from flyleg_envs.training.run import learner_class


def build_learner(config):
    return learner_class(config)(config)


def signal_after_a_checkpoint(patch, number):
    """The first after training has begun."""
    checkpoint = Loop._checkpoint

    def signalling(self, done):
        checkpoint(self, done)
        if done:
            signal.raise_signal(number)

    patch.setattr(Loop, "_checkpoint", signalling)
