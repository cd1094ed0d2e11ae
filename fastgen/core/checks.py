"""Argument checks that name the parameter, the value and what would do."""

import difflib
import itertools
import os
import reprlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from fastgen.core.geometry import Area

MAX_SIDE = 2**31 - 1
# Work on a whole map at once numbers its runs in 32 bits.
MAX_CELLS = 2**31 - 1
MAX_STEPS = 1_000
MAX_COORDINATE = 2**61
INT32 = (-(2**31), 2**31 - 1)

Error = TypeVar("Error", bound=Exception)
# The path to a value in a recipe, such as ("fill",) or ("stages", 0, "steps").
Place = tuple[str | int, ...]


def blame(error: Error, *place: str | int) -> Error:
    """Note in `error` which value of the recipe is wrong, so that the viewer or a recipe file can point at it."""
    vars(error)["place"] = place
    return error


def place_of(error: Exception) -> Place:
    """The path that `blame` noted, or an empty one."""
    return getattr(error, "place", ())


def bad_value(name: str, value: object, reason: str) -> ValueError:
    return blame(ValueError(f"{name}={brief(value)}: {reason}"), name)


def bad_type(name: str, value: object, reason: str) -> TypeError:
    return blame(TypeError(f"{name}={brief(value)}: {reason}"), name)


def too_small(world: Area, purpose: str) -> ValueError:
    error = ValueError(f"{world.width}x{world.height} is too small {purpose}")
    return blame(error, "width" if world.width <= world.height else "height")


def check_sides(world: Area, shortest: int, purpose: str) -> None:
    if min(world.width, world.height) < shortest:
        raise too_small(world, f"{purpose}: both sides should be at least {shortest}")


def whole(name: str, value: object, low: int, high: int = 2**63 - 1) -> int:
    """`value` as an int from `low` to `high`. Bools and floats are refused."""
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, int | np.integer):
            raise bad_type(name, value, "should be a whole number")
        value = int(value)
    if value < low:
        raise bad_value(name, value, f"should be at least {low}")
    if value > high:
        raise bad_value(name, value, f"should be at most {high}")
    return value


def wholes(name: str, value: object, form: str) -> tuple[int, ...]:
    """Check that `value` has one whole number for each name in `form`, such as "(x, y)", and return them."""
    count = form.count(",") + 1
    parts = tuple(itertools.islice(value, count + 1)) if isinstance(value, Iterable) else ()
    if len(parts) != count:
        raise bad_type(name, value, f"should be {form}")
    return tuple([whole(name, part, -MAX_COORDINATE, MAX_COORDINATE) for part in parts])


def rectangle(name: str, value: object, shortest: int) -> Area:
    """Check that `value` is `(x, y, width, height)`, with no side under `shortest`."""
    x, y, width, height = wholes(name, value, "(x, y, width, height)")
    for side, length in (("width", width), ("height", height)):
        if not shortest <= length <= MAX_SIDE:
            limit = f"at least {shortest}" if length < shortest else f"at most {MAX_SIDE}"
            raise blame(ValueError(f"{name} {side}={length}: should be {limit}"), name)
    return Area(x, y, width, height)


def switch(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise bad_type(name, value, "should be True or False")
    return bool(value)


def one_of(name: str, value: object, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise bad_value(name, value, f"should be one of {', '.join(map(repr, options))}")


def brief(value: Any) -> str:
    """A repr short enough for a one-line message."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"<a number of {value.bit_length()} bits>"
    return " ".join(reprlib.repr(value).split())


def suggestion(word: str, options: Collection[str]) -> str:
    """The end of a message about a mistyped word: the nearest option, or else all of them."""
    nearest = difflib.get_close_matches(word, options, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(options)}"


def fits_in_memory(size: int, what: str, advice: str = "") -> None:
    """Refuse a job of `size` bytes now, since the system would grant the memory and kill us later."""
    if size > _memory():
        problem = f"{what} would take {size / 2**30:,.1f} GiB, and this machine has {_memory() / 2**30:,.1f} GiB"
        raise MemoryError(f"{problem}; {advice}" if advice else problem)


def check_whole_map(width: int, height: int, bytes_each: int, job: str) -> None:
    """Refuse a `job` that needs the whole map at once, at `bytes_each` a cell, if the map is too large for that."""
    advice = "it needs the whole map at once, so use a smaller one"
    fits_in_memory(bytes_each * width * height, f"{job} on {width}x{height} cells", advice)
    if width * height > MAX_CELLS:
        raise ValueError(f"{job} takes at most {MAX_CELLS:,} cells, and this map is {width}x{height}")


@cache
def _memory() -> int:
    """The bytes of memory that the machine has, or that its container allows."""
    # Windows has neither source below, and refuses a large allocation by itself.
    limit = 2**47
    with suppress(AttributeError):
        limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):
        limit = min(limit, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return limit
