"""The base classes of sources and stages, with all that they can declare. docs/architecture.md lists the same."""

from typing import TYPE_CHECKING, ClassVar, NamedTuple

from fastgen.core.geometry import Area
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import Declaration
from fastgen.pipeline.engines import numba_only

if TYPE_CHECKING:
    from fastgen.pipeline.chain import Chain


class Additions(NamedTuple):
    """What a step may add to a map, beside its walls."""

    layers: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    rooms: bool = False
    locks: bool = False
    picks: bool = False  # Its places are among those that a map must not lose.
    is_final: bool = False  # Its places hold only for these very cells, so no later step may change any.


class Demands(NamedTuple):
    """The time and memory that a step takes, beside its fields and masks. These figures never change a cell."""

    cost: int = 256  # A cell takes about as long as this many passes of the default rule.
    most_cells: int = 2**22  # About the most cells for one call, so that memory is bounded and Ctrl-C is prompt.
    grain: int = 1  # It works best on pieces whose corners are multiples of this.
    mark_bytes: float = 0  # The bytes of rooms and places that it adds, for each cell of its result.
    working_bytes: int = 0  # The bytes that it works in for each cell of the world, if it needs the whole map.
    lock_slowdown: int = 1  # It takes so many times as long on a map that has locked cells.


class Step:
    """A source or a stage, as a plan sees it. It declares how it works, and the plan cuts up the job to suit.

    The plan itself adds what the fields and masks among its parameters need.
    """

    enlargement: ClassVar[int] = 1  # Each side of the map grows by this factor.

    @property
    def halo(self) -> int:
        """How far from a cell it looks, in the cells that it is given."""
        return 0

    @property
    def needs_whole(self) -> bool | str:
        """Whether it works only on a whole map. Text counts as true, and tells the user why there are no windows."""
        return False

    @property
    def changes_cells(self) -> bool:
        """Whether it may change a wall or a floor cell. If not, a dungeon keeps the doors and links that it has."""
        return True

    @property
    def additions(self) -> Additions:
        return Additions()

    @property
    def longest_room(self) -> int:
        """The longest side of any room or set piece that it adds, so that a window can see the whole of one."""
        return 0

    @property
    def inner_chain(self) -> "Chain | None":
        """The steps of a recipe that it runs itself."""
        return None

    def needs(self, wanted: Area, world: Area) -> Area:
        """The area that `wanted` depends on, even beyond the world. Override it to be more exact than the halo."""
        return wanted.shrunk(self.enlargement).grown(self.halo)

    def check(self, world: Area) -> None:
        """Refuse a world in which it cannot work."""

    def demands(self, backend: str) -> Demands:
        """Its time and memory on this `backend`. It raises if the backend cannot run it."""
        return Demands()

    def added_to(self, earlier: "Chain") -> "Chain":
        """The `earlier` steps, and then this one. A stage that works in several ways adds the step that suits them."""
        return earlier.then(self)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        """Do the work: return a patch that covers `wanted`. `patch` holds the area that `needs` asked for."""
        return patch


class Corridors(NamedTuple):
    """The straight ways of a source, for a stage that digs to match."""

    width: int
    pitch: int = 0  # In a maze, the posts of the walls are this far apart.


class Source(Step):
    """The first step, which makes cells from nothing."""

    has_any_names: ClassVar[bool] = False  # Its layers and places may have any names, which `additions` cannot list.
    has_windows: ClassVar[bool] = False  # Whether it can make any area without the rest.

    @property
    def extent(self) -> Area:
        """The world that it fills."""
        raise NotImplementedError

    @property
    def needs_whole(self) -> bool:
        return not self.has_windows

    @property
    def straight_ways(self) -> Corridors | None:
        return None

    def make(self, wanted: Area, context: Context) -> Patch:
        """A patch that covers `wanted`. Without windows, that is always the whole world."""
        raise NotImplementedError

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        return self.make(wanted, context)

    def demands(self, backend: str) -> Demands:
        numba_only(backend, type(self).__name__)
        return Demands()


class Stage(Declaration, Step):
    """A change to a map. A subclass declares its fields and `apply`, and its `halo` if it looks at other cells.

    >>> class Invert(Stage):
    ...     def apply(self, patch, wanted, context):
    ...         return context.patch(~patch.walls(wanted))
    >>> print(fastgen.Sketch("#..").then(Invert()).generate())
    .##
    """
