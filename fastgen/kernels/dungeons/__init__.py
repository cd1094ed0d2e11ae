"""Walks, corridors, mazes, partitions and rooms."""

from typing import TYPE_CHECKING

from fastgen.kernels.lazy import loader_for

if TYPE_CHECKING:
    from fastgen.kernels.dungeons import corridors as corridors
    from fastgen.kernels.dungeons import drunkard as drunkard
    from fastgen.kernels.dungeons import maze as maze
    from fastgen.kernels.dungeons import partition as partition
    from fastgen.kernels.dungeons import rooms as rooms
    from fastgen.kernels.dungeons import walks as walks
    from fastgen.kernels.dungeons import wandering as wandering
else:
    __getattr__ = loader_for(__name__)
