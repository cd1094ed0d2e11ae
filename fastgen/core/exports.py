"""Packages that import each of their exports when it is first used."""

import logging  # noqa: F401
import os
import threading
from collections.abc import Callable
from typing import Any

import lazy_loader

# The threads that are importing an export. One lock round the imports would deadlock with Python's locks on modules.
_importers: list[int] = []
_importers_changed = threading.Condition()


def from_stub(package: str, file: str) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """The `__getattr__`, `__dir__` and `__all__` of a package whose exports are listed in its `__init__.pyi`."""
    load, list_names, names = lazy_loader.attach_stub(package, file)

    def load_before_any_fork(name: str) -> Any:
        with _importers_changed:
            _importers.append(threading.get_ident())
        try:
            return load(name)
        finally:
            with _importers_changed:
                _importers.remove(threading.get_ident())
                _importers_changed.notify_all()

    return load_before_any_fork, list_names, names


def _wait_for_imports() -> None:
    """A forked child would wait for good for the lock of a module that another thread has half imported."""
    _importers_changed.acquire()
    _importers_changed.wait_for(lambda: set(_importers) <= {threading.get_ident()})


# The last handler to be registered runs first. `logging` is imported above, so that its lock is free during the wait.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_wait_for_imports, after_in_parent=_importers_changed.release, after_in_child=_importers_changed.release
    )
