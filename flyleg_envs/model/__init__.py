"""The anatomy table as typed data, the MJCF writer, and the compiled limb."""

DEFAULT_MODEL = "foreleg"  # the leg of every command and function that is given none
