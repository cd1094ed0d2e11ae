"""Recipes and stages declare their fields once. Checks, help, options, files and controls all read them from here."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, ClassVar, TypeVar, dataclass_transform, get_type_hints

import numpy as np
import pydantic
from pydantic.json_schema import GenerateJsonSchema

from fastgen.core.checks import bad_type, bad_value, blame, brief, suggestion

Declared = TypeVar("Declared", bound="Declaration")
Found = TypeVar("Found")

_CONFIG = pydantic.ConfigDict(strict=True, extra="forbid", arbitrary_types_allowed=True, protected_namespaces=())
_NUMBERS = frozenset([int, float, bool])


def _once_a_class(function: Callable[[type], Found]) -> Callable[[type], Found]:
    """This is `functools.cache`, whose own annotations refuse a class that defines `__hash__` for its instances."""
    return cache(function)


def is_users_own(kind: type) -> bool:
    return not kind.__module__.startswith("fastgen.")


def _check_field_names(kind: type) -> None:
    """Refuse a field under a name that one of fastgen's base classes has, since fastgen would read it as its own."""
    bases = [base for base in kind.__mro__[1:] if not is_users_own(base)]
    inherited = {field.name for base in bases if dataclasses.is_dataclass(base) for field in dataclasses.fields(base)}
    taken = {name for base in bases for name in vars(base)} - inherited
    for name, hint in inspect.get_annotations(kind).items():
        if name in taken and "ClassVar" not in str(hint):
            raise TypeError(
                f"{kind.__name__} has a field called {name}, which is a name that fastgen reads: rename the field, "
                f"or to declare that, write `{name} = ...` without a type, or a property"
            )


@dataclass_transform(frozen_default=True)
class Declaration:
    """A subclass is a frozen dataclass, whose values are checked against its annotations."""

    is_plain_data: ClassVar[bool] = True  # It is false if a file cannot hold its fields.
    _is_remembered: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        # A user's class may keep state beside its fields, so its instances are never copied from a remembered one.
        cls._is_remembered = not is_users_own(cls)
        written = cls.__doc__
        _check_field_names(cls)
        dataclasses.dataclass(frozen=True, init=False, repr=False)(cls)
        cls.__signature__ = _signature(cls)  # type: ignore[attr-defined]
        cls.__doc__ = written and _with_parameters(cls, written)

    def __init__(self, /, *values: Any, **keywords: Any) -> None:
        if self._is_remembered and _NUMBERS.issuperset(map(type, (*values, *keywords.values()))):
            vars(self).update(vars(_made_of_numbers(type(self), *values, **keywords)))  # type: ignore[arg-type]
        else:
            self._fill_in(values, keywords)

    def _fill_in(self, values: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        kind = type(self)
        names = positional(kind)
        if len(values) > len(names):
            takes = " and ".join(names) or "nothing"
            raise TypeError(f"{kind.__name__} takes {takes} by position: give {brief(values[len(names)])} its keyword")
        for name, value in zip(names, values, strict=False):
            if name in keywords:
                raise TypeError(f"{kind.__name__} got two values for {name}")
            keywords[name] = value
        plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in keywords.items()}
        try:
            vars(self).update(vars(model(kind).model_validate(plain)))
        except pydantic.ValidationError as failure:
            raise _explain(kind, failure.errors()[0]) from None
        self.__post_init__()

    def __post_init__(self) -> None:
        """Refuse values that do not go together."""

    @property
    def automatic(self) -> dict[str, Any]:
        """The values in use for the fields that may be left at None."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return field_values(self)  # Whatever was cached is left out.

    def __repr__(self) -> str:
        return as_call(self, _literal)


@lru_cache(typed=True)
def _made_of_numbers(kind: type[Declaration], /, *values: Any, **keywords: Any) -> Declaration:
    """A cached instance to copy. In a loop of `Cave(64, 64).generate()`, checks and plans would outlast the map."""
    (made := object.__new__(kind))._fill_in(values, keywords)
    return made


def unchecked(kind: type[Found], **values: Any) -> Found:
    """Make an instance from values that have been checked already. The other fields get their defaults."""
    vars(made := object.__new__(kind)).update(values)
    return made


@_once_a_class
def fields_of(kind: type) -> tuple[dataclasses.Field[Any], ...]:
    return dataclasses.fields(kind)


@_once_a_class
def positional(kind: type) -> list[str]:
    return [field.name for field in fields_of(kind) if not field.kw_only]


def field_values(made: Declaration) -> dict[str, Any]:
    return {field.name: getattr(made, field.name) for field in fields_of(type(made))}


def held_by(made: Declaration, kind: type[Declared]) -> list[Declared]:
    """Its parameters of this `kind`, also those within a list, a tuple or a dict."""
    return list(_among(field_values(made).values(), kind))


def _among(values: Iterable[object], kind: type[Declared]) -> Iterator[Declared]:
    for value in values:
        if isinstance(value, kind):
            yield value
        elif isinstance(value, list | tuple | dict):
            yield from _among(value.values() if isinstance(value, dict) else value, kind)


def chosen_fields(made: Declaration) -> dict[str, Any]:
    """The values of the fields that have no default, or differ from it."""
    values = ((field, getattr(made, field.name)) for field in fields_of(type(made)))
    return {
        field.name: value for field, value in values if field.default is dataclasses.MISSING or value != field.default
    }


def as_call(made: Declaration, literal: Callable[[Any], str]) -> str:
    """The shortest call that makes it again."""
    fields = chosen_fields(made)
    arguments = []
    for name in positional(type(made)):
        if name not in fields:
            break
        arguments.append(literal(fields.pop(name)))
    arguments += [f"{name}={literal(value)}" for name, value in fields.items()]
    return f"{type(made).__name__}({', '.join(arguments)})"


@_once_a_class
def model(kind: type) -> "type[pydantic.BaseModel]":
    """The pydantic model of a class's fields. It is made on first use, which keeps imports quick and `help` short."""
    hints = get_type_hints(kind, include_extras=True)
    fields: dict[str, Any] = {field.name: (hints[field.name], _default(field, ...)) for field in fields_of(kind)}
    return pydantic.create_model(kind.__name__, __config__=_CONFIG, **fields)


