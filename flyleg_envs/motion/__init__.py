"""Clips of joint angles, and the files they come from."""
