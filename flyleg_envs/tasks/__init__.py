"""The tasks that ship, one to a file. `benchmark` has what the benchmark's three share."""
