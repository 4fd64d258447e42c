"""The evaluation protocol, and policies that need nothing but NumPy."""
