"""A document as XML. What is not known here is carried along as it stands.

The tables say which elements and attributes stand for which fields. `parse` and `spell` use them in either direction.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from fastgen.core.checks import brief
from fastgen.formats.tiled.document import SHOWN, Document, Members, TileElements

COMPRESSION = "zlib"
BETWEEN_OBJECTS = b"\n  "

NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_is_name = re.compile(r"(\{[^}]*\})?[^\W\d][\w.-]*").fullmatch  # ElementTree puts a namespace in braces

_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_LAYER_TAGS = {kind: tag for tag, kind in _LAYER_TYPES.items()}
# The element for each item of a list, in the order that Tiled reads them, and the lists with an element of their own.
_ITEMS = {
    "properties": "property",
    "tilesets": "tileset",
    "tiles": "tile",
    "animation": "frame",
    "wangsets": "wangset",
    "colors": "wangcolor",
    "wangtiles": "wangtile",
    "objects": "object",
}
_LISTS = {tag: key for key, tag in _ITEMS.items()}
_WRAPPED = ("properties", "animation", "wangsets")
_TABLES = ("editorsettings", "chunksize", "export", "tileoffset", "grid", "transformations", "objectgroup", "text")
_SHAPES = "point", "ellipse", "capsule"
_OUTLINES = "polygon", "polyline"
_IMAGE = {"source": "image", "width": "imagewidth", "height": "imageheight", "trans": "transparentcolor"}
_FOLDED = (*_WRAPPED, *_SHAPES, *_OUTLINES, "image", "data")  # elements whose contents become their parent's fields
_CHILDREN = {*_ITEMS, *_TABLES, *_FOLDED, *_IMAGE.values(), "layers", "chunks"}

_NUMBERS = {
    *("x", "y", "width", "height", "tilewidth", "tileheight", "offsetx", "offsety", "rotation", "opacity"),
    *("id", "gid", "firstgid", "tile", "tileid", "nextlayerid", "nextobjectid", "tilecount", "columns"),
    *("margin", "spacing", "probability", "duration", "pixelsize", "compressionlevel"),
    *("parallaxx", "parallaxy", "parallaxoriginx", "parallaxoriginy", "hexsidelength", "startx", "starty"),
}
_SWITCHES = {
    *("infinite", "visible", "locked", "repeatx", "repeaty", "hflip", "vflip", "rotate", "preferuntransformed"),
    *("wrap", "bold", "italic", "underline", "strikeout", "kerning"),
}
_PROPERTY_TYPES = {bool: "bool", int: "int", float: "float", str: "string", dict: "class", list: "list"}
_TYPED_VALUES = ("property", "item")  # An item of a list is spelled like a property without a name.

# What XML leaves out and JSON's readers need.
_DEFAULTS: dict[str, Document] = dict.fromkeys(_LAYER_TYPES, SHOWN) | {
    "object": {"name": "", "type": "", "width": 0, "height": 0, "rotation": 0, "visible": True},
    "property": {"type": "string"},
    "item": {"type": "string"},
}
_EMBEDDED_TILESET = {"margin": 0, "spacing": 0}
_EMPTY = {"objectgroup": "objects", "group": "layers", "map": "tilesets", "wangset": "wangtiles"}
# These keys cannot clash with an attribute, since none has a space in its name.
_UNKNOWN = "unknown XML"
_AROUND = "XML around the map"


@dataclass
class Unknown:
    position: int
    element: Element

    def __str__(self) -> str:
        return "XML " + brief(_text_of(self.element).decode())


def _defaults_of(tag: str, fields: Document) -> Document:
    """The fields that an element has if it leaves them out. An object with a template takes them from that instead."""
    if tag == "tileset" and "source" not in fields:
        return _EMBEDDED_TILESET
    return {} if "template" in fields else _DEFAULTS.get(tag, {})


def _text_of(element: Element) -> bytes:
    element.tail = None
    return ElementTree.tostring(element, "unicode").replace("\r", "&#13;").encode()  # A bare CR would be read as LF.


def unknown_elements(fields: Document, tag: str) -> list[Element]:
    return [each.element for each in fields.get(_UNKNOWN, []) if each.element.tag == tag]


def without_unknown(part: Any) -> Any:
    """A copy that JSON can hold."""
    if isinstance(part, dict):
        return {key: without_unknown(value) for key, value in part.items() if key not in (_UNKNOWN, _AROUND)}
    return [*map(without_unknown, part)] if isinstance(part, list) else part


def parse(data: bytes) -> Document:
    builder = ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
    # This element catches the comments before and after the root.
    file = builder.start("file", {})
    ElementTree.fromstring(data, ElementTree.XMLParser(target=builder))
    root = next(each for each in file if isinstance(each.tag, str))
    around = [Unknown(position, each) for position, each in enumerate(file) if each is not root]
    return {"type": root.tag} | _fields(root) | ({_AROUND: around} if around else {})


def _fields(element: Element) -> Document:
    """Turn an element into fields. This uses the element up, so that a large map is never in memory twice."""
    tag = element.tag
    fields = _attributes(element)
    for key, value in _defaults_of(tag, fields).items():
        if key not in fields:
            fields[key] = value
    if tag in _LAYER_TYPES:
        fields["type"] = _LAYER_TYPES[tag]
    if tag in _EMPTY:
        fields[_EMPTY[tag]] = []
    if len(element):
        _read_children(element, fields)
    if tag == "text":
        fields["text"] = _content(element)
    if tag in _TYPED_VALUES:
        fields["value"] = _property_value(fields, element)
    del element[:]
    return fields


def _read_children(element: Element, fields: Document) -> None:
    tag = element.tag
    for position, child in enumerate(element):
        if child.tag in _LISTS:
            fields.setdefault(_LISTS[child.tag], []).append(_fields(child))
        elif child.tag in _LAYER_TYPES and tag != "tile":
            fields.setdefault("layers", []).append(_fields(child))
        elif child.tag in _TABLES:
            fields[child.tag] = _fields(child)
        elif child.tag == "item" and tag in _TYPED_VALUES and fields["type"] == "list":
            fields.setdefault("items", []).append(_fields(child))
        else:
            if folded := child.tag in _FOLDED:
                fields |= _taken_from(child)
            if not folded or child.keys() or len(child):
                fields.setdefault(_UNKNOWN, []).append(Unknown(position, child))


def _attributes(element: Element) -> Document:
    """The element's own table, with numbers and switches in place of their text."""
    fields: Document = element.attrib
    for key, text in fields.items():
        if key in _NUMBERS and text.isdecimal():  # Most are, so these are spared a call.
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
    **dict.fromkeys(_NUMBERS, _number),
    **dict.fromkeys(_SWITCHES, _switch),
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
    if tag in _WRAPPED:
        return {tag: [_fields(each) for each in _removed(child, _ITEMS[tag])]}
    if tag in _SHAPES:
        return {tag: True}
    if tag in _OUTLINES:
        points = (map(_number, point.split(",")) for point in child.attrib.pop("points", "").split())
        return {tag: [dict(zip("xy", point, strict=True)) for point in points]}
    if tag == "data":
        return _layer_data(child)
    attributes = child.attrib
    if "trans" in attributes:
        attributes["trans"] = "#" + attributes["trans"].removeprefix("#")
    return {key: _READERS.get(name, str)(attributes.pop(name)) for name, key in _IMAGE.items() if name in attributes}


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


