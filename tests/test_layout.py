"""Imports point down the floors only."""

import ast
from pathlib import Path

import pytest

import fastgen

PACKAGE = Path(fastgen.__file__).parent
FLOORS = {
    "cli": 7,
    "viewer": 6,
    "jobs": 5,
    "formats": 4,
    "recipes": 3,
    "algorithms": 2,
    "unity": 2,
    "kernels": 1,
}
SOURCES = sorted(path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or path.stem[0] != "_")


def imported_parts(path):
    names = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("fastgen.")}


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.relative_to(PACKAGE).as_posix())
def test_imports_point_down(path):
    part, imported = path.relative_to(PACKAGE).parts[0].removesuffix(".py"), imported_parts(path)
    assert all(FLOORS.get(other, 0) <= FLOORS.get(part, 0) for other in imported)
    assert not (part in ("cli", "viewer") and "kernels" in imported)
    assert not (part == "kernels" and "maps" in imported)
