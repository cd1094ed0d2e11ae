"""Sources and stages: what each must say, and what each is told."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastgen.core.checks import brief, whole
from fastgen.core.geometry import ENDLESS, Area
from fastgen.core.packing import Bits, Cells, allocate, pack
from fastgen.core.ragged import Ragged
from fastgen.core.seeds import Keys, Seed, keys_of
from fastgen.kernels.hashing import TURNS, hash_at, stage_key
from fastgen.maps.given import as_rectangles, as_rows, by_name, layer_name, place_name
from fastgen.maps.marks import NO_MARKS, ROOMS, Marks, Rows, touch
from fastgen.maps.patch import NO_PLANES, Patch, Plane
from fastgen.pipeline.declaration import Declaration
from fastgen.pipeline.engines import numba_only


class Context(NamedTuple):
    """What a stage is told for one call. The plan makes it.

    Args:
        seeds: One for each map of the patch.
        wanted: The area to give.
        world: The whole map, as the stage receives it.
        backend: As the caller named it.
        kind: The name of the stage's class.
        turn: How many of that kind came before it.
        out: Where the result will end up, if that is known.
        given: The patch that the stage receives. A source gets none.

    >>> context = Context([7], area := Area(0, 0, 4, 2), area, "auto", "Rubble", 0, None)
    >>> context.patch(context.random(area) < 0.1).bits.shape
    (1, 2, 1)
    """

    seeds: Sequence[Seed]
    wanted: Area
    world: Area
    backend: str
    kind: str
    turn: int
    out: Bits | None
    given: Patch | None = None

    @property
    def keys(self) -> Keys:
        """A random key for each map. A kernel mixes in its own constant, so that two stages never share numbers."""
        keys = keys_of(self.seeds)
        if not self.turn:
            return keys
        with np.errstate(over="ignore"):
            return hash_at(stage_key(keys, TURNS), self.turn).view(np.int64)

    def random(self, area: Area, salt: int = 0) -> NDArray[np.float64]:
        """A number from 0 up to 1 for each cell of `area`, `[map, y, x]`.

        It depends on the seed, the stage and the place, so windows agree. Another `salt` gives unrelated numbers.
        """
        constant = zlib.crc32(self.kind.encode()) + 2**32 * whole("salt", salt, 0, 2**31 - 1)
        with np.errstate(over="ignore"):
            keys = stage_key(self.keys, constant)[:, None, None]
            rows = hash_at(keys, np.arange(area.y, area.bottom)[:, None])
            return (hash_at(rows, np.arange(area.x, area.right)) >> 11) * 2.0**-53

    def naming(self, index: int) -> str:
        """The start of a message about one map of the patch. It names the stage and the seed."""
        stage = f"{self.kind} number {self.turn + 1}" if self.turn else self.kind
        return f"{stage}, seed {brief(self.seeds[index])}: "

    def blank(self) -> Bits:
        """Words for the wanted area, to be filled."""
        return allocate(len(self.seeds), self.wanted) if self.out is None else self.out

    def patch(
        self,
        walls: Cells | None = None,
        *,
        rooms: ArrayLike | None = None,
        places: Mapping[str, Any] | None = None,
        layers: Mapping[str, Cells] | None = None,
    ) -> Patch:
        """A stage's result, from plain arrays. A mask covers the wanted area: `[map, y, x]`, or `[y, x]` for all alike.

        Args:
            walls: A mask. Without it, the cells stay as they are.
            rooms: More rooms for each map, as a list of `(x, y, width, height)` in the world's coordinates.
            places: More places by name: a mask, or a list of `(x, y)` in the world's coordinates.
            layers: More cells for each layer by name, as masks.
        """
        if walls is not None:
            bits = self.blank()
            bits[:] = pack(self._mask(walls, ""))
        elif self.given:
            bits = self.given.cropped(self.given.bits, self.wanted)
        else:
            raise TypeError(f"{self.kind} gave no walls: a generator should give them")
        if rooms is None and places is None and layers is None:
            return Patch(bits, self.wanted)
        return Patch(bits, self.wanted, self._marks(rooms, places), self._planes(layers))

    def _marks(self, rooms: ArrayLike | None, places: object) -> Marks:
        marks = self.given.marks if self.given else NO_MARKS
        if rooms is not None:
            marks = marks.with_rows(ROOMS, self._for_each_map(as_rectangles(rooms)))
        for name, cells in by_name("places", places).items():
            if isinstance(cells, np.ndarray) and cells.dtype == np.bool_:
                owners, y, x = self._mask(cells, f" for the places {name!r}").nonzero()
                rows = np.column_stack([x + self.wanted.x, y + self.wanted.y])
                listed = Ragged(rows, owners.searchsorted(np.arange(len(self.seeds) + 1)))
            else:
                listed = self._for_each_map(as_rows(f"places[{name!r}]", cells, "(x, y)"))
            marks = marks.with_rows(place_name(name), listed)
        return marks

    def _planes(self, layers: object) -> dict[Plane | str, Bits]:
        earlier = self.given.planes if self.given else NO_PLANES
        planes: dict[Plane | str, Bits] = {}
        for name, mask in by_name("layers", layers).items():
            plane = pack(self._mask(mask, f" for the layer {name!r}"))
            if self.given and name in earlier:
                plane |= self.given.cropped(earlier[name], self.wanted)
            planes[layer_name(name)] = plane
        return planes

    def _mask(self, cells: Any, purpose: str) -> Cells:
        shape = len(self.seeds), self.wanted.height, self.wanted.width
        cells = np.asarray(cells)
        if cells.dtype != np.bool_ or cells.shape not in (shape, shape[1:]):
            found = f"{cells.dtype} of shape {cells.shape}{purpose}"
            raise ValueError(f"{self.kind} gave {found}: should be bools of shape {shape}")
        return np.broadcast_to(cells, shape)

    def _for_each_map(self, rows: Rows) -> Ragged:
        """Each piece keeps only its own, so a stage may list the whole map's every time."""
        rows = rows[touch(rows, self.wanted)]
        return Ragged.counted(np.tile(rows, (len(self.seeds), 1)), [len(rows)] * len(self.seeds))


