"""MuJoCo's equations for a chain of hinges with muscles, on vector instructions.

docs/engines.md has the equations.
"""
