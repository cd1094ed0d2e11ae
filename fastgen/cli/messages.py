"""What the command says on stderr."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

_DRAWING_OPTIONS = {"layers": "--colour layers", "places": "--marks"}


class Mistake(click.ClickException):
    exit_code = 2


class OneLineErrors(click.Group):
    """A group of commands that shows a user's mistake as one line, with exit code 2."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _as_mistake():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _as_mistake(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return super().invoke(ctx)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    from fastgen.formats.table import LeftOut  # `fastgen --help` needs no format.

    text = message.worded(_DRAWING_OPTIONS) if isinstance(message, LeftOut) else message
    click.echo(f"Warning: {text}", err=True)


@contextmanager
def _as_mistake() -> Iterator[None]:
    try:
        yield
    except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
        raise  # click deals with both of these.
    except click.UsageError as error:
        raise Mistake(error.format_message()) from None
    except OSError as error:
        raise Mistake(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from None
    except (ValueError, TypeError, MemoryError, ImportError) as error:
        raise Mistake(str(error)) from None
