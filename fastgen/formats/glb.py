"""`.glb`: the walls' mesh as binary glTF. A cell is a metre wide.

The file is a JSON description and three arrays as they lie in memory. It is written here because trimesh, which widens
and hashes the arrays, takes several times as long.
"""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.shapes import mesh
from fastgen.formats.atomic import replacing
from fastgen.formats.outgoing import Outgoing

Vectors = NDArray[np.float32]

_NORMALS = np.array([[0, 1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]], np.float32)  # a top and four sides
_TRIANGLES_AT_ONCE = 2**14  # So few stay in the cache.
_MOST_BYTES = 2**32 - 2**12  # The format counts in 32 bits, and the rest is for its header.
# These are glTF's codes.
_FLOAT = 5126
_UNSIGNED_INT = 5125
_VERTEX_BUFFER = 34962
_INDEX_BUFFER = 34963

# The default material is a metal, which is black where there is nothing to reflect.
_STONE = {"name": "stone", "pbrMetallicRoughness": {"baseColorFactor": [0.35, 0.34, 0.4, 1], "metallicFactor": 0}}


def write(path: Path, stream: Outgoing, *, wall_height: float = 1.0) -> None:
    arrays = _with_normals(*mesh(stream.whole_map(), wall_height=wall_height))
    if (size := sum(array.nbytes for array in arrays)) > _MOST_BYTES:
        raise ValueError(f"{path}: this mesh takes {size / 2**30:.1f} GiB, and a .glb holds 4; save it in windows")
    scene = _scene_of(*arrays) if size else {"scenes": [{}]}  # glTF allows no empty mesh.
    text = json.dumps({"asset": {"version": "2.0", "generator": "fastgen"}, "scene": 0} | scene).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    if size:
        chunks += struct.pack("<I4s", size, b"BIN\0")
    with replacing(path) as file:
        file.write(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + size) + chunks)
        file.writelines(array.ravel().data for array in arrays)


def _scene_of(vertices: Vectors, normals: Vectors, triangles: NDArray[np.int32]) -> dict[str, Any]:
    """The description of one mesh, whose arrays follow each other in this order."""
    views = []
    size = 0
    for array, target in ((vertices, _VERTEX_BUFFER), (normals, _VERTEX_BUFFER), (triangles, _INDEX_BUFFER)):
        views.append({"buffer": 0, "byteOffset": size, "byteLength": array.nbytes, "target": target})
        size += array.nbytes
    vectors = {"componentType": _FLOAT, "type": "VEC3", "count": len(vertices)}
    bounds = {"min": [float(axis.min()) for axis in vertices.T], "max": [float(axis.max()) for axis in vertices.T]}
    primitive = {"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2, "material": 0}
    return {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "walls", "mesh": 0}],
        "meshes": [{"name": "walls", "primitives": [primitive]}],
        "materials": [_STONE],
        "accessors": [
            {"bufferView": 0, **vectors, **bounds},
            {"bufferView": 1, **vectors},
            {"bufferView": 2, "componentType": _UNSIGNED_INT, "type": "SCALAR", "count": triangles.size},
        ],
        "bufferViews": views,
        "buffers": [{"byteLength": size}],
    }


def _with_normals(vertices: Vectors, triangles: NDArray[np.int32]) -> tuple[Vectors, Vectors, NDArray[np.int32]]:
    """Return vertices, their normals, and triangles. A vertex has one normal, so it is copied for each way it faces."""
    ways = np.empty(len(triangles), np.uint8)
    for start in range(0, len(triangles), _TRIANGLES_AT_ONCE):
        some = slice(start, start + _TRIANGLES_AT_ONCE)
        ways[some] = _ways_faced(vertices.take(triangles[some].T, axis=0))
    positions = []
    corners = []
    total = 0
    for way in range(len(_NORMALS)):
        facing = triangles.compress(ways == way, axis=0)
        is_used = np.zeros(len(vertices), np.bool_)
        is_used[facing] = True
        used = np.flatnonzero(is_used)
        numbers = np.empty(len(vertices), np.int32)
        numbers[used] = np.arange(total, total + len(used))
        positions.append(vertices.take(used, axis=0))
        corners.append(numbers.take(facing))
        total += len(used)
    normals = _NORMALS.repeat([len(each) for each in positions], axis=0)
    return np.concatenate(positions), normals, np.concatenate(corners)


def _ways_faced(corners: Vectors) -> NDArray[np.intp]:
    """Each triangle's place in `_NORMALS`, from its first, second and third corners."""
    first, second, third = corners
    x, _, z = np.cross(second - first, third - first).T
    return np.select([x > 0, x < 0, z > 0, z < 0], [1, 2, 3, 4])
