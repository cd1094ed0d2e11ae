"""From XML to a document."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from fastgen.formats.tiled.as_xml.vocabulary import (
    AROUND,
    EMPTY,
    FOLDED,
    IMAGE,
    ITEMS,
    LAYER_TYPES,
    LISTS,
    NUMBERS,
    OUTLINES,
    SHAPES,
    SWITCHES,
    TABLES,
    TYPED_VALUES,
    UNKNOWN,
    WRAPPED,
    Unknown,
    defaults_of,
)
from fastgen.formats.tiled.document import Document, Members, TileElements


def parse(data: bytes) -> Document:
    builder = ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
    # This element catches the comments before and after the root.
    file = builder.start("file", {})
    ElementTree.fromstring(data, ElementTree.XMLParser(target=builder))
    root = next(each for each in file if isinstance(each.tag, str))
    around = [Unknown(position, each) for position, each in enumerate(file) if each is not root]
    return {"type": root.tag} | _fields(root) | ({AROUND: around} if around else {})


def _fields(element: Element) -> Document:
    """Turn an element into fields. This uses the element up, so that a large map is never in memory twice."""
    tag = element.tag
    fields = _attributes(element)
    for key, value in defaults_of(tag, fields).items():
        if key not in fields:
            fields[key] = value
    if tag in LAYER_TYPES:
        fields["type"] = LAYER_TYPES[tag]
    if tag in EMPTY:
        fields[EMPTY[tag]] = []
    if len(element):
        _add_children(element, fields)
    if tag == "text":
        fields["text"] = _content(element)
    if tag in TYPED_VALUES:
        fields["value"] = _property_value(fields, element)
    del element[:]
    return fields


def _add_children(element: Element, fields: Document) -> None:
    tag = element.tag
    for position, child in enumerate(element):
        if child.tag in LISTS:
            fields.setdefault(LISTS[child.tag], []).append(_fields(child))
        elif child.tag in LAYER_TYPES and tag != "tile":
            fields.setdefault("layers", []).append(_fields(child))
        elif child.tag in TABLES:
            fields[child.tag] = _fields(child)
        elif child.tag == "item" and tag in TYPED_VALUES and fields["type"] == "list":
            fields.setdefault("items", []).append(_fields(child))
        else:
            if folded := child.tag in FOLDED:
                fields |= _taken_from(child)
            if not folded or child.keys() or len(child):
                fields.setdefault(UNKNOWN, []).append(Unknown(position, child))


def _attributes(element: Element) -> Document:
    """The element's own table, with numbers and switches in place of their text."""
    fields: Document = element.attrib
    for key, text in fields.items():
        if key in NUMBERS and text.isdecimal():  # Most are, so these are spared a call.
            fields[key] = int(text)
        elif key in _READERS:
            fields[key] = _READERS[key](text)
    return fields


def _number(text: str) -> int | float | str:
    """Parse a number. Any other text stays as it is, so that it can be saved again."""
    try:
        return int(text) if text.isdecimal() or not ("." in text or "e" in text.lower()) else float(text)
    except ValueError:
        return text


def _switch(text: str) -> bool:
    return text not in ("0", "false")


def _terrains(text: str) -> Any:
    return [_number(each) for each in text.split(",")] if "," in text else text


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(NUMBERS, _number),
    **dict.fromkeys(SWITCHES, _switch),
    "wangid": _terrains,
}


def _content(element: Element) -> str:
    return "".join([element.text or "", *(child.tail or "" for child in element)])


def _property_value(fields: Document, element: Element) -> Any:
    if fields["type"] == "class":
        return Members(fields.pop("properties", []))
    if fields["type"] == "list":
        return fields.pop("items", [])
    text = fields["value"] if "value" in fields else _content(element)
    if fields["type"] == "bool":
        return text not in ("", "0", "false")
    return _number(text) if fields["type"] in ("int", "float", "object") else text


def _taken_from(child: Element) -> Document:
    """The fields that `child` gives its parent. What is left in it afterwards is unknown."""
    tag = child.tag
    if tag in WRAPPED:
        return {tag: [_item(each) for each in _removed(child, ITEMS[tag])]}
    if tag in SHAPES:
        return {tag: True}
    if tag in OUTLINES:
        points = (map(_number, point.split(",")) for point in child.attrib.pop("points", "").split())
        return {tag: [dict(zip("xy", point, strict=True)) for point in points]}
    if tag == "data":
        return _layer_data(child)
    attributes = child.attrib
    if "trans" in attributes:
        attributes["trans"] = "#" + attributes["trans"].removeprefix("#")
    return {key: _READERS.get(name, str)(attributes.pop(name)) for name, key in IMAGE.items() if name in attributes}


def _item(element: Element) -> Document:
    """As `_fields`. A plain property is read only once, since every room and door has the same ones."""
    attributes = element.attrib
    is_plain = "value" in attributes and not len(element) and attributes.get("type") in ("string", "bool", None)
    return _plain_item(element.tag, *attributes.items()).copy() if is_plain else _fields(element)


@lru_cache(maxsize=64)
def _plain_item(tag: str, *attributes: tuple[str, str]) -> Document:
    return _fields(Element(tag, dict(attributes)))


def _removed(parent: Element, tag: str) -> list[Element]:
    found = parent.findall(tag)
    parent[:] = [child for child in parent if child.tag != tag] if len(found) < len(parent) else []
    return found


def _layer_data(data: Element) -> Document:
    encoding = data.attrib.pop("encoding", None)
    fields = {"encoding": encoding, "compression": data.attrib.pop("compression", "")} if encoding == "base64" else {}
    text = _content(data).strip()
    if text or data.find("tile") is not None:
        return fields | {"data": _gids(data, text, encoding)}
    chunks = [
        _attributes(each) | {"data": _gids(each, _content(each).strip(), encoding)} for each in _removed(data, "chunk")
    ]
    return fields | {"chunks": chunks}


def _gids(holder: Element, text: str, encoding: str | None) -> Any:
    if encoding == "base64":
        return text
    if encoding == "csv" and text:
        return np.loadtxt([text.replace("\n", "").removesuffix(",")], np.uint32, delimiter=",", comments=None, ndmin=1)
    return TileElements(int(tile.get("gid", 0)) for tile in _removed(holder, "tile"))
