"""What all readers share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastgen.geometry import Area


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever a bad file makes a parser raise into one ValueError that names the file."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise
        own = type(error) in (ValueError, TypeError)
        cause = str(error) if own else f"cannot be read ({type(error).__name__}: {error})"
        raise ValueError(f"{path}: {' '.join(cause.split())}") from error


def window_of(shape: tuple[int, ...], window: Area | None) -> Area:
    """`window`, which must lie in a map of this shape, or else all of that map."""
    whole = Area(0, 0, shape[-1], shape[-2])
    if window and window.within(whole) != window:
        raise ValueError(f"window={tuple(window)}: should lie within the {whole.width}x{whole.height} map")
    return window or whole
