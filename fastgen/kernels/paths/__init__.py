"""Searching and measuring the floor."""

from typing import TYPE_CHECKING

from fastgen.kernels.lazy import loader_for

if TYPE_CHECKING:
    from fastgen.kernels.paths import measures as measures
    from fastgen.kernels.paths import pairs as pairs
    from fastgen.kernels.paths import queues as queues
    from fastgen.kernels.paths import roads as roads
    from fastgen.kernels.paths import search as search
    from fastgen.kernels.paths import space as space
else:
    __getattr__ = loader_for(__name__)