def spell(document: Document) -> bytes:
    root = _element("map", {key: value for key, value in document.items() if key != _AROUND})
    ElementTree.indent(root, " ")
    elements = [root]
    for each in document.get(_AROUND, []):
        elements.insert(each.position, each.element)
    return b"\n".join([b'<?xml version="1.0" encoding="UTF-8"?>', *map(_text_of, elements), b""])


def spell_object(item: Document) -> bytes:
    return _text_of(_element("object", item))


def _element(tag: str, fields: Document) -> Element:
    element = Element(tag)
    fields = dict(fields)
    if tag == "map" or tag in _LAYER_TYPES:
        fields.pop("type", None)  # The tag says it.
    if tag == "text":
        element.text = _attribute("text", fields.pop("text", ""))
    if tag in _TYPED_VALUES:
        _spell_value(element, fields)
    unknown = fields.pop(_UNKNOWN, [])
    defaults = _defaults_of(tag, fields)
    if not fields.keys().isdisjoint(_CHILDREN):
        _spell_children(element, fields)
    for key, value in fields.items():
        if key not in defaults or value != defaults[key]:
            element.set(key, _attribute(key, value))
    for each in unknown:
        if each.element.tag in _FOLDED and (known := element.find(each.element.tag)) is not None:
            known.attrib.update(each.element.attrib)
            known.extend(each.element)
        else:
            element.insert(each.position, each.element)
    return element


