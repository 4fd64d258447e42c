# Any other key goes to each run, as for `flyleg train`, and `hydra...` keys go to the launcher.
# `learner=FILE.py:FUNCTION` and `curves=FILE.csv` are taken only from the command line.
clips: [walk, groom]  # unless `env` or `env.id` names another task
variants: null  # all four, unless there is a grid
armature: null  # a grid of values, or of factors on the model's own, as in [0,0.5x,1x]
damping: null  # the same
stiffness: null  # the same
conditions: null  # arguments of gym.make by name, as in {calm:{push:0},pushes:{}}
seeds: 8  # with under 5, no difference among four variants can be significant
steps: 3_000_000  # for each run
optimal: true  # also find what iLQG scores on each leg, where it applies
out: runs/ablation  # for the runs, curves.csv, table.md and the figures
