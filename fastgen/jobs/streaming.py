"""Making maps a part at a time, straight into a file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from fastgen.formats.stream import Stream
from fastgen.formats.table import PathLike, write
from fastgen.maps import Batch, Provenance
from fastgen.recipes import Recipe
from fastgen.seeds import Seed, as_seeds

_PART_CELLS = 2**26


def generate_to(
    path: PathLike,
    recipe: Recipe,
    *,
    seeds: Iterable[Seed],
    backend: str = "auto",
    threads: int | None = None,
    progress: bool = False,
) -> None:
    listed = as_seeds(seeds)
    count = max(_PART_CELLS // (recipe.width * recipe.height), 1)

    def parts() -> Iterator[Batch]:
        with tqdm(total=len(listed), unit="map", delay=1, disable=not progress) as bar:
            for start in range(0, len(listed), count):
                yield (part := recipe.batch(listed[start : start + count], backend=backend, threads=threads))
                bar.update(len(part))

    write(Path(path), Stream((len(listed), recipe.height, recipe.width), Provenance(recipe, listed), parts()))
