"""How a recipe or a stage takes a field or a mask: as the thing itself, or as its text."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, ValidationInfo, WithJsonSchema

from fastgen.core.geometry import Area
from fastgen.fields.algebra import Field, Mask, as_field, as_mask
from fastgen.fields.expression import expressions_in
from fastgen.fields.text import read
from fastgen.pipeline.stage import Memory, Stage


def _or_its_text(convert: Callable[[str, object], Any]) -> PlainValidator:
    def validate(given: object, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        return convert(name, read(name, given) if isinstance(given, str) else given)

    return PlainValidator(validate)


_AS_TEXT = PlainSerializer(repr)

# For one that may be left out, write `MaskParameter | None`.
MaskParameter = Annotated[
    Mask, _or_its_text(as_mask), _AS_TEXT, WithJsonSchema({"type": "string", "expression": "mask"})
]
FieldParameter = Annotated[
    Field, _or_its_text(as_field), _AS_TEXT, WithJsonSchema({"type": "string", "expression": "field"})
]


class StageWithFields(Stage):
    """A stage that needs of a map whatever the fields and masks among its parameters do."""

    @property
    def halo(self) -> int:
        return max((each.halo for each in expressions_in(self)), default=0)

    @property
    def needs_whole(self) -> bool:
        return any(each.needs_whole for each in expressions_in(self))

    @property
    def memory_needed(self) -> Memory:
        return Memory(working_bytes=max((each.working_bytes for each in expressions_in(self)), default=0))

    def check(self, world: Area) -> None:
        for each in expressions_in(self):
            each.check(world)

    def cost(self) -> int:
        return 1 + sum(each.cost for each in expressions_in(self))
