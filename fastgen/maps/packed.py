"""`Map` and `Batch`: bit-packed cells, with their layers, their marks and what made them."""

import hashlib
import io
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastgen.core.cells import as_cells
from fastgen.core.checks import bad_type, brief, fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, Cells, crop, pack, to_text, unpack
from fastgen.core.ragged import Ragged
from fastgen.core.seeds import Seed
from fastgen.maps import given
from fastgen.maps.doors import link_indices, listed, ways_shown_by
from fastgen.maps.marks import DOORS, LINKS, NO_MARKS, ROOMS, Kind, Marks, Rows, no_rows, on_floor
from fastgen.maps.named import Layers, Places
from fastgen.maps.patch import Patch, stacked
from fastgen.maps.provenance import Provenance

Value = TypeVar("Value")

_PICTURE_SIDE = 2048
_UNKNOWN = Provenance()


class _Packed:
    """What a Map and a Batch share. Both hold a patch whose corner is (0, 0), and a Map's patch has one map."""

    _patch: Patch
    _provenance: Provenance

    def _hold(self, patch: Patch, provenance: Provenance) -> None:
        patch.bits.setflags(write=False)
        self._patch = patch
        self._provenance = provenance

    def _own(self, each: Any) -> Any:
        """What a caller sees of something that has an item for each map."""
        raise NotImplementedError

    @property
    def bits(self) -> Bits:
        """Read-only uint64 words: cell x is bit `x % 64` of word `x // 64`."""
        return self._own(self._patch.bits)

    @property
    def walls(self) -> Cells:
        """Read-only bools, `[y, x]`, unpacked on first use."""
        return self._kept("walls", lambda: self._unpack(self.bits))

    @property
    def floor(self) -> Cells:
        """The opposite of `walls`."""
        return self._kept("floor", lambda: self._unpack(~self.bits))

    @property
    def layers(self) -> Mapping[str, Cells]:
        """Read-only bools by name, each shaped like `walls`. They are independent of the walls and of each other."""

        def unpacked(name: str) -> Cells:
            return self._kept(("layer", name), lambda: self._unpack(self._own(self._patch.planes[name])))

        return Layers(self._patch.layers, unpacked)

    @property
    def width(self) -> int:
        return self._patch.area.width

    @property
    def height(self) -> int:
        return self._patch.area.height

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of `walls`, without unpacking it: `(height, width)`, or for a Batch `(maps, height, width)`."""
        return *self.bits.shape[:-1], self.width

    @property
    def recipe(self) -> Any:
        """The recipe that made these cells, or None."""
        return self._provenance.recipe

    def _kept(self, key: object, make: Callable[[], Value]) -> Value:
        """What `make` gives, which is worked out only once."""
        kept = vars(self).setdefault("_worked_out", {})
        if key not in kept:
            kept[key] = make()
        return kept[key]

    def _unpack(self, bits: Bits) -> Cells:
        fits_in_memory(math.prod(self.shape), "unpacking these cells")
        cells = unpack(bits, self.width)
        cells.setflags(write=False)
        return cells

    def _rows(self, kind: Kind | str) -> Ragged:
        """One kind of mark for each map, as a caller reads it."""
        return self._kept(("marks", kind), lambda: self._find_rows(kind))

    def _find_rows(self, kind: Kind | str) -> Ragged:
        bits, area, marks, *_ = self._patch
        if isinstance(kind, str):
            return on_floor(marks.tidy(kind), bits, area)
        if kind in marks.kinds:
            return link_indices(self._rows(ROOMS), marks.tidy(kind)) if kind is LINKS else marks.tidy(kind)
        if kind is ROOMS:
            return no_rows(kind, len(bits))
        ways = self._kept("ways", lambda: ways_shown_by(bits, area.width, self._rows(ROOMS)))
        return ways.doors if kind is DOORS else ways.links

    def _named_places(self) -> Mapping[str, Any]:
        names = self._patch.marks.places
        return self._kept("places", lambda: Places({name: self._own(self._rows(name)) for name in names}))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.walls, dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Packed):
            return NotImplemented
        return self.width == other.width and np.array_equal(self.bits, other.bits)

    def __hash__(self) -> int:
        return hash((self.shape, self.bits.tobytes()))

    def __reduce__(self) -> tuple[Any, ...]:
        return from_patch, (self._patch, self._provenance, isinstance(self, Batch))


class Map(_Packed):
    """One grid of walls and floor, bit-packed. Two Maps are equal when their cells are.

    Args:
        grid: The walls. Of a Map, only the cells are taken.
        rooms: A list of `(x, y, width, height)`.
        places: A list of floor cells `(x, y)` for each name.
        layers: A mask for each name, shaped like `grid`.

    >>> level = Map([[1, 1, 1], [1, 0, 1]], places={"key": [(1, 1)]})
    >>> print(level)
    ###
    #.#
    >>> level.width, level.height
    (3, 2)
    """

    def __init__(
        self,
        grid: "Grid",
        *,
        rooms: ArrayLike | None = None,
        places: Mapping[str, Any] | None = None,
        layers: Mapping[str, Any] | None = None,
    ) -> None:
        if isinstance(grid, Map):
            patch = Patch(grid._patch.bits, grid._patch.area)
        else:
            cells = as_cells(grid)
            patch = Patch(pack(cells)[None], Area(0, 0, *cells.shape[::-1]))
        if rooms is not None or places is not None or layers is not None:
            patch = given.replaced(patch, rooms, places, layers)
        self._hold(patch, _UNKNOWN)

    def replace(
        self,
        *,
        walls: "Grid | None" = None,
        rooms: ArrayLike | None = None,
        places: Mapping[str, Any] | None = None,
        layers: Mapping[str, Any] | None = None,
    ) -> "Map":
        """A new Map that keeps all that is not named here, a designer's Tiled file too. It has no recipe.

        Args:
            walls: New cells, of the same size.
            rooms: A new list of `(x, y, width, height)`.
            places: Floor cells `(x, y)` by name. Other names stay, and None removes a name.
            layers: Masks by name, which merge in the same way.

        >>> Map([[0, 0]]).replace(places={"key": [(1, 0)]}).places["key"].tolist()
        [[1, 0]]
        """
        patch = patch_of(self, as_read=True)
        if walls is not None:
            patch = patch.with_walls(given.as_plane("walls", walls, patch.area))
        return from_patch(given.replaced(patch, rooms, places, layers), self._provenance.edited())

    def _own(self, each: Any) -> Any:
        return each[0]

    @property
    def seed(self) -> Seed | None:
        seeds = self._provenance.seeds
        return seeds[0] if seeds else None

    @property
    def origin(self) -> tuple[int, int] | None:
        """The `(x, y)` of this map's corner in its recipe's world: `(0, 0)` unless it is a window."""
        return self._provenance.origin or (self.recipe and (0, 0))

    @property
    def rooms(self) -> Rows:
        """`(n, 4)` rectangles `(x, y, width, height)`; empty for caves."""
        return self._rows(ROOMS)[0]

    @property
    def doors(self) -> Rows:
        """`(n, 4)` rectangles: each opening in a room's wall that leads to another room."""
        return self._rows(DOORS)[0]

    @property
    def links(self) -> Rows:
        """`(n, 2)` indices of rooms with a way between them through no other room."""
        return self._rows(LINKS)[0]

    @property
    def places(self) -> Mapping[str, Rows]:
        """`(n, 2)` floor cells `(x, y)` by name. To change them, use `replace`."""
        return self._named_places()

    def __str__(self) -> str:
        return to_text(self.bits, self.width)[:-1].decode()

    def __repr__(self) -> str:
        made = f" from {self._provenance.maker}, seed {brief(self.seed)}" if self.recipe else ""
        return f"<Map {self.width}x{self.height}{made}>"

    def _repr_png_(self) -> bytes:
        """A notebook's picture. A small map is enlarged, and a huge one shows its top left corner."""
        from PIL import Image

        shown = Area(0, 0, min(self.width, _PICTURE_SIDE), min(self.height, _PICTURE_SIDE))
        scale = min(max(512 // max(shown.width, shown.height), 1), 16)
        floor = ~unpack(crop(self.bits, shown), shown.width)
        png = io.BytesIO()
        Image.fromarray(floor.repeat(scale, 0).repeat(scale, 1)).save(png, "png")
        return png.getvalue()


class Batch(_Packed):
    """Several `grids` of one size. An index gives a Map; a slice, mask or list gives a Batch.

    A list of Maps keeps their marks and layers.

    >>> print(Batch([[[1, 0]], [[0, 1]]])[1])
    .#
    """

    def __init__(self, grids: ArrayLike | Sequence[Map]) -> None:
        if isinstance(grids, list | tuple) and grids and all(isinstance(grid, Map) for grid in grids):
            self._hold(_stacked("grids", grids), _UNKNOWN)
        else:
            cells = as_cells(grids, dimensions=3)
            self._hold(Patch(pack(cells), Area(0, 0, cells.shape[2], cells.shape[1])), _UNKNOWN)

    def _own(self, each: Any) -> Any:
        return each

    @property
    def seeds(self) -> Sequence[Seed] | None:
        return self._provenance.seeds

    @property
    def rooms(self) -> Ragged:
        """Each map's `(n, 4)` rooms."""
        return self._rows(ROOMS)

    @property
    def doors(self) -> Ragged:
        return self._rows(DOORS)

    @property
    def links(self) -> Ragged:
        return self._rows(LINKS)

    @property
    def places(self) -> Mapping[str, Ragged]:
        return self._named_places()

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Map]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Map: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> "Batch": ...
    def __getitem__(self, index: Any) -> "Map | Batch":
        if isinstance(index, int | np.integer):
            index = int(index)  # A small numpy type would overflow below.
            if not -len(self) <= index < len(self):
                raise IndexError(f"index {index} is outside a batch of {len(self)} maps")
            return self._take(slice(index, index + 1 or None), is_batch=False)
        return self._take(index if isinstance(index, slice) else _indices(index, len(self)), is_batch=True)

    @staticmethod
    def concatenate(batches: Iterable["Batch"]) -> "Batch":
        """All the maps of these `batches`, with their marks, layers and seeds, and the recipe if all share one.

        >>> cave = fastgen.Cave(9, 9)
        >>> Batch.concatenate([cave.batch([1, 2]), cave.batch(["a"])]).seeds
        (1, 2, 'a')
        """
        parts = list(batches)
        if not parts or not all(isinstance(part, Batch) for part in parts):
            raise bad_type("batches", parts, "should be one Batch or more")
        first, *others = (part._provenance for part in parts)
        shared = Provenance()
        if all((other.recipe, other.other_version) == (first.recipe, first.other_version) for other in others):
            is_partial = any(part._provenance.is_partial for part in parts)
            shared = Provenance(first.recipe, other_version=first.other_version, is_partial=is_partial)
        if all(other.document is first.document for other in others):
            shared = shared._replace(document=first.document)
        if all(part.seeds is not None for part in parts):
            shared = shared._replace(seeds=tuple(itertools.chain.from_iterable(part.seeds or () for part in parts)))
        return from_patch(_stacked("batches", parts), shared, is_batch=True)

    def _take(self, chosen: slice | Rows, is_batch: bool) -> "Map | Batch":
        if seeds := self.seeds:
            seeds = seeds[chosen] if isinstance(chosen, slice) else tuple(map(seeds.__getitem__, chosen.tolist()))
        return from_patch(self._patch.of(chosen), self._provenance._replace(seeds=seeds), is_batch)

    def __repr__(self) -> str:
        made = f" from {self._provenance.maker}" if self.recipe else ""
        return f"<Batch of {len(self)} maps, {self.width}x{self.height}{made}>"


Grid = Map | ArrayLike


def from_patch(patch: Patch, provenance: Provenance = _UNKNOWN, is_batch: bool = False) -> Any:
    """A Map or a Batch that takes over the patch's arrays, and counts its marks from the patch's corner.

    The arrays must be C-ordered, with spare bits 0.
    """
    maps = object.__new__(Batch if is_batch else Map)
    maps._hold(patch.moved_to(0, 0) if patch.area.x or patch.area.y else patch, provenance)
    return maps


def wrap(bits: Bits, width: int, provenance: Provenance = _UNKNOWN, marks: Marks = NO_MARKS) -> Any:
    """A Map from its packed rows, or a Batch if `bits` has three axes."""
    is_batch = bits.ndim == 3
    return from_patch(
        Patch(bits if is_batch else bits[None], Area(0, 0, width, bits.shape[-2]), marks), provenance, is_batch
    )


def patch_of(maps: _Packed, *, as_read: bool = False) -> Patch:
    """All that `maps` hold. With `as_read`, places that have been walled up are gone, so that none can come back."""
    patch = maps._patch
    if as_read and (names := patch.marks.places):
        return patch._replace(marks=patch.marks.updated(Marks({name: maps._rows(name) for name in names})))
    return patch


def provenance_of(maps: Map | Batch) -> Provenance:
    return maps._provenance


def as_map(grid: Grid) -> Map:
    return grid if isinstance(grid, Map) else Map(grid)


def as_maps(grids: Grid | Batch) -> Map | Batch:
    if isinstance(grids, (Map, Batch)):  # A union would be built anew on each call.
        return grids
    return Batch(grids) if isinstance(grids, np.ndarray) and grids.ndim == 3 else Map(grids)


def _stacked(parameter: str, parts: Sequence[_Packed]) -> Patch:
    if len(sizes := dict.fromkeys(f"{part.width}x{part.height}" for part in parts)) > 1:
        raise ValueError(f"{parameter} have the sizes {' and '.join(sizes)}: should have one")
    patches = [part._patch for part in parts]
    if any(DOORS in patch.marks.kinds or LINKS in patch.marks.kinds or patch.marks.unsorted for patch in patches):
        # Each part must still read as it did, whether its marks were listed, sorted or worked out.
        patches = [patch._replace(marks=marks_as_read(part)) for patch, part in zip(patches, parts, strict=True)]
    return stacked(patches, sum(len(patch.bits) for patch in patches), patches[0].area)


def marks_as_read(maps: _Packed) -> Marks:
    """Every mark just as a caller reads it, with the doors and links listed."""
    kinds = maps._patch.marks.kinds
    places = Marks({name: maps._rows(name) for name in kinds if isinstance(name, str)})
    if ROOMS not in kinds and DOORS not in kinds:
        return places
    return listed(maps._rows(ROOMS), maps._rows(DOORS), maps._rows(LINKS)).updated(places)


def contents_digest(maps: _Packed) -> str:
    """Text that two maps share only if they hold the same cells, layers and marks."""
    patch = maps._patch
    digest = hashlib.sha256(repr((maps.shape, list(patch.layers))).encode())
    for plane in (patch.bits, *patch.layers.values()):
        digest.update(plane.ravel().data)
    for kind in patch.marks.kinds:
        rows = maps._rows(kind)
        digest.update(ascii((kind, len(rows.values))).encode() + rows.starts.tobytes() + rows.values.tobytes())
    return digest.hexdigest()


def _indices(index: Any, count: int) -> Rows:
    chosen = np.asarray(index)
    if isinstance(index, tuple) or chosen.ndim != 1 or (chosen.dtype.kind not in "biu" and chosen.size):
        raise bad_type(
            "index", index, "should be an int, a slice, a list of ints or a bool mask; for cells, index .walls"
        )
    if chosen.dtype == np.bool_:
        if len(chosen) != count:
            raise IndexError(f"a mask of {len(chosen)} does not fit a batch of {count} maps")
        return np.flatnonzero(chosen)
    if len(outside := chosen[(chosen < -count) | (chosen >= count)]):
        raise IndexError(f"index {outside[0]} is outside a batch of {count} maps")
    return chosen.astype(np.int64)
