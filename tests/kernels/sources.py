"""Reads the package's source to find its kernels, and all that compiled code can reach by name."""

import ast
from functools import cache
from pathlib import Path

import fastgen

PACKAGE = Path(fastgen.__file__).parent
KERNELS = {"kernel", "stoppable_kernel"}
COMPILING = {*KERNELS, "helper", "inlined", "allocating", "intrinsic"}


def file_of(module):
    path = PACKAGE.parent.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def statements(module):
    return ast.parse(file_of(module).read_text("utf-8")).body


def decorated_with(decorators):
    """The `(module, name)` of each such function."""
    found = set()
    for file in set(PACKAGE.rglob("*.py")) - set(PACKAGE.rglob("hook-*.py")):  # A hook is no module.
        module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        for statement in statements(module):
            if decorators & set(map(ast.unparse, getattr(statement, "decorator_list", ()))):
                found.add((module, statement.name))
    return found


def reached_from(starts):
    """The `(module, name)` of all in the package that these use, directly or not."""
    reached = set()
    waiting = list(starts)
    while waiting:
        fresh = set(_used_by(*waiting.pop())) - reached
        reached |= fresh
        waiting += fresh
    return reached


def _used_by(module, name):
    head, _, rest = name.partition(".")
    for statement in statements(module):
        if isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                if (alias.asname or alias.name) == head and statement.module.startswith("fastgen"):
                    is_module = file_of(inner := f"{statement.module}.{alias.name}").exists()
                    yield (inner, rest) if is_module else (statement.module, alias.name)
        elif head in _defined_by(statement):
            yield from ((module, used) for used in _names_in(statement))


def _defined_by(statement):
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _names_in(node):
    """Annotations and decorators are left out, since they never become machine code."""
    if isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)):
        yield ast.unparse(node)
        return
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "decorator_list"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _names_in(child)
