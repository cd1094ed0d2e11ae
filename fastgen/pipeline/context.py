"""What a step is told for one call, and how it gives its result."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastgen.core.checks import Place, bad_value, brief, whole
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, Cells, allocate, pack
from fastgen.core.ragged import Ragged
from fastgen.core.seeds import Keys, Seed, keys_of
from fastgen.kernels.hashing import OVERLAY, TRIES, TURNS, hash_at, stage_key
from fastgen.maps.given import as_rectangles, as_rows, by_name, layer_name, place_name
from fastgen.maps.marks import NO_MARKS, ROOMS, Marks, Rows, touch
from fastgen.maps.patch import NO_PLANES, Patch, Plane, Planes
from fastgen.pipeline.redrawing import Failure

if TYPE_CHECKING:
    from fastgen.pipeline.chain import Chain


class Job(NamedTuple):
    """What all the steps of one run share."""

    seeds: Sequence[Seed]
    backend: str = "auto"
    threads: int = 1
    tries: Rows | None = None  # For maps that are being drawn again, this is how many tries each has had before.
    failures: list[Failure] | None = None  # `Context.fail` reports here. Without it, no map can be drawn again.
    kept: dict[Any, Any] | None = None  # A costly field that the steps read more than once keeps its work here.
    outer: "Context | None" = None  # If a step runs this recipe, this is that step's context.


class Carried(NamedTuple):
    """The marks and planes that the wanted area has before a step, at the scale of its result."""

    marks: Marks = NO_MARKS
    planes: Planes = NO_PLANES


class Subset(NamedTuple):
    """Some of the maps of a context."""

    context: "Context"
    maps: slice


class Context(NamedTuple):
    """What a stage is told for one call. The plan makes it.

    Args:
        job: What it shares with the other steps.
        wanted: The area to give.
        world: The whole map, as the stage receives it.
        kind: The name of the stage's class.
        turn: How many stages of that class came before it.
        out: Where the result will end up, if that is known.
        given: The patch that the stage receives. A source gets none.
        earlier: The steps before it.
        blamed: The part of the recipe that is at fault if a map fails.
        subset: Which maps these are, if this context was made by `of`.
        carried: The earlier marks and planes, to which the method `patch` adds.

    >>> context = Context(Job([7]), area := Area(0, 0, 4, 2), area, "Rubble")
    >>> context.patch(context.random(area) < 0.1).bits.shape
    (1, 2, 1)
    """

    job: Job
    wanted: Area
    world: Area
    kind: str
    turn: int = 0
    out: Bits | None = None
    given: Patch | None = None
    earlier: "Chain" = None  # type: ignore[assignment]  # Only a field that is sampled has none.
    blamed: Place = ()
    subset: Subset | None = None
    carried: Carried = Carried()

    @property
    def seeds(self) -> Sequence[Seed]:
        """One for each map of the patch."""
        return self.job.seeds

    @property
    def backend(self) -> str:
        return self.job.backend

    @property
    def shared_keys(self) -> Keys:
        """A random key for each map that is the same in every step. It follows from the seed and the try."""
        keys = keys_of(self.seeds)
        return keys if self.job.tries is None else _varied(keys, TRIES, self.job.tries)

    @property
    def keys(self) -> Keys:
        """A random key for each map. A kernel mixes in its own constant, so that two stages never share numbers."""
        return _varied(self.shared_keys, TURNS, self.turn) if self.turn else self.shared_keys

    def inner_seeds(self) -> list[int]:
        """Seeds for a recipe that this step runs. They differ from step to step, but not from try to try."""
        return _varied(keys_of(self.seeds), OVERLAY, self.turn).tolist()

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
        if outer := self.job.outer:  # These seeds were worked out from the user's, which that context has.
            return f"{outer.naming(index)}in its recipe, {stage}: "
        return f"{stage}, seed {brief(self.seeds[index])}: "

    def fail(self, failed: ArrayLike, reason: str | Callable[[int], str]) -> None:
        """Have some maps drawn again, with other random numbers. The step must still give a result for every map.

        In a recipe with windows no map can be drawn again, so there it raises.

        Args:
            failed: A bool for each map.
            reason: What is wrong and what would help, for when no try works. A function takes the map's index.
        """
        failed = np.asarray(failed)
        if failed.dtype != np.bool_ or failed.shape != (len(self.seeds),):
            raise bad_value("failed", failed, f"should be a bool for each of {len(self.seeds)} maps")
        if not failed.any():
            return

        def explain(index: int) -> str:
            return self.naming(index) + (reason if isinstance(reason, str) else reason(index))

        if self.job.failures is None:
            raise ValueError(explain(int(failed.argmax())))
        self.job.failures.append(Failure(self.blamed, failed, explain))

    def of(self, maps: slice) -> "Context":
        """The context of just these maps, for reading fields and masks."""
        tries = None if self.job.tries is None else self.job.tries[maps]
        job = self.job._replace(seeds=self.seeds[maps], tries=tries, failures=None)
        return self._replace(job=job, given=self.given and self.given.of(maps), out=None, subset=Subset(self, maps))

    def blank(self) -> Bits:
        """An array for the packed walls of the wanted area. The step must fill all of it."""
        return allocate(len(self.seeds), self.wanted) if self.out is None else self.out

    def patch(
        self,
        walls: Cells | None = None,
        *,
        rooms: ArrayLike | None = None,
        places: Mapping[str, Any] | None = None,
        layers: Mapping[str, Cells] | None = None,
        erased: Mapping[str, Cells] | None = None,
    ) -> Patch:
        """A stage's result, from plain arrays. A mask covers the wanted area: `[map, y, x]`, or `[y, x]` for all alike.

        Args:
            walls: A mask. Without it, the cells stay as they are.
            rooms: More rooms, as `(x, y, width, height)` in the world's coordinates. Give a list of them for each map,
                or one list for all alike.
            places: More places by name: a mask, or lists of `(x, y)` as for the rooms.
            layers: More cells for each layer by name, as masks.
            erased: Cells to take out of each layer by name, as masks. They go before `layers` are added.
        """
        if walls is not None:
            bits = self.blank()
            bits[:] = pack(self._mask(walls, ""))
        elif self.given:
            bits = self.given.cropped(self.given.bits, self.wanted)
        else:
            raise TypeError(f"{self.kind} gave no walls: a generator should give them")
        return Patch(bits, self.wanted, self._marks(rooms, places), self._planes(layers, erased))

    def _marks(self, rooms: ArrayLike | None, places: object) -> Marks:
        marks = self.carried.marks
        if rooms is not None:
            marks = marks.with_rows(ROOMS, self._listed("rooms", rooms, as_rectangles))
        for name, cells in by_name("places", places).items():
            if isinstance(cells, np.ndarray) and cells.dtype == np.bool_:
                owners, y, x = self._mask(cells, f" for the places {name!r}").nonzero()
                rows = np.column_stack([x + self.wanted.x, y + self.wanted.y])
                listed = Ragged(rows, owners.searchsorted(np.arange(len(self.seeds) + 1)))
            else:
                parameter = f"places[{name!r}]"
                listed = self._listed(parameter, cells, partial(as_rows, parameter, form="(x, y)"))
            marks = marks.with_rows(place_name(name), listed)
        return marks

    def _planes(self, layers: object, erased: object) -> dict[Plane | str, Bits]:
        earlier = self.carried.planes
        planes: dict[Plane | str, Bits] = {}
        for name, mask in by_name("erased", erased).items():
            kept = ~pack(self._mask(mask, f" to erase from the layer {name!r}"))
            if layer_name(name) in earlier:
                planes[name] = earlier[name] & kept
        for name, mask in by_name("layers", layers).items():
            plane = pack(self._mask(mask, f" for the layer {name!r}"))
            planes[layer_name(name)] = plane | planes.get(name, earlier.get(name, np.uint64(0)))
        return planes

    def _mask(self, cells: Any, purpose: str) -> Cells:
        shape = len(self.seeds), self.wanted.height, self.wanted.width
        cells = np.asarray(cells)
        if cells.dtype != np.bool_ or cells.shape not in (shape, shape[1:]):
            found = f"{cells.dtype} of shape {cells.shape}{purpose}"
            raise ValueError(f"{self.kind} gave {found}: should be bools of shape {shape}")
        return np.broadcast_to(cells, shape)

    def _listed(self, parameter: str, given: Any, checked: Callable[[Any], Rows]) -> Ragged:
        """Each map's rows that touch the wanted area. The rest are dropped, so a stage may list the whole map's."""
        given = list(given) if isinstance(given, Iterable) and not isinstance(given, np.ndarray | str) else given
        maps = len(self.seeds)
        if not _is_list_of_lists(given):
            rows = checked(given)
            rows = rows[touch(rows, self.wanted)]
            return Ragged.counted(np.tile(rows, (maps, 1)), [len(rows)] * maps)
        if len(given) != maps:
            raise bad_value(parameter, given, f"has {len(given)} lists: should have one for each of {maps} seeds")
        lists = [checked(each) for each in given]
        listed = Ragged.counted(np.concatenate(lists), [len(rows) for rows in lists])
        return listed.where(touch(listed.values, self.wanted))


def _varied(keys: Keys, constant: int, index: Rows | int) -> Keys:
    """Other keys for each `index`."""
    with np.errstate(over="ignore"):
        return hash_at(stage_key(keys, constant), index).view(np.int64)


def _is_list_of_lists(given: Any) -> bool:
    """Whether its first item is a list of rows, which may be empty, and not a row or a number."""
    first = next(iter(given), None) if isinstance(given, list | np.ndarray) else None
    if not isinstance(first, Sequence | np.ndarray) or isinstance(first, str):
        return False
    return not len(first) or isinstance(first[0], Iterable)
