"""The paths in a document, which are relative to its folder.

Tiled resolves `..` by the text of a path, where the system would follow a link first. So folders keep their links.
"""

import os
import re
from pathlib import Path
from typing import Any

from fastgen.core.checks import brief
from fastgen.formats.tiled.document import Document, Members, label

_PATHS = {
    "tilesets": ("source", "image"),
    "tiles": ("image",),
    "layers": ("image",),
    "objects": ("template",),
    "export": ("target",),
}
_NOT_RELATIVE = re.compile(r"$|[/\\:]|[A-Za-z][\w+.-]*:")  # empty, absolute, a Qt resource, a drive or a URL


def folder_of(path: Path) -> Path:
    """The absolute folder of a map or a tileset, as the user's path spells it."""
    spelled = Path(os.path.abspath(path.parent))
    real = path.parent.resolve()
    return spelled if spelled.resolve() == real else real  # They differ if that path has `..` after a link.


def located(folder: Path, path: str) -> Path:
    """Where `path` leads from `folder`. A map that was made in the folder behind a link finds its files there."""
    spelled = Path(os.path.normpath(folder / path))
    if not os.path.exists(spelled) and os.path.exists(folder / path):
        return (folder / path).resolve()
    return spelled


def relative(path: Path, folder: Path) -> str:
    """How a document in `folder` refers to `path`."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # No relative path leads to another drive of Windows.
        return path.as_posix()


def move_paths(part: Any, origin: Path, folder: Path, kind: str = "") -> None:
    """Make each path in `part` lead from `folder` to where it led from `origin`. `kind` is the key of its list."""
    if origin == folder:
        return
    if isinstance(part, list):
        for each in part:
            if kind == "properties":
                _move_property(each, label(each), origin, folder)
            else:
                move_paths(each, origin, folder, kind)
    elif isinstance(part, dict):
        for key, value in part.items():
            if key in _PATHS.get(kind, ()):
                part[key] = _moved(value, origin, folder)
            elif key != "data":
                move_paths(value, origin, folder, key)


def _move_property(typed: Document, name: str, origin: Path, folder: Path) -> None:
    """`typed` is the property `name`, or an item of a list in it."""
    if typed.get("type") == "file":
        typed["value"] = _moved(typed["value"], origin, folder)
    else:
        _move_within(typed.get("value"), name, origin, folder)


def _move_within(value: Any, name: str, origin: Path, folder: Path) -> None:
    """Move the paths in a list or a class. JSON does not say which members of a class are paths."""
    if isinstance(value, list | Members):
        for each in value.properties if isinstance(value, Members) else value:
            if isinstance(each, dict):
                _move_property(each, name, origin, folder)
    elif isinstance(value, dict):
        for member in value.values():
            if isinstance(member, str) and not _NOT_RELATIVE.match(member) and os.path.isfile(located(origin, member)):
                raise ValueError(
                    f"the property {name} holds {brief(member)}, which may be a path or text; "
                    "save the map in the folder that it came from"
                )
            _move_within(member, name, origin, folder)


def _moved(path: str, origin: Path, folder: Path) -> str:
    return path if _NOT_RELATIVE.match(path) else relative(located(origin, path), folder)