def _spell_value(element: Element, fields: Document) -> None:
    """Turn the value of a property into what XML has for it: text, the properties of a class, or items."""
    value = fields.get("value")
    if isinstance(value, dict):
        value = Members([{"name": k, "type": _PROPERTY_TYPES.get(type(v)), "value": v} for k, v in value.items()])
    if isinstance(value, Members):
        del fields["value"]
        fields["properties"] = value.properties
    elif isinstance(value, list) and fields.get("type") == "list" and all(isinstance(each, dict) for each in value):
        element.extend([_element("item", item) for item in fields.pop("value")])
    elif isinstance(value, bool):
        fields["value"] = str(value).lower()


def _spell_children(element: Element, fields: Document) -> None:
    """Move the fields that XML spells as child elements out of `fields`, and into `element`."""
    if image := {name: _attribute(key, fields.pop(key)) for name, key in _IMAGE.items() if key in fields}:
        if "trans" in image:
            image["trans"] = image["trans"].removeprefix("#")
        SubElement(element, "image", image)
    element.extend([_element(key, fields.pop(key)) for key in _TABLES if isinstance(fields.get(key), dict)])
    for key in filter(fields.__contains__, _ITEMS):
        parent = SubElement(element, key) if key in _WRAPPED else element
        parent.extend([_element(_ITEMS[key], item) for item in fields.pop(key)])
    element.extend([Element(key) for key in _SHAPES if fields.pop(key, False)])
    for key in filter(fields.__contains__, _OUTLINES):
        SubElement(element, key, points=" ".join(f"{point['x']},{point['y']}" for point in fields.pop(key)))
    if element.tag == "layer":
        element.append(_data_element(fields))
    for layer in fields.pop("layers", []):
        if layer["type"] not in _LAYER_TAGS:
            raise ValueError(f"XML has no place for a layer of type {brief(layer['type'])}; save it as .tmj")
        element.append(_element(_LAYER_TAGS[layer["type"]], layer))


def _data_element(fields: Document) -> Element:
    element = Element("data")
    chunks = fields.pop("chunks", None)
    pieces = [{"data": fields.pop("data"), "height": fields.get("height", 1)}] if chunks is None else chunks
    encoding = fields.pop("encoding", "")
    compression = fields.pop("compression", "")
    if encoding == "base64":
        element.attrib = {"encoding": encoding} | ({"compression": compression} if compression else {})
    elif not any(isinstance(piece["data"], TileElements) for piece in pieces):
        element.set("encoding", "csv")
    for piece in pieces:
        holder = element
        data = piece["data"]
        if chunks:
            holder = SubElement(element, "chunk", {key: _attribute(key, piece[key]) for key in piece if key != "data"})
        if encoding == "base64":
            holder.text = data
        elif isinstance(data, TileElements):
            holder.extend([Element("tile", {"gid": str(gid)} if gid else {}) for gid in data])
        else:
            rows = np.reshape(data, (piece["height"], -1)).tolist()
            holder.text = "\n" + ",\n".join(",".join(map(str, row)) for row in rows) + "\n"
    return element


def _attribute(key: str, value: Any) -> str:
    if key == "wangid" and isinstance(value, list):
        return ",".join(map(str, value))
    if not isinstance(value, str | int | float) or not _is_name(key) or NOT_XML.search(text := str(value)):
        raise ValueError(f"XML has no place for the map's {brief(key)}: {brief(value)}; save it as .tmj")
    return str(int(value)) if isinstance(value, bool) else text
