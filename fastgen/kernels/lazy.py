"""Modules that load on first use, so that importing fastgen imports neither numba nor scipy."""

import importlib.util
from collections.abc import Callable
from types import ModuleType

from fastgen.core.threads import undisturbed


def loader_for(package: str) -> Callable[[str], ModuleType]:
    """The `__getattr__` of a package."""

    def load(name: str) -> ModuleType:
        with undisturbed():
            if not importlib.util.find_spec(f"{package}.{name}"):
                raise AttributeError(name)
            return importlib.import_module(f"{package}.{name}")

    return load
