"""`.glb`: the walls' mesh as binary glTF. A cell is a metre wide."""

from pathlib import Path
from typing import Any

from fastgen.analysis.shapes import mesh
from fastgen.core.extras import import_extra
from fastgen.formats.atomic import replacing
from fastgen.formats.outgoing import Outgoing

_MOST_BYTES = 2**32 - 2**12  # the format counts in 32 bits, and the rest is for its header
_STONE = {"name": "stone", "pbrMetallicRoughness": {"baseColorFactor": [0.35, 0.34, 0.4, 1], "metallicFactor": 0}}


def write(path: Path, stream: Outgoing, *, wall_height: float = 1.0) -> None:
    trimesh = import_extra("trimesh", "mesh")
    vertices, triangles = mesh(stream.whole_map(), wall_height=wall_height)
    if (size := vertices.nbytes + triangles.nbytes) > _MOST_BYTES:
        raise ValueError(f"{path}: this mesh takes {size / 2**30:.1f} GiB, and a .glb holds 4; save it in windows")
    scene = trimesh.Scene({"walls": trimesh.Trimesh(vertices, triangles, process=False)})
    with replacing(path) as file:
        # Without normals a reader shades each face flat, as shared vertices need.
        file.write(trimesh.exchange.gltf.export_glb(scene, include_normals=False, tree_postprocessor=_paint))


def _paint(tree: dict[str, Any]) -> None:
    """The default material is a metal, which is black where there is nothing to reflect."""
    for each in tree.get("meshes", ()):
        tree["materials"], each["primitives"][0]["material"] = [_STONE], 0
