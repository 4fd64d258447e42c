"""The anatomy table as typed data, the MJCF writer, and the compiled limb."""
