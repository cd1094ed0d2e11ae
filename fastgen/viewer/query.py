"""What a request asks about."""

from collections.abc import Mapping
from typing import NamedTuple

from fastgen.core.checks import bad_value, rectangle
from fastgen.core.geometry import Area
from fastgen.formats.saved import Saved
from fastgen.viewer.limits import is_huge
from fastgen.viewer.opened import Opened
from fastgen.viewer.scene import Scene, from_file, from_settings


class Query(NamedTuple):
    values: Mapping[str, str]
    file: Opened | None
    restart: str = "fastgen view"  # This command starts the server again as it is now.

    @property
    def saved(self) -> Saved | None:
        """The file, if the request is about that and not about some settings."""
        return self.file.saved if self.file and "settings" not in self.values else None

    def scene(self) -> Scene:
        if self.saved:
            return from_file(self.saved, self.numbers("map", "0")[0])
        return from_settings(self.values.get("settings", ""))

    def focus(self, scene: Scene) -> Area:
        """What is measured, coloured and downloaded: all of the map, or the part of a huge one that is in view."""
        return self.area("focus") if is_huge(scene.bounds) else scene.bounds

    def area(self, name: str) -> Area:
        return rectangle(name, self.numbers(name, ""), 1)

    def numbers(self, name: str, default: str) -> list[int]:
        text = self.values.get(name) or default
        try:
            return [int(part) for part in text.split(",")]
        except ValueError:
            raise bad_value(name, text, "should be written in whole numbers") from None
