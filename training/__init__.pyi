from .adapter import make_sb3_env

__all__ = ["make_sb3_env"]
