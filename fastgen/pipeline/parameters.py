"""Kinds of parameter that many recipes and stages have."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, WithJsonSchema

from fastgen.core.checks import MAX_SIDE
from fastgen.maps.given import layer_name, place_name

Width = Annotated[int, Field(ge=1, le=MAX_SIDE, description="Cells across.")]
Height = Annotated[int, Field(ge=1, le=MAX_SIDE, description="Cells down.")]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
LayerName = Annotated[str, AfterValidator(layer_name)]
PlaceName = Annotated[str, AfterValidator(place_name)]


def count(description: str, least: int, most: int, *, usual: int) -> Any:
    """A whole-number parameter. Its slider ends at `usual`; larger values can be typed."""
    return Field(ge=least, le=most, description=description, json_schema_extra={"usual_maximum": usual})


def only_with(switch: str) -> Any:
    """Marks a parameter that has no effect while this other one is off."""
    return Field(json_schema_extra={"only_with": switch})


def drawing(example: str) -> WithJsonSchema:
    """Marks a parameter whose text is rows of cells, with a slash after each."""
    return WithJsonSchema({"type": "string", "examples": [example], "row_end": "/"})
