"""Find the files that ship with the package, and write files whole and never over the user's."""
# ruff: noqa: F401

from flyleg_envs.files.folders import (
    keeping_earlier,
    output_file,
    output_folder,
    remove_stale,
    writable_file,
    writable_files,
    writable_folder,
)
from flyleg_envs.files.formats import (
    FIGURE_FORMATS,
    check_figure_name,
    write_columns,
    write_csv,
    write_json,
    write_text,
)
from flyleg_envs.files.inputs import PathLike, asset, asset_names, cache_folder, find, keeping
from flyleg_envs.files.writing import atomic, together
