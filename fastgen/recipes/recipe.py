"""What every recipe shares: it is a source and a list of stages."""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import PlainSerializer, PlainValidator, ValidationInfo, WithJsonSchema

from fastgen.core.checks import bad_type, bad_value
from fastgen.core.geometry import ENDLESS, Area
from fastgen.core.seeds import Seed, as_seed, as_seeds, seed_or_fresh
from fastgen.core.threads import thread_count
from fastgen.maps import Batch, Map, from_patch
from fastgen.maps.provenance import Provenance, Versions
from fastgen.pipeline.batches import make_batch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Job
from fastgen.pipeline.declaration import Declaration, held_by, unchecked
from fastgen.pipeline.expression import expressions_in, revisions_of
from fastgen.pipeline.parameters import Height, Width
from fastgen.pipeline.plan import Plan
from fastgen.pipeline.stage import Source, Stage
from fastgen.recipes.world import World

MAX_NESTING = 8  # So many recipes may lie each within a stage of the one before.
MAX_TEXT = 2**19  # The text of such a recipe has room for the largest sketch that a file holds.


class Recipe(Declaration):
    """A frozen description of maps. One recipe and one seed give one map.

    A subclass declares its fields, its `source` and its `stages`.

    >>> isinstance(fastgen.Cave(80, 50), Recipe)
    True
    """

    command: ClassVar[str]  # The command that makes it, if it is one of fastgen's own recipes.

    version: ClassVar[int] = 1  # It goes up whenever the same fields and seeds give other maps.

    if TYPE_CHECKING:  # These are fields of most recipes, and None for an endless one.

        @property
        def width(self) -> Any: ...
        @property
        def height(self) -> Any: ...

    @property
    def extent(self) -> Area:
        """The world that its maps fill."""
        return ENDLESS if self.width is None else Area(0, 0, self.width, self.height)

    @property
    def source(self) -> Source:
        """The step that makes the first cells. Most recipes are that step themselves."""
        if not isinstance(self, Source):
            raise NotImplementedError
        return self

    @property
    def stages(self) -> tuple[Stage, ...]:
        """The stages that follow the source, in order."""
        return ()

    @property
    def parts(self) -> tuple[Declaration, ...]:
        """The recipe as it was written: a generator, and then each stage that `then` added to it."""
        return (self,)

    @cached_property
    def plan(self) -> Plan:
        """The plan that runs its steps."""
        source = self.source
        return Plan(reduce(Chain.extended, (source, *self.stages), Chain(source.extent)))

    @property
    def versions(self) -> Versions:
        """The versions of its generator and its stages, which a file records."""
        generator: Any = self.parts[0]
        stages = self.plan.chain.versions
        for stage in self.parts[1:]:
            if revisions := sum(inner.versions.revisions for inner in held_by(stage, Recipe)):
                name = type(stage).__name__
                stages[name] = stages.get(name, 1) + revisions
        return Versions(generator.version + revisions_of(expressions_in(generator)), stages)

    @property
    def inner_recipes(self) -> list["Recipe"]:
        """The recipes that its generator and its stages have as parameters."""
        return [inner for part in self.parts for inner in held_by(part, Recipe)]

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, schema_of: Any) -> Any:
        """A stage takes a recipe as the thing itself, or as its text."""
        from fastgen.recipes.reading import read_recipe  # That module imports this one.

        def validate(given: object, info: ValidationInfo) -> Recipe:
            name = str(info.field_name)
            recipe = read_recipe(name, given) if isinstance(given, str) else given
            if not isinstance(recipe, cls):
                raise bad_type(name, given, "should be a recipe, such as EndlessRooms() or Cave(80, 50)")
            if _nesting(recipe) >= MAX_NESTING:
                raise bad_value(name, given, f"should nest recipes at most {MAX_NESTING} deep")
            return recipe

        as_text = PlainSerializer(repr), WithJsonSchema({"type": "string", "expression": "recipe"})
        return schema_of(Annotated[Any, PlainValidator(validate), *as_text])

    def __post_init__(self) -> None:
        _ = self.plan  # Making the plan lets each step check the world that it will get.

    def then(self, *stages: Stage) -> "Recipe":
        """A recipe that goes on with these `stages`.

        >>> fastgen.Cave(80, 50).then(fastgen.stages.Connect())
        Cave(80, 50).then(Connect())
        """
        for stage in stages:
            if not isinstance(stage, Stage):
                raise bad_type("stage", stage, "should be a stage, such as Smooth(2) or Local(function, reach=1)")
        if not stages:
            return self
        first, *earlier = self.parts
        return unchecked(Pipeline, base=first, added=(*earlier, *stages), plan=self.plan.then(stages))

    def generate(self, seed: Seed | None = None, *, backend: str = "auto", threads: int | None = None) -> Map:
        """Make one map.

        Args:
            seed: An int or a string. With None, a fresh one is drawn and kept in `Map.seed`.
            backend: "auto", "numba", "scipy" or "cuda". All give the same map.
            threads: None is all cores.

        >>> fastgen.Cave(80, 50).generate(seed=7)
        <Map 80x50 from Cave(80, 50), seed 7>
        """
        seeds = (seed_or_fresh(seed),)
        made = self.plan.run(self.whole_area(), self._job(seeds, backend, threads))
        return from_patch(made, self.provenance(seeds))

    def batch(
        self, seeds: Iterable[Seed], *, backend: str = "auto", threads: int | None = None, out: Any = None
    ) -> Batch:
        """Make one map for each seed, with no Python work for each.

        Args:
            seeds: Such as `range(100)`.
            backend, threads: As for `generate`.
            out: An array or memory map to fill: bool or uint8 shaped like `walls`, or uint64 like `bits`.
                With `backend="cuda"` it may be a device array, such as CuPy's or PyTorch's.

        >>> fastgen.Cave(80, 50).batch(range(3)).walls.shape
        (3, 50, 80)
        """
        self.whole_area()
        seeds = as_seeds(seeds)
        return make_batch(self.plan, self._job(seeds, backend, threads), self.provenance(seeds), out)

    def window(
        self, x: int, y: int, width: int, height: int, *, seed: Seed, backend: str = "auto", threads: int | None = None
    ) -> Map:
        """Make just one rectangle of a map, at a cost that follows the rectangle.

        Args:
            x, y, width, height: The rectangle.
            seed, backend, threads: As for `generate`.

        >>> fastgen.EndlessCave().window(-500, 2**40, 80, 50, seed=7).origin
        (-500, 1099511627776)
        """
        area = self.plan.window_area((x, y, width, height))
        seeds = (as_seed(seed),)
        made = self.plan.run(area, self._job(seeds, backend, threads))
        return from_patch(made.window(area), self.provenance(seeds, (area.x, area.y)))

    def world(self, seed: Seed) -> World:
        """The map for `seed`, as a `World`: for many small windows, which it serves from a cache.

        >>> fastgen.EndlessCave(connect=True).world(seed=7).window(0, 0, 32, 32).shape
        (32, 32)
        """
        return World(self, seed)

    def whole_area(self) -> Area:
        """The area of a whole map. An endless recipe raises."""
        if self.plan.is_endless:
            raise ValueError(f"{type(self.parts[0]).__name__} has no size: give a window")
        return self.plan.world

    def provenance(self, seeds: Sequence[Seed], origin: tuple[int, int] | None = None) -> Provenance:
        """The record that a map keeps of how this recipe made it."""
        return Provenance(self, seeds, origin)

    def _job(self, seeds: Sequence[Seed], backend: str, threads: int | None) -> Job:
        self.plan.check_backend(backend)
        return Job(seeds, backend, thread_count(threads))


