"""Check a model of any kind. It is apart from `checks` because converting one needs `biomech`."""

from dataclasses import replace

from flyleg_envs.checks import Checked, check_model
from flyleg_envs.checks.battery import Clips
from flyleg_envs.files import PathLike, asset_names
from flyleg_envs.model.anatomy import Anatomy, load_anatomy, suffix_of


def check(
    model: Anatomy | PathLike,
    clips: Clips | None = None,
    *,
    table: Anatomy | PathLike | None = None,
    show_progress: bool = False,
) -> Checked:
    """Test a model's anatomy and physiology, as MuJoCo would run it, and return the findings.

    `model` is a shipped model's name, such as `"foreleg"`, or the path of an anatomy table
    (`.toml`), an MJCF (`.xml`) or an OpenSim model (`.osim`). Its units are mm, g and s. An
    `.osim`, or a table without `mujoco` blocks, is converted first, which needs the `biomech`
    extra.

    `clips` give the poses in which muscles that cross several hinges are tested. By default they
    are the shipped recordings for a fly's leg, and random poses for any other limb.

    `table` declares which way each muscle should turn its joints, by the muscle's name, and need
    hold nothing else. By default that is the model's own table if it declares any actions, or else
    the default leg's. `show_progress` shows progress on standard error.
    """
    name = model.name if isinstance(model, Anatomy) else str(model)
    suffix, shipped = suffix_of(model), asset_names("anatomy", ".toml")
    must_convert = suffix == ".osim"
    if suffix == ".toml" or name in shipped:
        model = load_anatomy(model)
        must_convert = not all(muscle.mujoco for muscle in model.muscles)
    elif suffix not in (".xml", ".osim"):
        raise ValueError(
            f"Unknown model {name!r}. Choose from {', '.join(shipped)}, or give the path of a "
            ".toml, .xml or .osim file."
        )
    notes: list[str] = []
    if must_convert:
        from flyleg_envs.biomech import convert

        conversion = convert(model)
        model, error = conversion.anatomy, conversion.report["isometric_force_error_percent"]
        notes = [f"It was converted to MuJoCo, with isometric forces {error:.1f}% of peak off."]
        notes += conversion.report["notes"]
    checked = check_model(model, clips, table=table, show_progress=show_progress)
    return replace(checked, model=name, notes=(*notes, *checked.notes))
