"""Set pieces that find their own sites, and join themselves to the floor."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema

from fastgen import kernels
from fastgen.core.checks import bad_type, bad_value, too_small
from fastgen.core.drawings import AS_IT_IS, pictures_in, tidy_pictures
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, Cells
from fastgen.core.ragged import Ragged
from fastgen.fields.algebra import Mask
from fastgen.fields.cells import cells_of, places_in
from fastgen.kernels.bit_logic import ONES
from fastgen.kernels.placing.stencils import HEIGHT, WIDTH, WORDS, Stencils, VaultBlocks, stencils_of, turns_of
from fastgen.maps.given import place_name
from fastgen.maps.marks import ROOMS, SET_PIECES, Marks, Rows, touch
from fastgen.maps.patch import LOCKS, Patch
from fastgen.pipeline import parameters
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.stage import Additions, Demands, Stage
from fastgen.stages.entrances import entrance_for
from fastgen.stages.tunnel_look import look_after

MAX_COUNT = 10_000
MAX_SPACING = 1_000_000

# Tunnels stay within this margin of their vault. It shrinks, as far as the least, where vaults are close together.
_MARGIN = 8
_LEAST_MARGIN = 3
_SEARCHED_SIDE = 48  # With `spacing`, each site is sought in a square no larger than this, so the halo is bounded.


def _wall_symbols(given: str) -> str:
    if not given or not given.isprintable() or {" ", AS_IT_IS} & set(given):
        raise bad_value("walls", given, f"should be one or more visible symbols other than {AS_IT_IS}, such as '#%'")
    return given


def _legend_text(given: Any) -> str | None:
    """A legend is held as text, which can be hashed, and typed on a command line."""
    if given is None:
        return None
    if isinstance(given, str):
        if not all(re.fullmatch(".:.+", entry) for entry in given.split()):
            raise bad_value("legend", given, "should be symbols and names with spaces between, such as '$:gold r:rat'")
        symbols = [entry[0] for entry in given.split()]
        if repeated := [symbol for symbol in symbols if symbols.count(symbol) > 1]:
            raise bad_value("legend", given, f"names {repeated[0]!r} twice: a symbol has one name")
        given = _legend_in(given)
    if not isinstance(given, Mapping):
        raise bad_type("legend", given, "should be a dict of symbols and names, such as {'$': 'gold'}")
    for symbol in given:
        if not isinstance(symbol, str) or len(symbol) != 1 or not symbol.isprintable() or symbol in (" ", AS_IT_IS):
            raise bad_value("legend", given, f"should have one visible symbol other than {AS_IT_IS} for each key")
    return " ".join(f"{symbol}:{place_name(name)}" for symbol, name in given.items()) or None


def _legend_in(text: object) -> dict[str, str]:
    return {entry[0]: entry[2:] for entry in str(text or "").split()}


Pictures = Annotated[
    str | Sequence[str],
    PlainValidator(lambda given: tidy_pictures("pictures", given)),
    parameters.drawing("#######/#.....#/#.$.$.#/#.....#/##...##"),
    Field(description="A picture, as text or a list of rows, or a list of pictures. An empty row starts the next."),
]
Legend = Annotated[
    Mapping[str, str] | str | None,
    PlainValidator(_legend_text),
    WithJsonSchema({"type": "string"}),
    Field(description="The symbols whose cells are listed as places: a dict, or text such as $:gold r:rat."),
]


class Vaults(Stage):
    """Draw set pieces where they fit, lock them, and join their entrances to the floor.

    A `?` leaves its cell as it is, and so does a row that is short or indented. All other symbols but `walls` are
    floor. Each copy lies inside the outermost ring, a cell clear of rooms, places and locks. It never splits the floor,
    so it needs no `Connect` after it. A picture with no entrance gets one, and any other closed pocket stays as drawn.

    >>> cellar = fastgen.Sketch("#####/#####/#####/#####/#...#/#####")
    >>> level = cellar.then(Vaults("###/#$#/#.#", legend={"$": "gold"})).generate(seed=7)
    >>> level.places["gold"].tolist(), level.layers["vault"].sum().item()
    ([[2, 2]], 9)
    """

    pictures: Pictures
    _: KW_ONLY
    count: Annotated[
        int | None, parameters.count("How many copies. It is one, unless there is a spacing.", 1, MAX_COUNT, usual=12)
    ] = None
    spacing: Annotated[
        int | None,
        parameters.count("Draw copies all over, with their middles at least so far apart.", 1, MAX_SPACING, usual=200),
    ] = None
    where: Annotated[Mask | None, Field(description="Each copy's rectangle lies whole within this.")] = None
    walls: Annotated[str, AfterValidator(_wall_symbols), Field(description="The symbols that are wall.")] = "#"
    legend: Legend = None
    sealed: Annotated[bool, Field(description="Cut no entrance in a picture that has none.")] = False
    turn: Annotated[bool, Field(description="Turn and mirror each copy, by the seed.")] = True
    name: Annotated[parameters.LayerName, Field(description="The layer that the cells join.")] = "vault"

    def __post_init__(self) -> None:
        if self.count is not None and self.spacing is not None:
            raise bad_value("count", self.count, "cannot go with spacing: give one of the two")
        if buried := set(_legend_in(self.legend)) & set(self.walls):
            raise bad_value("legend", self.legend, f"names {min(buried)!r}, which is wall: a place is a floor cell")
        self._check_symbols()

    @property
    def automatic(self) -> dict[str, int]:
        return {} if self.spacing else {"count": 1}

    @property
    def halo(self) -> int:
        """How far off a cell can bear on whether another is drawn or dug."""
        return self._blocks.searched_side + 2 * self._blocks.reach

    @property
    def needs_whole(self) -> bool | str:
        return self.spacing is None and "a count is drawn in the whole map; give it a spacing instead"

    @property
    def additions(self) -> Additions:
        return Additions(layers=(self.name,), places=tuple(self._offsets), locks=True)

    @cached_property
    def longest_room(self) -> int:
        return max(max(symbols.shape) for symbols in self._symbols)

    def added_to(self, earlier: Chain) -> Chain:
        return earlier.then(self, version=2 if any(entrance.any() for entrance in self._entrances) else 1)

    def check(self, world: Area) -> None:
        sizes = self._stencils.shapes[:, :2]
        if not (sizes <= (world.width - 2, world.height - 2)).all(axis=1).any():
            width, height = sizes[sizes.prod(axis=1).argmin()]
            raise too_small(world, f"for a {width}x{height} vault inside its outermost ring")
        if self.count and 4 * self.count > world.width * world.height:  # Even one cell takes four, with its gap.
            raise too_small(world, f"for {self.count} vaults")

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        area = wanted.grown(self.halo).within(context.world).word_aligned()
        patch = patch.cut(area)
        walls = patch.bits.copy()  # Another piece may be reading the same cells, and must not find vaults there.
        drawn = np.zeros(walls.shape, np.uint64)
        rooms = cells_of([ROOMS], patch, area)
        kept = places_in(patch, area) if patch.locked is None else places_in(patch, area) | patch.locked
        allowed = np.full_like(drawn, ONES) if self.where is None else self.where.bits(context, area).copy()
        sites = self._place((walls, allowed, rooms, kept, drawn), area, wanted, context)
        grown = {name: drawn | patch.planes[name] if name in patch.planes else drawn for name in (LOCKS, self.name)}
        marks = self._with_legend(patch.marks, sites, len(drawn))
        if context.job.outer:
            boxes = np.hstack([sites[:, 2:], self._stencils.shapes[sites[:, 1], :2]])
            listed = Ragged.counted(boxes, np.bincount(sites[:, 0], minlength=len(drawn)))
            marks = marks.with_rows(SET_PIECES, listed.where(touch(boxes, wanted)))
        return Patch(walls, area, marks, grown)

    def demands(self, backend: str) -> Demands:
        return Demands(cost=32, most_cells=2**24)

    def _check_symbols(self) -> None:
        """Refuse symbols that cannot mean what their author meant."""
        named = set(_legend_in(self.legend))
        if unused := named.difference(*(symbols.flat for symbols in self._symbols)):
            raise bad_value("legend", self.legend, f"names {min(unused)!r}, which is in no picture")
        for symbols in self._symbols:
            unknown = Counter(symbol for symbol in symbols.ravel().tolist() if symbol not in {*named, ".", AS_IT_IS})
            if unknown and unknown.keys().isdisjoint(self.walls):
                ((commonest, _),) = unknown.most_common(1)
                cure = f"give walls={commonest!r} if that is its wall, or name that symbol in the legend"
                raise bad_value("pictures", self.pictures, f"has a picture with no wall of {self.walls!r}: {cure}")

    def _place(self, planes: tuple[Bits, Bits, Bits, Bits, Bits], area: Area, wanted: Area, context: Context) -> Rows:
        """Draw the vaults, and list the map, the stencil and the corner of each."""
        count = 0 if self.spacing else self.count or 1
        pitch = self._blocks.block_side
        most = count or (area.width // pitch + 4) * (area.height // pitch + 4)
        sites = np.empty((len(context.seeds) * most, 4), np.int64)
        girth, wanders, lattice = look_after(context.earlier)
        vaults = kernels.placing.vaults
        siting = vaults.Siting(
            *self._stencils,
            self._turns,
            self._margin,
            (*area,),
            (*context.world.grown(-1).relative_to(area),),
            min(girth, 2 * _MARGIN),
            wanders,
            lattice,
            work=np.empty(self._work_shape, np.uint64),
            blocked=np.empty(planes[0][0].size, np.uint64),
            choices=np.empty(len(self._symbols), np.int64),
        )
        total = vaults.place_vaults(sites, planes, context.keys, (*siting,), count, (*self._blocks,), (*wanted,))
        if count and total < len(sites):
            found = np.bincount(sites[:total, 0], minlength=len(context.seeds))
            context.fail(found < count, lambda index: self._shortage(found[index], count, context))
        return sites[:total]

    def _shortage(self, found: int, count: int, context: Context) -> str:
        problem = f"found sites for only {found} of {count} vaults" if found else "found no site for a vault"
        cures = ["ask for fewer"] if found else []
        if self.where is not None:
            cures.append("widen where")
        if context.given and ROOMS in context.given.marks.kinds:
            cures.append("leave more rock with a lower room_share")
        if context.given and context.given.marks.places:
            cures.append("let it come before the places")
        return f"{problem}: {', '.join([*cures, 'draw smaller pictures'])} or enlarge the map"

    def _with_legend(self, marks: Marks, sites: Rows, maps: int) -> Marks:
        firsts = sites[:, 0].searchsorted(np.arange(maps + 1))
        for name, offsets in self._offsets.items():
            of_sites = offsets[sites[:, 1]]
            cells = of_sites.values + sites[of_sites.owners(), 2:]
            marks = marks.with_rows(name, Ragged(cells, of_sites.starts[firsts]))
        return marks

    @property
    def _turns(self) -> int:
        return 8 if self.turn else 1

    @cached_property
    def _symbols(self) -> list[NDArray[np.str_]]:
        return pictures_in(str(self.pictures))

    @cached_property
    def _margin(self) -> int:
        if self.spacing is None:
            return _MARGIN
        return min(max((self.spacing - self.longest_room) // 2, _LEAST_MARGIN), _MARGIN)

    @cached_property
    def _blocks(self) -> VaultBlocks:
        """Vaults lie further apart than they were asked to if their frames would meet."""
        spacing = max(self.spacing or 0, self.longest_room + 2 * self._margin)
        play = spacing // 3
        return VaultBlocks(spacing + play, play, min(play, _SEARCHED_SIDE), self.longest_room // 2 + self._margin)

    @cached_property
    def _as_drawn(self) -> list[tuple[Cells, Cells]]:
        """The drawn cells and the floor of each picture."""
        return [(symbols != AS_IT_IS, ~np.isin(symbols, [AS_IT_IS, *self.walls])) for symbols in self._symbols]

    @cached_property
    def _entrances(self) -> list[Cells]:
        """The wall cells that are opened in each picture."""
        return [np.zeros_like(floor) if self.sealed else entrance_for(drawn, floor) for drawn, floor in self._as_drawn]

    @cached_property
    def _stencils(self) -> Stencils:
        pictures = [(drawn, floor | cut) for (drawn, floor), cut in zip(self._as_drawn, self._entrances, strict=True)]
        return stencils_of(pictures, self._turns, self._margin)

    @cached_property
    def _work_shape(self) -> tuple[int, int]:
        """The number of boards that digging needs, with one for each step of the longest tunnel, and their size."""
        shapes = self._stencils.shapes
        longest_way = (shapes[:, WIDTH] + shapes[:, HEIGHT]).max() + 2 * self._margin
        return int(kernels.placing.approaches.WAVES + longest_way), int(shapes[:, WORDS].max())

    @cached_property
    def _offsets(self) -> dict[str, Ragged]:
        """For each name in the legend, the `(x, y)` of its cells in each stencil."""
        legend = _legend_in(self.legend)
        offsets = {}
        for name in dict.fromkeys(legend.values()):
            own = [symbol for symbol in legend if legend[symbol] == name]
            masks = [mask for symbols in self._symbols for mask in turns_of(np.isin(symbols, own), self._turns)]
            cells = [np.argwhere(mask)[:, ::-1] for mask in masks]
            offsets[name] = Ragged.counted(np.concatenate(cells), [len(each) for each in cells])
        return offsets
