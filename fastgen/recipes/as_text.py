"""Fields and stages as they are typed on a command line or in an address.

>>> stages_from_text(["smooth:2,rule=B3/S23", "cull:min-floor=20"])
[Smooth(2, rule='B3/S23'), Cull(min_floor=20)]
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from fastgen.core.checks import bad_value
from fastgen.fields.text import QUOTED
from fastgen.pipeline.declaration import Declaration, parameters
from fastgen.pipeline.stage import Stage
from fastgen.recipes.as_data import from_table, kind_named, plain_fields

PYTHON_TYPES = {"integer": int, "number": float, "string": str, "boolean": bool}

_KEY = re.compile(r"(?:^|,)\s*([A-Za-z][\w-]*)\s*=")
_KEY_AFTER_PICTURE = re.compile(r"(?:^|,)\s*([A-Za-z][\w-]+)\s*=")  # In a picture, `,x=` is three symbols.
# A whole value may stand in double quotes. Within them, two double quotes stand for one.
_QUOTED_VALUE = re.compile(r'\s*"((?:[^"]|"")*+)"\s*(?=,|\Z)')
_QUOTED_OR_PUNCTUATION = re.compile(rf"{QUOTED}|[(),]")


def flag(name: str) -> str:
    return name.replace("_", "-")


def field_texts(part: Declaration) -> dict[str, str]:
    """The fields that are not at their defaults."""
    fields = plain_fields(part, defaults=False)
    return {name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in fields.items()}


def typed(text: str, schema: dict[str, Any]) -> object:
    """Convert text to a parameter's type. If that fails it stays text, for the parameter to refuse in its own words."""
    if schema["type"] == "boolean":
        return {"true": True, "false": False}.get(text.lower(), text)
    with suppress(ValueError):
        return PYTHON_TYPES[schema["type"]](text)
    return text


def stage_text(stage: Declaration) -> str:
    schemas = parameters(type(stage))
    fields = ",".join(f"{name}={_quoted(text, schemas[name])}" for name, text in field_texts(stage).items())
    name = type(stage).__name__.lower()
    return f"{name}:{fields}" if fields else name


def stages_from_text(texts: Iterable[str]) -> list[Stage]:
    """Read stages from their texts. Each is `name` or `name:key=value,...`, and the first key may be left out."""
    return [from_table("stage", _table(text)) for text in texts]


def _quoted(text: str, schema: dict[str, Any]) -> str:
    """A value goes in quotes if some of it could pass for a key or a quote, as a picture's symbols can."""
    if "expression" in schema or not {"=", '"'} & set(text):
        return text
    return '"' + text.replace('"', '""') + '"'


def _unquoted(text: str) -> str:
    quoted = _QUOTED_VALUE.fullmatch(text)
    return quoted[1].replace('""', '"') if quoted else text.strip()


def _table(text: str) -> dict[str, Any]:
    name, _, listed = text.partition(":")
    table: dict[str, Any] = {"stage": name.strip()}
    schemas = parameters(kind_named("stage", table["stage"]))
    for key, value in _pairs(listed, schemas):
        if key in table:
            raise bad_value("stage", text, f"gives {key} twice")
        table[key] = typed(_unquoted(value), schemas[key]) if key in schemas else value
    return table


def _pairs(listed: str, schemas: dict[str, dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Each key and its value. A value may hold commas, and within quotes or brackets even `,key=`."""
    listed = listed.lstrip()
    first = next(iter(schemas))
    if listed and not _key_pattern(schemas[first]).match(listed):
        listed = f"{first}={listed}"
    found = _KEY.match(listed)
    while found:
        key, start = found[1].replace("-", "_").lower(), found.end()
        schema = schemas.get(key, {})
        found = _key_pattern(schema).search(listed, _least_end(listed, start, schema))
        yield key, listed[start : found.start() if found else None]


def _key_pattern(before: dict[str, Any]) -> re.Pattern[str]:
    return _KEY_AFTER_PICTURE if "row_end" in before else _KEY


def _least_end(listed: str, start: int, schema: dict[str, Any]) -> int:
    """How far the value at `start` reaches at least. An expression runs to a comma outside brackets and quotes."""
    if quoted := _QUOTED_VALUE.match(listed, start):
        return quoted.end()
    if "expression" not in schema:
        return start
    depth = 0
    for found in _QUOTED_OR_PUNCTUATION.finditer(listed, start):
        depth += (found[0] == "(") - (found[0] == ")")
        if found[0] == "," and depth <= 0:
            return found.start()
    return len(listed)
