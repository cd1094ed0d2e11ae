"""Digests of the data in a recipe that no file can hold, such as a sketch's cells or an array in a field."""

import hashlib
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from fastgen.maps import Map
from fastgen.maps.packed import contents_digest
from fastgen.pipeline.declaration import field_values, is_users_own

_SCALARS = (type(None), bool, int, float, str, bytes)


def digest_of(value: Any) -> str:
    """A digest that is the same in every process for equal data. It does not tell one function from another."""
    return _digest(value).hex()[:32]


def holds_code(value: Any) -> bool:
    """Whether anything in this value is a user's function or object, and so may act differently in another run."""
    if type(value) in _SCALARS or _is_array(value):
        return False
    is_data = type(value) in (list, tuple, dict) or not is_users_own(type(value))
    contents = _contents(value)
    return not is_data or contents is None or any(map(holds_code, contents))


def _digest(value: Any) -> bytes:
    if type(value) in _SCALARS:
        text = hex(value) if type(value) is int else ascii(value)  # Python refuses to write a huge int in decimal.
        return hashlib.sha256(text.encode()).digest()
    digest = hashlib.sha256(type(value).__qualname__.encode())
    if _is_array(value):
        digest.update(_digest([str(value.dtype), value.shape]))
        digest.update(value.ravel().view(np.uint8))
    else:
        for each in _contents(value) or ():
            digest.update(_digest(each))
    return digest.digest()


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject


def _contents(value: Any) -> list[Any] | None:
    """The values that this one is made of, or None if it cannot be looked into."""
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, Map):
        return [contents_digest(value)]
    return [field_values(value)] if is_dataclass(type(value)) else None
