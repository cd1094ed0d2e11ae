"""From XML to a document."""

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
    UNKNOWN,
    WRAPPED,
    Unknown,
    defaults_of,
)
from fastgen.formats.tiled.document import Document, Members, TileElements


def parse(data: bytes) -> Document:
    builder = ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
    file = builder.start("file", {})  # to catch the comments before and after the root
    ElementTree.fromstring(data, ElementTree.XMLParser(target=builder))
    root = next(each for each in file if isinstance(each.tag, str))
    around = [Unknown(position, each) for position, each in enumerate(file) if each is not root]
    return {"type": root.tag} | _fields(root) | ({AROUND: around} if around else {})


def _fields(element: Element) -> Document:
    tag = element.tag
    fields = {key: _value(key, text) for key, text in element.items()}
    fields = fields | {key: value for key, value in defaults_of(tag, fields).items() if key not in fields}
    if tag in LAYER_TYPES:
        fields["type"] = LAYER_TYPES[tag]
    if tag in EMPTY:
        fields[EMPTY[tag]] = []
    for position, child in enumerate(element):
        if child.tag in LAYER_TYPES and tag != "tile":
            fields.setdefault("layers", []).append(_fields(child))
        elif child.tag in LISTS:
            fields.setdefault(LISTS[child.tag], []).append(_fields(child))
        elif child.tag in TABLES:
            fields[child.tag] = _fields(child)
        else:
            if folded := child.tag in FOLDED:
                fields |= _taken_from(child)
            if not folded or child.attrib or len(child):
                fields.setdefault(UNKNOWN, []).append(Unknown(position, child))
    if tag == "text":
        fields["text"] = _content(element)
    if tag == "property":
        fields["value"] = _property_value(fields, element)
    return fields


def _value(key: str, text: str) -> Any:
    if key in NUMBERS:
        return _number(text)
    if key == "wangid" and "," in text:
        return [_number(each) for each in text.split(",")]
    return text not in ("0", "false") if key in SWITCHES else text


def _number(text: str) -> int | float | str:
    try:
        return float(text) if "." in text or "e" in text.lower() else int(text)
    except ValueError:
        return text


def _content(element: Element) -> str:
    return "".join([element.text or "", *(child.tail or "" for child in element)])


def _property_value(fields: Document, element: Element) -> Any:
    if fields["type"] == "class":
        return Members(fields.pop("properties", []))
    text = fields.get("value", _content(element))
    if fields["type"] == "bool":
        return text not in ("", "0", "false")
    return _number(text) if fields["type"] in ("int", "float", "object") else text


def _taken_from(child: Element) -> Document:
    """The fields that `child` gives its parent. What is left in it afterwards is unknown."""
    tag, attributes = child.tag, child.attrib
    if tag in WRAPPED:
        return {tag: [_fields(item) for item in _removed(child, ITEMS[tag])]}
    if tag in SHAPES:
        return {tag: True}
    if tag in OUTLINES:
        points = (map(_number, point.split(",")) for point in attributes.pop("points", "").split())
        return {tag: [dict(zip("xy", point, strict=True)) for point in points]}
    if tag == "data":
        return _layer_data(child)
    if "trans" in attributes:
        attributes["trans"] = "#" + attributes["trans"].removeprefix("#")
    return {key: _value(name, attributes.pop(name)) for name, key in IMAGE.items() if name in attributes}


def _removed(parent: Element, tag: str) -> list[Element]:
    found = parent.findall(tag)
    parent[:] = [child for child in parent if child.tag != tag]
    return found


def _layer_data(data: Element) -> Document:
    encoding = data.attrib.pop("encoding", None)
    fields = {"encoding": encoding, "compression": data.attrib.pop("compression", "")} if encoding == "base64" else {}
    text = _content(data).strip()
    if text or data.find("tile") is not None:
        return fields | {"data": _gids(data, text, encoding)}
    chunks = [
        {key: _value(key, text) for key, text in each.items()} | {"data": _gids(each, _content(each).strip(), encoding)}
        for each in _removed(data, "chunk")
    ]
    return fields | {"chunks": chunks}


def _gids(holder: Element, text: str, encoding: str | None) -> Any:
    if encoding == "base64":
        return text
    if encoding == "csv" and text:
        return np.loadtxt([text.replace("\n", "").removesuffix(",")], np.uint32, delimiter=",", comments=None, ndmin=1)
    return TileElements(int(tile.get("gid", 0)) for tile in _removed(holder, "tile"))
