"""MuJoCo's equations for a tree of hinges with muscles, written for one member and traced.

docs/engines.md has the equations.
"""
