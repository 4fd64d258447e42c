"""Open a model, and write OpenSim's files whole. OpenSim itself reports a failure of neither."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from flyleg_envs.biomech.osim.bindings import explained, opensim
from flyleg_envs.files import PathLike, atomic, find, writable_file, write_text
from flyleg_envs.tables.series import Series


def read_model(source: Any) -> Any:
    path = find(source, "OpenSim model", "models", ".osim")
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"{path} is not valid XML ({error}). Give an .osim file.") from None
    if root.tag != "OpenSimDocument" or root.find("Model") is None:
        raise ValueError(f"{path} holds no OpenSim model. Give an .osim file.")
    # OpenSim skips a component that it does not know, and only logs that it did.
    for part in (*root.iterfind(".//objects/*"), *root.iterfind(".//components/*")):
        if opensim.OpenSimObject.getDefaultInstanceOfType(part.tag) is None:
            raise ValueError(
                f"{path}: OpenSim does not know the {part.tag} {part.get('name', '')}, which may "
                "come from a plugin. Remove or replace it."
            )
    with explained(f"OpenSim cannot read {path}"):
        return opensim.Model(str(path))


def writable_for_opensim(out: PathLike, suffix: str, *inputs: object) -> Path:
    if Path(out).suffix != suffix:
        raise ValueError(f"OpenSim would not open {out}. Give a name that ends in {suffix}.")
    return writable_file(out, *inputs)


def write_xml(component: Any, path: Path) -> Path:
    with atomic(path) as temporary:
        temporary.touch()
        component.printToXML(str(temporary))
        if not temporary.read_bytes().rstrip().endswith(b"</OpenSimDocument>"):
            raise OSError(f"OpenSim wrote only a part of {path}. Check that its disk has room.")
    return path


def write_sto(table: Series, path: Path) -> Path:
    unit = [f"unit={table.unit.replace('µ', 'u')}"] if table.unit else []
    header = ["inDegrees=no", *unit, "DataType=double", "version=3", "endheader"]
    rows = [("time", *table.columns), *np.column_stack([table.time, table.values]).tolist()]
    return write_text(path, "\n".join([*header, *("\t".join(map(str, x)) for x in rows), ""]))
