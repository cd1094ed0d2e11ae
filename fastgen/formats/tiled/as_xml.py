"""A document as XML. What this module does not know is carried along as it stands."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from fastgen.core.checks import brief
from fastgen.formats.tiled.document import Document, Members, OwnObjects, TileElements

COMPRESSION = "zlib"
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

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
_SHAPES, _OUTLINES = ("point", "ellipse", "capsule"), ("polygon", "polyline")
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
_is_name = re.compile(r"(\{[^}]*\})?[^\W\d][\w.-]*").fullmatch  # ElementTree puts a namespace in braces
_PROPERTY_TYPES = {bool: "bool", int: "int", float: "float", str: "string", dict: "class"}

# What XML leaves out and JSON's readers need.
_SHOWN = {"x": 0, "y": 0, "opacity": 1, "visible": True}
_DEFAULTS: dict[str, Document] = dict.fromkeys(_LAYER_TYPES, _SHOWN) | {
    "object": {"name": "", "type": "", "width": 0, "height": 0, "rotation": 0, "visible": True},
    "property": {"type": "string"},
}
_EMBEDDED_TILESET = {"margin": 0, "spacing": 0}
_EMPTY = {"objectgroup": "objects", "group": "layers", "map": "tilesets", "wangset": "wangtiles"}
_UNKNOWN, _AROUND = "unknown XML", "XML around the map"  # no attribute has a space in its name
_OWN_OBJECTS = "own objects"  # the tag of the element that stands in for them


@dataclass
class _Unknown:
    position: int
    element: Element

    def __str__(self) -> str:
        return "XML " + brief(_text_of(self.element).decode())


def parse(data: bytes) -> Document:
    builder = ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
    file = builder.start("file", {})  # to catch the comments before and after the root
    ElementTree.fromstring(data, ElementTree.XMLParser(target=builder))
    root = next(each for each in file if isinstance(each.tag, str))
    around = [_Unknown(position, each) for position, each in enumerate(file) if each is not root]
    return {"type": root.tag} | _fields(root) | ({_AROUND: around} if around else {})


def _fields(element: Element) -> Document:
    tag = element.tag
    fields = {key: _value(key, text) for key, text in element.items()}
    fields = fields | {key: value for key, value in _defaults(tag, fields).items() if key not in fields}
    if tag in _LAYER_TYPES:
        fields["type"] = _LAYER_TYPES[tag]
    if tag in _EMPTY:
        fields[_EMPTY[tag]] = []
    for position, child in enumerate(element):
        if child.tag in _LAYER_TYPES and tag != "tile":
            fields.setdefault("layers", []).append(_fields(child))
        elif child.tag in _LISTS:
            fields.setdefault(_LISTS[child.tag], []).append(_fields(child))
        elif child.tag in _TABLES:
            fields[child.tag] = _fields(child)
        else:
            if folded := child.tag in _FOLDED:
                fields |= _taken_from(child)
            if not folded or child.attrib or len(child):
                fields.setdefault(_UNKNOWN, []).append(_Unknown(position, child))
    if tag == "text":
        fields["text"] = _content(element)
    if tag == "property":
        fields["value"] = _property_value(fields, element)
    return fields


def _defaults(tag: str, fields: Document) -> Document:
    """An object takes what it leaves out from its template, if it has one."""
    if tag == "tileset" and "source" not in fields:
        return _EMBEDDED_TILESET
    return {} if "template" in fields else _DEFAULTS.get(tag, {})


def _value(key: str, text: str) -> Any:
    if key in _NUMBERS:
        return _number(text)
    if key == "wangid" and "," in text:
        return [_number(each) for each in text.split(",")]
    return text not in ("0", "false") if key in _SWITCHES else text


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
    if tag in _WRAPPED:
        return {tag: [_fields(item) for item in _removed(child, _ITEMS[tag])]}
    if tag in _SHAPES:
        return {tag: True}
    if tag in _OUTLINES:
        points = (map(_number, point.split(",")) for point in attributes.pop("points", "").split())
        return {tag: [dict(zip("xy", point, strict=True)) for point in points]}
    if tag == "data":
        return _layer_data(child)
    if "trans" in attributes:
        attributes["trans"] = "#" + attributes["trans"].removeprefix("#")
    return {key: _value(name, attributes.pop(name)) for name, key in _IMAGE.items() if name in attributes}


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
        return np.loadtxt([text.replace("\n", "")], np.uint32, delimiter=",", comments=None, ndmin=1)
    return TileElements(int(tile.get("gid", 0)) for tile in _removed(holder, "tile"))


def unknown_elements(fields: Document, tag: str) -> list[Element]:
    return [each.element for each in fields.get(_UNKNOWN, []) if each.element.tag == tag]


def without_unknown(part: Any) -> Any:
    """A copy that JSON can hold."""
    if isinstance(part, dict):
        return {key: without_unknown(value) for key, value in part.items() if key not in (_UNKNOWN, _AROUND)}
    return [*map(without_unknown, part)] if isinstance(part, list) else part


def spell(document: Document) -> list[bytes]:
    root = _element("map", {key: value for key, value in document.items() if key != _AROUND})
    ElementTree.indent(root, " ")
    elements = [root]
    for each in document.get(_AROUND, []):
        elements.insert(each.position, each.element)
    text = b"\n".join([b'<?xml version="1.0" encoding="UTF-8"?>', *map(_text_of, elements), b""])
    for layer in document["layers"]:
        if isinstance(objects := layer.get("objects"), OwnObjects):
            text = text.replace(_text_of(Element(_OWN_OBJECTS)), "\n  ".join(map(_own_object, objects)).encode(), 1)
    return [text]


def _own_object(item: Document) -> str:
    """A large dungeon has so many that an element for each would take most of the time."""
    name = _name_attribute(item["name"])
    head = f'<object id="{item["id"]}"{name} type="{item["type"]}" x="{item["x"]}" y="{item["y"]}"'
    if "point" in item:
        return f"{head}><point /></object>"
    head += f' width="{item["width"]}" height="{item["height"]}"'
    if "properties" not in item:
        return f"{head} />"
    links = [f'<property name="{each["name"]}" type="object" value="{each["value"]}" />' for each in item["properties"]]
    return f"{head}><properties>{''.join(links)}</properties></object>"


@lru_cache
def _name_attribute(name: str) -> str:
    return _text_of(Element("a", name=name)).decode().removeprefix("<a").removesuffix(" />") if name else ""


def _text_of(element: Element) -> bytes:
    element.tail = None
    return ElementTree.tostring(element, "unicode").replace("\r", "&#13;").encode()  # a bare CR is read as LF


def _element(tag: str, fields: Document) -> Element:
    element, fields = Element(tag), dict(fields)
    if tag == "map" or tag in _LAYER_TYPES:
        fields.pop("type", None)  # the tag says it
    if tag == "text":
        element.text = _attribute("text", fields.pop("text", ""))
    if tag == "property":
        fields = _spelled_property(fields)
    unknown, defaults = fields.pop(_UNKNOWN, []), _defaults(tag, fields)
    if not fields.keys().isdisjoint(_CHILDREN):
        _add_children(element, fields)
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


def _spelled_property(fields: Document) -> Document:
    value = fields.get("value")
    if isinstance(value, dict):
        value = Members([{"name": k, "type": _PROPERTY_TYPES.get(type(v)), "value": v} for k, v in value.items()])
    if isinstance(value, Members):
        del fields["value"]
        return fields | {"properties": value.properties}
    return fields | {"value": str(value).lower()} if isinstance(value, bool) else fields


def _add_children(element: Element, fields: Document) -> None:
    """Moves them out of `fields`."""
    if image := {name: _attribute(key, fields.pop(key)) for name, key in _IMAGE.items() if key in fields}:
        if "trans" in image:
            image["trans"] = image["trans"].removeprefix("#")
        SubElement(element, "image", image)
    element.extend([_element(key, fields.pop(key)) for key in _TABLES if isinstance(fields.get(key), dict)])
    if isinstance(fields.get("objects"), OwnObjects) and fields.pop("objects"):
        SubElement(element, _OWN_OBJECTS)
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
    element, chunks = Element("data"), fields.pop("chunks", None)
    pieces = [{"data": fields.pop("data"), "height": fields.get("height", 1)}] if chunks is None else chunks
    encoding, compression = fields.pop("encoding", ""), fields.pop("compression", "")
    if encoding == "base64":
        element.attrib = {"encoding": encoding} | ({"compression": compression} if compression else {})
    elif not any(isinstance(piece["data"], TileElements) for piece in pieces):
        element.set("encoding", "csv")
    for piece in pieces:
        holder, data = element, piece["data"]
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
