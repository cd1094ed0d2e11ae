"""The two kinds of measurement."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Race:
    """fastgen beside its peers. The ratio is the fastest peer's time, times `scale`, over fastgen's."""

    name: str
    ours: Callable
    peers: dict[str, Callable]
    correct: Callable  # of our result
    target: float | None = None
    scale: float | Callable = 1  # how many of the peer's jobs make one of ours; may be a function of our result
    short: bool = True  # whether the short form runs it


@dataclass(frozen=True)
class Process:
    """A new Python process, for its wall time and peak memory. It runs in an empty folder."""

    name: str
    code: str
    most_seconds: float | None = None
    most_megabytes: float | None = None
    cold: bool = False  # with no compiled kernels on disk
    short: bool = True


def command(line):
    return f"from fastgen.cli import main; main({line.split()}, standalone_mode=False)"
