format: 1
learner: stored_lift:learn
env:
  id: StoredLift-v0
  extra_obs: []
  arguments:
    damping: 0.0
    stiffness: 0.0
seed: 0
steps: 100
threads: 1
