"""`.tmx`: Tiled's XML format."""

from operator import methodcaller
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from fastgen.formats.reading import cut
from fastgen.formats.stream import Stream
from fastgen.formats.tiled import Document, document_of, map_of, save_beside_tileset
from fastgen.geometry import Area
from fastgen.maps import Batch, Map

# The element for each item of a list in the document, and the lists that have an element of their own.
_ITEMS = {
    "properties": "property",
    "tilesets": "tileset",
    "tiles": "tile",
    "wangsets": "wangset",
    "colors": "wangcolor",
    "wangtiles": "wangtile",
    "objects": "object",
}
_WRAPPED = ("properties", "wangsets")
_LAYER_TAGS = {"tilelayer": "layer", "objectgroup": "objectgroup"}
_WHOLE_NUMBERS = ("width", "height", "tilewidth", "tileheight", "infinite", "firstgid")


def write(path: Path, stream: Stream) -> None:
    root = _element("map", document_of(stream))
    ElementTree.indent(root, " ")
    save_beside_tileset(path, ElementTree.tostring(root, "UTF-8", xml_declaration=True))


def _element(tag: str, fields: Document) -> Element:
    element = Element(tag)
    if tag in ("map", *_LAYER_TAGS.values()):
        del fields["type"]  # the tag says it
    if "image" in fields:
        source, width, height = (str(fields.pop(key)) for key in ("image", "imagewidth", "imageheight"))
        element.append(Element("image", source=source, width=width, height=height))
    if "data" in fields:
        element.append(Element("data", encoding=fields.pop("encoding"), compression=fields.pop("compression")))
        element[-1].text = fields.pop("data")
    if fields.pop("point", False):
        element.append(Element("point"))
    for key, value in fields.items():
        if key == "layers":
            element.extend([_element(_LAYER_TAGS[layer["type"]], layer) for layer in value])
        elif key in _ITEMS:
            parent = ElementTree.SubElement(element, key) if key in _WRAPPED else element
            parent.extend([_element(_ITEMS[key], item) for item in value])
        else:
            element.set(key, _attribute(value))
    return element


def _attribute(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(int(value) if value is bool(value) else value)


def read(path: Path, window: Area | None) -> Map | Batch:
    root = ElementTree.fromstring(path.read_bytes())
    properties = [
        {"name": each.get("name"), "value": each.get("value", each.text)}
        for each in root.findall("properties/property")
    ]
    tilesets = [_fields(each) for each in root.findall("tileset")]
    return cut(
        map_of(_fields(root) | {"properties": properties, "tilesets": tilesets, "layers": _layers(root)}), window
    )


def _fields(element: Element) -> Document:
    return {key: int(value) if key in _WHOLE_NUMBERS else value for key, value in element.items()}


def _layers(parent: Element) -> list[Document]:
    tiles = [{"type": "tilelayer", "name": each.get("name"), **_data(each)} for each in parent.findall("layer")]
    groups = [{"type": "group", "layers": _layers(each)} for each in parent.findall("group")]
    objects = {"type": "objectgroup", "objects": [each.attrib for each in parent.findall("objectgroup/object")]}
    return [*tiles, *groups, objects]


def _data(layer: Element) -> Document:
    if (data := layer.find("data")) is None:
        raise ValueError(f"its layer {layer.get('name')!r} has no data")
    text = (data.text or "").strip()
    if data.get("encoding") == "base64":
        return data.attrib | {"data": text}
    if data.get("encoding") == "csv" and text:
        return {"data": np.loadtxt([text.replace("\n", "")], np.uint32, delimiter=",", comments=None, ndmin=1)}
    return {"data": np.fromiter(map(methodcaller("get", "gid", 0), data), np.uint32)}
