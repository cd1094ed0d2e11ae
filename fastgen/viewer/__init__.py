"""The local web page of `fastgen view`. Its server needs the `view` extra, and loads on first use."""

import shlex
import socket
from pathlib import Path
from typing import Any

from fastgen.core.extras import import_extra
from fastgen.recipes.as_text import flag

HOST = "127.0.0.1"

_LONGEST_ADDRESS = 2**21  # The address holds every field, and one of them may be a large drawing.


class Viewer:
    """Holds its port from the start, so that the address works as soon as it is known."""

    def __init__(self, file: Path | None, port: int, **load_options: Any) -> None:
        uvicorn = import_extra("uvicorn", "view")
        import_extra("starlette", "view")
        from fastgen.viewer.app import build_app
        from fastgen.viewer.opened import open_file

        opened = open_file(file, **load_options) if file else None
        try:
            self.listener = socket.create_server((HOST, port))
        except OSError as error:
            raise ValueError(f"--port {port}: {error.strerror}; try --port 0, for any free one") from None
        self.listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Otherwise small replies wait 40 ms.
        port = self.listener.getsockname()[1]
        self.address = f"http://{HOST}:{port}/"
        app = build_app(opened, _restart_command(file, port, load_options))
        protocols = {"lifespan": "off", "ws": "none", "http": "h11", "h11_max_incomplete_event_size": _LONGEST_ADDRESS}
        self.server = uvicorn.Server(uvicorn.Config(app, log_level="warning", **protocols))

    def serve(self) -> None:
        self.server.run([self.listener])


def _restart_command(file: Path | None, port: int, load_options: dict[str, Any]) -> str:
    """The command that lets a page which is still open carry on."""
    words = ["fastgen", "view", str(file)] if file else ["fastgen", "view"]
    for name, value in load_options.items():
        words += [f"--{flag(name)}", str(value)]
    return shlex.join([*words, "--port", str(port), "--no-browser"])