def _nesting(recipe: Recipe) -> int:
    return max((1 + _nesting(inner) for inner in recipe.inner_recipes), default=0)


class Generator(Recipe, Source):
    """A recipe of one size that makes its own cells. A subclass declares its further fields, and `make`.

    >>> class Solid(Generator):
    ...     def make(self, wanted, context):
    ...         return context.patch(np.ones((wanted.height, wanted.width), bool))
    >>> print(Solid(3, 1).generate())
    ###
    """

    width: Width
    height: Height


class EndlessGenerator(Recipe, Source):
    """A recipe without edges that makes its own cells. A subclass declares its fields, and `make` for any area.

    >>> class Rows(EndlessGenerator):
    ...     def make(self, wanted, context):
    ...         y, x = np.mgrid[wanted.slices()]
    ...         return context.patch(y % 2 == 0)
    >>> print(Rows().window(-1, 2**40, 3, 2, seed=7))
    ###
    ...
    """

    has_windows = True
    width = height = None


class Pipeline(Recipe):
    """A recipe with stages added to it by `then`."""

    base: Recipe
    added: tuple[Stage, ...]

    @cached_property
    def plan(self) -> Plan:
        return self.base.plan.then(self.added)

    @property
    def width(self) -> int | None:
        return None if self.plan.is_endless else self.plan.world.width

    @property
    def height(self) -> int | None:
        return None if self.plan.is_endless else self.plan.world.height

    @property
    def source(self) -> Source:
        return self.base.source

    @property
    def stages(self) -> tuple[Stage, ...]:
        return *self.base.stages, *self.added

    @property
    def parts(self) -> tuple[Declaration, ...]:
        return self.base, *self.added

    def provenance(self, seeds: Sequence[Seed], origin: tuple[int, int] | None = None) -> Provenance:
        return self.base.provenance(seeds, origin)._replace(recipe=self)

    def __repr__(self) -> str:
        return f"{self.base!r}.then({', '.join(map(repr, self.added))})"
