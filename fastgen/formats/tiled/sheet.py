"""The picture of the tiles, which lies beside a map and which its owner may have repainted."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from fastgen.formats.atomic import replacing
from fastgen.formats.tiled.drawing import COLUMNS, ROWS, tileset_png

SHEET = "fastgen-tiles.png"


class Sheet(NamedTuple):
    path: Path
    picture: bytes

    @staticmethod
    def chosen(origin: Path, folder: Path) -> "Sheet":
        """For a map that goes from the folder `origin` to `folder`. It lies beside it, unless another one does."""
        paths = [each / SHEET for each in dict.fromkeys([origin, folder])]
        found = [Sheet(path, path.read_bytes()) for path in paths if path.exists()]
        if found and found[0].picture != found[-1].picture:
            return found[0]
        return Sheet(folder / SHEET, found[0].picture if found else tileset_png())

    @property
    def tile_side(self) -> int:
        return _tile_side(self)

    def save_if_absent(self) -> None:
        if not self.path.exists():
            with replacing(self.path) as file:
                file.write(self.picture)


@lru_cache(1)
def _tile_side(sheet: Sheet) -> int:
    from PIL import Image

    try:
        width, height = Image.open(BytesIO(sheet.picture)).size
    except (OSError, Image.DecompressionBombError):
        raise ValueError(f"{sheet.path} cannot be read as a picture; mend it, or remove it for a new one") from None
    side = width // COLUMNS
    if (width, height) != (COLUMNS * side, ROWS * side):
        raise ValueError(f"{sheet.path} has {width}x{height} pixels, which are not {COLUMNS}x{ROWS} square tiles")
    return side
