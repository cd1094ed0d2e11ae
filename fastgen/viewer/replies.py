"""What the page can learn of the product and of a map. Each reply follows from its query alone."""

import inspect
from typing import Any

from fastgen.fields.text import names
from fastgen.formats import pictures, table
from fastgen.formats.recipe_file import to_toml
from fastgen.maps import Map, patch_of
from fastgen.maps.marks import ROOMS, Rows, touch
from fastgen.pipeline.declaration import parameters, summary
from fastgen.recipes.as_code import command_line, python_line
from fastgen.recipes.as_data import RECIPES, STAGES
from fastgen.recipes.recipe import Recipe
from fastgen.recipes.request import Request
from fastgen.viewer import rough
from fastgen.viewer.examples import SEED, examples
from fastgen.viewer.limits import check_whole, is_huge
from fastgen.viewer.opened import Opened
from fastgen.viewer.query import Query
from fastgen.viewer.settings import MOST_STAGES, Settings, first_texts

_MOST_MARKS = 20_000  # More than this of one kind are not drawn.
_DRAWN_LAST = "places.start", "places.exit"  # No other mark may hide these.
_DOOR_MARGIN = 256  # An opening is a door only if it leads to another room, which may lie this far out of view.


def catalogue(query: Query) -> dict[str, Any]:
    """All that the page offers."""
    starts = {name: Settings.of(Request(recipe, (SEED,))) for name, recipe in examples().items()}
    return {
        "recipes": {name: _declared(kind) | {"command": kind.command} for name, kind in RECIPES.items()},
        "stages": {name: _declared(kind) for name, kind in STAGES.items()},
        "mostStages": MOST_STAGES,
        "examples": {name: settings.model_dump() for name, settings in starts.items()},
        "vocabulary": [_explained(name, meaning) for name, meaning in names().items()],
        "formats": {suffix: ["marks", "layers"] if each.holds_marks else [] for suffix, each in table.FORMATS.items()},
        "palette": pictures.palette().tolist(),
        "file": query.file and _described(query.file),
        "restart": query.restart,
    }


def outline(query: Query) -> dict[str, Any]:
    """What the page must know before it asks for cells."""
    scene = query.scene()
    bounds = scene.bounds
    recipe = scene.request and scene.request.recipe
    is_endless = recipe is not None and recipe.plan.is_endless and bounds == scene.world
    saved = scene.request if query.saved else None
    return {
        "bounds": bounds,
        "isHuge": is_huge(bounds),
        "isWindow": bounds != scene.world,
        "showsWhole": not is_huge(bounds) or (scene.has_likeness and not is_endless),
        "coarsest": rough.coarsest(recipe) if recipe and scene.has_likeness and is_huge(bounds) else 1,
        "enlargement": _added_enlargement(recipe) if recipe else 1,
        "automatic": scene.automatic,
        "marks": sorted(_marks(scene.sample), key=_DRAWN_LAST.__contains__),
        "layers": list(pictures.layer_colours(scene.layers).items()),
        "layerPalette": pictures.palette(tuple(scene.layers)).tolist() if scene.layers else None,
        "made": saved and Settings.of(saved).model_dump(),
        "isTunable": saved is not None and _is_tunable(saved.recipe),
        "caveat": query.saved and query.saved.caveat,
    }


def marks(query: Query) -> dict[str, Any]:
    """The rows of each kind that touch `area`, in the map's own coordinates; or null, if they are too many to draw."""
    scene = query.scene()
    area = query.area("area")
    seen = area.grown(_DOOR_MARGIN).within(scene.bounds) if is_huge(scene.bounds) else scene.bounds
    listed = {}
    for kind, rows in _marks(scene.cells(seen)).items():
        near = rows[touch(rows, area.relative_to(seen))]
        near[:, :2] += seen.x, seen.y
        listed[kind] = near.tolist() if len(near) <= _MOST_MARKS else None
    return listed


def code(query: Query) -> dict[str, str | None]:
    scene = query.scene()
    if not (request := scene.request):
        return {}
    if request.recipe.plan.is_endless and not request.window:  # Such a map is only ever made in part.
        request = request._replace(window=query.focus(scene))
    python = f"import fastgen\nlevel = {python_line(request)}"
    texts = {"command": command_line(request), "python": python, "recipe": to_toml(request)}
    caveat = query.saved and query.saved.caveat
    comment = f"# {caveat}\n" if caveat else ""  # All three languages write a comment in this way.
    return {language: text and comment + text for language, text in texts.items()}


def _declared(kind: type) -> dict[str, Any]:
    fields = parameters(kind)
    first = first_texts(kind)
    return {"about": summary(kind), "fields": {name: fields[name] for name in (*first, *fields)}, "first": first}


def _explained(name: str, meaning: Any) -> tuple[str, str]:
    """How a field or a mask is written, and what it is if its name does not say."""
    if callable(meaning):
        return f"{name}{inspect.signature(meaning)}", summary(meaning)
    return name, summary(type(meaning))


def _added_enlargement(recipe: Recipe) -> int:
    """How many times longer the stages after its generator make each side."""
    generator: Any = recipe.parts[0]
    return recipe.plan.chain.enlargement // generator.plan.chain.enlargement


def _is_tunable(recipe: Recipe) -> bool:
    try:
        check_whole(recipe)
    except ValueError:
        return False
    return True


def _described(file: Opened) -> dict[str, Any]:
    *count, height, width = file.saved.shape
    return {
        "name": file.name,
        "width": width,
        "height": height,
        "count": count[0] if count else None,
        "isOfOtherVersion": bool(file.saved.provenance.other_version),
    }


def _marks(level: Map) -> dict[str, Rows]:
    """The kinds that its recipe gives, even where it has none of them. No place's name can pass for another kind."""
    boxes = {"rooms": level.rooms, "doors": level.doors} if ROOMS in patch_of(level).marks.kinds else {}
    return boxes | {f"places.{name}": cells for name, cells in level.places.items()}
