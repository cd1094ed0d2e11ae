"""What the command says on stderr."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

_DRAWING_OPTIONS = {"layers": "--colour layers", "places": "--marks"}


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    from fastgen.formats.table import LeftOut  # `fastgen --help` needs no format.

    text = message.worded(_DRAWING_OPTIONS) if isinstance(message, LeftOut) else message
    click.echo(f"Warning: {text}", err=True)


@contextmanager
def one_line_messages() -> Iterator[None]:
    """Show each warning as one line, and a user's mistake too, which gives exit code 2."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            yield
    except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
        raise  # click deals with both of these.
    except click.UsageError as error:  # A new one has no context, so click prints no usage above it.
        raise click.UsageError(error.format_message()) from None
    except OSError as error:
        raise click.UsageError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from None
    except (ValueError, TypeError, MemoryError, ImportError) as error:
        raise click.UsageError(str(error)) from None
