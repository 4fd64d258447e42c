"""The centre line of a closed, elongated mesh: the centroids of slices across it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial import Polynomial

from flyleg_envs.extras import require
from flyleg_envs.files import PathLike

if TYPE_CHECKING:
    from trimesh import Trimesh

SUFFIXES = (".stl", ".ply", ".obj", ".off")
_SLICES, _ROUNDS, _DEGREE = 25, 5, 5
_MOST_BYTES = 2**30


@dataclass(frozen=True, eq=False)
class CentreLine:
    points: np.ndarray  # from end to end
    areas: np.ndarray  # of the slices, which are at the points between the ends

    @property
    def length(self) -> float:
        return float(distances_along(self.points)[-1])


def read_mesh(path: PathLike) -> "Trimesh":
    """One closed surface, with its faces turned outward."""
    require("biomech", "trimesh")
    import trimesh

    file = Path(path).expanduser()
    if file.suffix.lower() not in SUFFIXES or not file.is_file():
        raise ValueError(f"{path} is not a mesh. Give a file that ends in {', '.join(SUFFIXES)}.")
    if file.stat().st_size > _MOST_BYTES:
        raise ValueError(f"{path} is larger than 1 GiB. Decimate it.")
    try:
        with file.open("rb") as stream:  # a stream, so that it opens no other file that it names
            loaded = trimesh.load_mesh(stream, file.suffix[1:].lower(), skip_materials=True)
        mesh = trimesh.Trimesh(loaded.vertices, loaded.faces)  # joins what textures kept apart
    except Exception as error:  # a damaged file can raise nearly anything
        raise ValueError(f"{path} cannot be read as a mesh: {error}. Export it again.") from None
    if not len(mesh.faces):
        raise ValueError(f"{path} is empty: it has no faces. Export the muscle's surface again.")
    if not mesh.is_watertight:
        raise ValueError(f"{path} is open, so it has no inside. Close its holes, and cap its ends.")
    if mesh.body_count > 1:
        raise ValueError(f"{path} has {mesh.body_count} separate pieces. Keep or join them as one.")
    if not mesh.is_winding_consistent:
        raise ValueError(f"{path} has faces that point both ways. Recalculate its normals.")
    with np.errstate(divide="ignore", invalid="ignore"):
        if not abs(mesh.volume) > 1e-9 * mesh.scale**3:
            raise ValueError(f"{path} is empty: it has no volume. Export the muscle's surface.")
    if mesh.volume < 0:
        mesh.invert()
    return mesh


def centre_line(mesh: "Trimesh") -> CentreLine:
    """Slice along the long axis, and then again and again across the line that the slices gave."""
    moments, axes = np.linalg.eigh(mesh.moment_inertia)
    if moments[0] > 0.8 * moments[1]:
        raise ValueError("The mesh has no long axis. Split a fan-shaped muscle into bundles.")
    reach = (mesh.vertices - mesh.center_mass) @ axes[:, 0]
    places = np.interp(np.linspace(0.2, 0.8, _SLICES), (0, 1), (reach.min(), reach.max()))
    guesses = mesh.center_mass + np.outer(places, axes[:, 0])
    centroids, areas = _slices(mesh, guesses, np.tile(axes[:, 0], (_SLICES, 1)))
    for index in range(_ROUNDS):
        along = distances_along(centroids)
        curve = [Polynomial.fit(along, x, min(2 + index, _DEGREE)) for x in centroids.T]
        start, first_point = _exit(mesh, curve, along[0], -along[-1])
        end, last_point = _exit(mesh, curve, along[-1], along[-1])
        places = np.interp(np.linspace(0.04, 0.96, _SLICES), (0, 1), (start, end))
        tangents = np.column_stack([x.deriv()(places) for x in curve])
        centroids, areas = _slices(mesh, np.column_stack([x(places) for x in curve]), tangents)
    return CentreLine(np.vstack([first_point, centroids, last_point]), areas)


def distances_along(points: np.ndarray) -> np.ndarray:
    return np.append(0.0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())


def _slices(mesh: "Trimesh", points: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, ...]:
    found = [_slice(mesh, p, n / np.linalg.norm(n)) for p, n in zip(points, normals, strict=True)]
    cuts = [cut for cut in found if cut is not None]
    if len(cuts) < _SLICES // 2:
        raise ValueError("The mesh winds too much to follow. Split it into simpler parts.")
    return tuple(map(np.array, zip(*cuts, strict=True)))


def _slice(
    mesh: "Trimesh", point: np.ndarray, normal: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """The centroid and area of the outline nearest to `point`, as a sum of signed triangles."""
    section = mesh.section(normal, point)
    outlines = [section.vertices[x.points] - point for x in section.entities] if section else []
    if not outlines:
        return None
    corners = min(outlines, key=lambda outline: np.linalg.norm(outline, axis=1).min())
    following = np.roll(corners, -1, axis=0)
    areas = np.cross(corners, following) @ normal / 2
    area = areas.sum()
    if abs(area) < 1e-12 * mesh.scale**2:
        return None
    return point + areas @ (corners + following) / (3 * area), float(abs(area))


def _exit(
    mesh: "Trimesh", curve: list[Polynomial], last: float, span: float
) -> tuple[float, np.ndarray]:
    """Where the curve leaves the mesh, going on from `last` in the direction of `span`'s sign."""
    derivatives = np.array([[x.deriv(order)(last) for x in curve] for order in range(3)])

    def beyond(distance: float) -> np.ndarray:  # a parabola, as a high degree would swerve
        return np.array([1, distance, distance**2 / 2]) @ derivatives

    inside, step = 0.0, span / 8
    for _ in range(30):
        if _contains(mesh, beyond(inside + step)):
            inside += step
        elif abs(step := step / 2) < 2e-4 * abs(span):
            break
    return last + inside, beyond(inside)


def _contains(mesh: "Trimesh", point: np.ndarray) -> bool:
    """Seen from inside, the faces' solid angles add up to a whole sphere, and from outside to 0."""
    rays = mesh.vertices - point
    rays /= np.maximum(np.linalg.norm(rays, axis=1, keepdims=True), 1e-300)
    a, b, c = rays[mesh.faces.T]
    cosines = 1 + np.vecdot(a, b) + np.vecdot(b, c) + np.vecdot(c, a)
    return bool(2 * np.arctan2(np.vecdot(a, np.cross(b, c)), cosines).sum() > 2 * np.pi)