class _Schema(GenerateJsonSchema):
    def encode_default(self, dft: Any) -> Any:
        """A default that is itself declared, such as a mask, is shown as its text."""
        return repr(dft) if isinstance(dft, Declaration) else super().encode_default(dft)


@_once_a_class
def parameters(kind: type) -> dict[str, dict[str, Any]]:
    """Each field's JSON schema: its type, limits, default and description."""
    schemas = model(kind).model_json_schema(schema_generator=_Schema)["properties"]
    return {name: schema | schema.pop("anyOf", [{}])[0] for name, schema in schemas.items()}


def summary(kind: type) -> str:
    return (kind.__doc__ or "").partition("\n")[0]


def _explain(kind: type, error: Any) -> Exception:
    """One of pydantic's errors, as one line that knows its field."""
    problem = error["type"]
    value = error["input"]
    place = error["loc"][:1]
    if problem == "value_error":
        return blame(error["ctx"]["error"], *place)
    if problem == "extra_forbidden":
        hint = suggestion(place[0].lower(), [field.name for field in fields_of(kind)])
        return blame(TypeError(f"{kind.__name__} has no parameter {place[0]!r}: {hint}"), *place)
    if problem == "missing":
        return blame(TypeError(f"{kind.__name__} needs a value for {place[0]}"), *place)
    reason = error["msg"].removeprefix("Input ")
    if problem == "less_than_equal" and error["ctx"]["le"] == 1 and 2 <= value <= 100:
        reason += f"; did you mean {value / 100:g}?"
    return (bad_type if problem.endswith("_type") else bad_value)(place[0], value, reason)


def _literal(value: Any) -> str:
    return value.__name__ if inspect.isfunction(value) else repr(value)


def _default(field: dataclasses.Field[Any], none: Any) -> Any:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return none if field.default is dataclasses.MISSING else field.default


def _signature(kind: type) -> inspect.Signature:
    listed = []
    for field in sorted(fields_of(kind), key=lambda field: bool(field.kw_only)):
        way = inspect.Parameter.KEYWORD_ONLY if field.kw_only else inspect.Parameter.POSITIONAL_OR_KEYWORD
        listed.append(inspect.Parameter(field.name, way, default=_default(field, inspect.Parameter.empty)))
    return inspect.Signature(listed)


def _with_parameters(kind: type, written: str) -> str:
    """The docstring, with a line for each described field before its examples."""
    lines = []
    for field in fields_of(kind):
        notes = [getattr(each, "description", None) for each in getattr(field.type, "__metadata__", ())]
        lines += [f"    {field.name}: {note}" for note in notes if note][-1:]
    text, prompt, examples = inspect.cleandoc(written).partition(">>> ")
    arguments = "\n".join(["Args:", *lines]) if lines else ""
    return "\n\n".join(filter(None, [text.strip(), arguments, prompt + examples]))
