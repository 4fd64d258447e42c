format: 1
learner: stored_lift:learn
env:
  id: StoredLift-v0
  extra_obs: []
  arguments:
    model: foreleg
    armature: 0.0005
    damping: 0.0
    stiffness: 0.0
  inputs:
    model: foreleg
    id: 44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a
    task: 7e62d86c00524136b350df2fa508569ce8e755280824da83943ca9427bf7679f
    learner: 7e62d86c00524136b350df2fa508569ce8e755280824da83943ca9427bf7679f
seed: 0
steps: 100
threads: 1
