"""MovingAI `.map`, and on request `NAME.map.scen` with problems for a pathfinder."""

import itertools
import re
import warnings
from contextlib import suppress
from pathlib import Path

from fastgen.analysis.scenarios import MAX_SCENARIOS, draw_scenarios
from fastgen.core.checks import brief, whole
from fastgen.core.geometry import Area
from fastgen.core.packing import to_text
from fastgen.core.seeds import Seed, as_seed
from fastgen.formats.atomic import replacing
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import Walls, cut
from fastgen.formats.rows.drawn import drawn_map
from fastgen.formats.rows.known import SEPARATORS, known_map
from fastgen.formats.rows.lines import Line, filled
from fastgen.formats.rows.reader import Notation, read_map
from fastgen.maps import Batch, Map

# The commonest symbol of each kind comes first.
_WALLS = "@TOW"
_FLOORS = ".GSE"
_HEADER = "type octile\nheight {height}\nwidth {width}\nmap\n"
_HEADER_LINE = re.compile(r"\s*(?:(type)\s+(\w+)|(height|width)\s+([0-9]{1,20}))\s*")


def write(path: Path, stream: Outgoing, *, scenarios: int = 0, scenario_seed: Seed = 0) -> None:
    count = whole("scenarios", scenarios, 0, MAX_SCENARIOS)
    seed = as_seed(scenario_seed)
    problems = b""
    beside = path.with_name(f"{path.name}.scen")
    is_stale = not count and beside.is_file()
    if count:
        level = stream.whole_map()
        stream = Outgoing.of(level)
        problems = _scenario_text(path.name, level, count, seed)
    elif is_stale and (old := _old_map(path)) and old.shape == stream.shape:
        level = stream.whole_map()
        stream = Outgoing.of(level)
        is_stale = level != old
    with replacing(path) as file:
        file.write(_HEADER.format(width=stream.width, height=stream.height).encode())
        file.writelines(to_text(rows, stream.width, "@", ".") for rows in stream.rows_in_cache())
        file.flush()  # A full disk shows now, before either file is replaced.
        if problems:
            with replacing(beside) as problem_file:
                problem_file.write(problems)
        elif is_stale:
            _set_aside(beside)


def _old_map(path: Path) -> Map | Batch | None:
    with suppress(OSError, ValueError, MemoryError):
        return read(path, None)
    return None


def _set_aside(scenarios: Path) -> None:
    """Rename a scenario file that is out of date. It is never deleted, since it may be someone's only copy."""
    names = (scenarios.with_name(f"{scenarios.name}.old{number}") for number in itertools.count(1))
    aside = scenarios.rename(next(name for name in names if not name.exists()))
    warnings.warn(f"{scenarios}: was made for another map, and is now {aside.name}", stacklevel=1)


def _scenario_text(name: str, level: Map, count: int, seed: Seed) -> bytes:
    if not name.isprintable():
        raise ValueError(f"{name!r}: a scenario file cannot hold a map name with tabs or line breaks")
    ends, lengths = draw_scenarios(level, count, seed)
    lines = [
        f"{int(length // 4)}\t{name}\t{level.width}\t{level.height}\t{x}\t{y}\t{to_x}\t{to_y}\t{length:.8f}\n"
        for (x, y, to_x, to_y), length in zip(ends.tolist(), lengths.tolist(), strict=True)
    ]
    return "".join(["version 1\n", *lines]).encode()


def read(path: Path, window: Area | None, *, walls: Walls | None = None) -> Map | Batch:
    return cut(read_map(path, Notation({_WALLS: _FLOORS}, _parse, header=_HEADER), walls), window)


def _parse(lines: list[Line], walls: Walls | None, _: bool) -> Map:
    lines = filled(lines, SEPARATORS if walls is None else None)
    header = list(itertools.takewhile(lambda line: line.text.strip().lower() != "map", lines))
    fields = {}
    for line in header:
        if not (match := _HEADER_LINE.fullmatch(line.text.lower())):
            raise ValueError(f"line {line.number}: {brief(line.text)} should be type octile, height H, width W or map")
        fields[match[1] or match[3]] = match[2] or match[4]
    rows = lines[len(header) + 1 :]
    if not rows or not {"height", "width"} <= fields.keys():
        raise ValueError(f"ends at line {lines[-1].number} without a height, a width and rows after the line 'map'")
    # The header gives the size, so a title among the rows needs no guess to be found.
    level = known_map(rows, _WALLS, _FLOORS) if walls is None else drawn_map(rows, walls, only_cells=True)
    if level.shape != (int(fields["height"]), int(fields["width"])):
        raise ValueError(
            f"its header claims {fields['width']}x{fields['height']} cells, "
            f"and lines {rows[0].number} to {rows[-1].number} hold {level.width}x{level.height}"
        )
    return level
