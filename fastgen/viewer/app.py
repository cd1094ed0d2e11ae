"""The web server: the page's own files, and a route for each reply."""

import asyncio
import json
import secrets
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fastgen.core.checks import place_of
from fastgen.fields.text import span_of
from fastgen.viewer import HOST, replies
from fastgen.viewer.download import Download, download
from fastgen.viewer.opened import FileChangedError, Opened
from fastgen.viewer.query import Query
from fastgen.viewer.survey import survey
from fastgen.viewer.tiles import tile

_STATIC = Path(__file__).parent / "static"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_REPLIES = {
    reply.__name__: reply
    for reply in (replies.catalogue, replies.outline, replies.marks, replies.code, tile, survey, download)
}
_AT_ONCE = 4
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def build_app(file: Opened | None, restart: str) -> Starlette:
    turns = asyncio.Semaphore(_AT_ONCE)
    run = secrets.token_hex(8)  # With this, a page never mixes the maps of two runs of the server.

    async def answer(route: str, request: Request) -> Response:
        if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            return _response({"message": "only the viewer's own page may ask"}, 403)
        if route == "pulse":  # It waits for no turn, since a busy server is not a silent one.
            return _response(run)
        if request.query_params.get("run", run) != run:
            return _response({"message": "the server has been started again"}, 409)
        async with turns:
            if await request.is_disconnected():  # The page has moved on while this waited.
                return Response(status_code=204)
            try:
                return _response(await run_in_threadpool(_REPLIES[route], Query(request.query_params, file, restart)))
            except FileChangedError as error:
                return _response({"message": f"{error}. Stop the server, and run: {restart}"}, 400)
            except (ValueError, TypeError, MemoryError, ImportError, OSError, RecursionError) as error:
                return _response({"suspects": place_of(error), "span": span_of(error), "message": str(error)}, 400)

    routes = [Route("/", partial(_static, _STATIC / "index.html"))]
    routes += [Route(f"/{each.name}", partial(_static, each)) for each in _STATIC.iterdir() if each.suffix in _TYPES]
    routes += [Route(f"/api/{route}", partial(answer, route)) for route in (*_REPLIES, "pulse")]
    # Another Host header means that a stranger's name has been pointed at this machine.
    return Starlette(routes=routes, middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])])


async def _static(path: Path, request: Request) -> Response:
    return Response(path.read_bytes(), headers=_HEADERS, media_type=_TYPES[path.suffix])


def _response(content: Any, status: int = 200) -> Response:
    if isinstance(content, Download):
        named = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(content.name)}"}
        return Response(content.data, status, _HEADERS | named, "application/octet-stream")
    if isinstance(content, bytes):
        return Response(content, status, _HEADERS, "application/octet-stream")
    return Response(json.dumps(content), status, _HEADERS, "application/json")
