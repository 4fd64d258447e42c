defaults:
  - _self_
  - algo: ppo  # before env, which may choose another
  - env: walk
  - logger: csv

format: 1
seed: 0  # with a budget of steps, it fixes the result on one machine
steps: ${algo.steps}  # the budget of control steps
minutes: null  # a budget of time; the run ends with whichever budget is spent first
threads: 1  # the networks are too small to gain from more, so train seeds side by side
precision: single  # of the physics that it learns on; scores are in double
device: cpu  # or cuda, for the gradient learner
checkpoints: 20  # scored checkpoints, evenly spread over the budget
save_minutes: 5.0  # the longest time for which a kill can lose work
report: true  # a figure and a video at the end
out: null  # the run folder; by default a new one under runs/
