"""`.npy`: a bool array, with the recipe and seeds in `NAME.npy.json` beside it."""

import json
import zlib
from pathlib import Path

from numpy.lib import format as npy_format

from fastgen.formats.atomic import replacing
from fastgen.formats.metadata import describe
from fastgen.formats.stream import Stream
from fastgen.packing import unpack


def write(path: Path, stream: Stream) -> None:
    checksum = 0
    with replacing(path) as file:
        npy_format.write_array_header_1_0(file, {"descr": "|b1", "fortran_order": False, "shape": stream.shape})
        for rows in stream.rows():
            file.write(unpack(rows, stream.width).data)
            checksum = zlib.crc32(rows.data, checksum)
    if stream.provenance.recipe:
        # The checksum tells whether the record still belongs to the array beside it.
        record = describe(stream.provenance) | {"crc32": checksum}
        with replacing(_sidecar(path)) as file:
            file.write(json.dumps(record, indent=2).encode())


def _sidecar(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")
