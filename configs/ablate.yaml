# Any other key goes to each run, as for `flyleg train`, and `hydra...` keys go to the launcher.
clips: [walk, groom]
variants: [Armature, ArmatureDamping, ArmatureStiffness, ArmatureDampingStiffness]
seeds: 8
steps: 3_000_000
optimal: true  # also find what iLQG scores on each variant
out: runs/ablation
