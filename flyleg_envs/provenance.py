from flyleg_envs.files.provenance import RECORD, digest, is_foreign, record, recorded  # noqa: F401
