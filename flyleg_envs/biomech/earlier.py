from flyleg_envs.files import keeping_earlier  # noqa: F401
