"""What a run trains with: each learner, and the parts that only learners use."""
