"""The `fastgen` command. Data goes to stdout or the file, and all else to stderr."""

import atexit
import gc
import signal
import sys

import click

from fastgen.cli import convert, info, view, warm
from fastgen.cli.generate import recipe_commands, run_file
from fastgen.cli.messages import OneLineErrors


@click.group(cls=OneLineErrors, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="fastgen-maps")
def main() -> None:
    """Generate 2D tile maps, fast."""
    # Collecting garbage while numba loads, and again at exit, would take a fifth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Let SIGTERM raise SystemExit, so that a half-written file is removed on the way out.
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, usual))


for _command in (*recipe_commands(), run_file, convert.convert, info.info, view.view, warm.warm):
    main.add_command(_command)