class Memory(NamedTuple):
    """About the memory that a step needs beside the walls. The plan refuses a job that cannot fit before it begins."""

    layers: tuple[str, ...] = ()  # the names of those that it adds to
    mark_bytes: float = 0  # for each cell that it gives, to list its rooms and places
    working_bytes: int = 0  # for each cell of the world, while it works on all of them at once


class Step:
    """A source or a stage, as a plan sees it. It declares how it works, and the plan cuts up the job to suit.

    Its maps come from `apply`, given what `halo`, `enlargement` and `needs_whole` ask for. The rest is seldom needed.
    """

    enlargement: ClassVar[int] = 1  # Each side of the map grows by this factor.
    changes_cells: ClassVar[bool] = True  # If it only adds places or layers, a dungeon keeps its own doors and links.
    locks: ClassVar[bool] = False  # It is true of a step that locks cells against all later ones.
    why_whole: ClassVar[str] = "it works on the whole map at once"  # A request for a window is told this.
    grain: ClassVar[int] = 1  # It works best on pieces whose corners are multiples of this.

    @property
    def halo(self) -> int:
        """How far from a cell it looks, in the cells that it is given."""
        return 0

    @property
    def needs_whole(self) -> bool:
        """Whether it can only work on a whole map, so that it has no windows. `needs` may say so instead."""
        return self.needs(Area(0, 0, 1, 1), ENDLESS) == ENDLESS

    @property
    def memory_needed(self) -> Memory:
        return Memory()

    def needs(self, wanted: Area, world: Area) -> Area:
        """The area that decides `wanted`, for a step that can be more exact than its halo. It may leave the world."""
        return wanted.shrunk(self.enlargement).grown(self.halo)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        """A patch that covers `wanted`, from one that holds what it needs."""
        return patch

    def check(self, world: Area) -> None:
        """Refuse a world in which it cannot work."""

    def check_backend(self, backend: str) -> None:
        """Refuse a backend that cannot do its share of the work."""

    def world_after(self, world: Area) -> Area:
        """The world of the result."""
        if world == ENDLESS or self.enlargement == 1:
            return world
        return Area(0, 0, self.enlargement * world.width, self.enlargement * world.height)

    def added_to(self, earlier: Sequence["Step"], world: Area) -> Sequence["Step"]:
        """All the steps that run once it follows the `earlier` ones, which leave this `world`.

        Here a step can split itself up, merge with the one before it, or fit itself to the world.
        """
        return *earlier, self

    def most_cells(self, backend: str) -> int:
        """About the most for one call, so that memory is bounded and Ctrl-C is prompt."""
        return 2**22

    def cost(self) -> int:
        """Roughly the time that a cell takes, in passes of the default rule."""
        return 256


class Source(Step):
    """The first step, which makes cells from nothing."""

    has_windows: ClassVar[bool] = False  # It is true of a source that can make any area alone.

    @property
    def extent(self) -> Area:
        """The world that it fills."""
        raise NotImplementedError

    @property
    def needs_whole(self) -> bool:
        return not self.has_windows

    @property
    def corridor_layout(self) -> tuple[int, int]:
        """The width of its straight corridors and the pitch of its lattice of walls, each 0 if it has none.

        A stage that digs can then match them.
        """
        return 0, 0

    def make(self, wanted: Area, context: Context) -> Patch:
        """A patch that covers `wanted`. Without windows, that is always the whole world."""
        raise NotImplementedError

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        return self.make(wanted, context)

    def check_backend(self, backend: str) -> None:
        numba_only(backend, type(self).__name__)


class Stage(Declaration, Step):
    """A change to a map. A subclass declares its fields and `apply`, and its `halo` if it looks at other cells.

    >>> class Invert(Stage):
    ...     def apply(self, patch, wanted, context):
    ...         return context.patch(~patch.walls(wanted))
    >>> print(fastgen.Sketch("#..").then(Invert()).generate())
    .##
    """

    @property
    def version(self) -> int:
        """It goes up whenever the same fields and seeds give other maps."""
        return 1

    def fitted(self, **facts: Any) -> Self:
        """A copy that also knows these `facts` about its place in a plan. It is for `added_to`."""
        vars(twin := object.__new__(type(self))).update(vars(self), **facts)
        return twin
