"""The `fastgen` command. Data goes to stdout or the file, and all else to stderr."""

import atexit
import gc
import os
import signal
import sys
from typing import Any

import click

from fastgen.cli.messages import one_line_messages


class _Commands(click.Group):
    def main(self, *arguments: Any, **settings: Any) -> Any:
        """Most of a short command's time goes to imports, so the process is prepared before any of the large ones."""
        # Collecting garbage during the imports, and again at exit, would take a fifth of the time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        # numpy would start threads for linear algebra, which no command gains from.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # On Windows, click would expand ~, * and variables in every argument, such as the symbols of --walls "~#".
        settings["windows_expand_args"] = False
        from fastgen.cli.commands import COMMANDS

        for command in COMMANDS:
            self.add_command(command)
        return super().main(*arguments, **settings)

    @one_line_messages()
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args)

    @one_line_messages()
    def invoke(self, ctx: click.Context) -> Any:
        return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="fastgen-maps")
def main() -> None:
    """Generate 2D tile maps, fast."""
    # Let SIGTERM raise SystemExit, so that a half-written file is removed on the way out.
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, usual))
