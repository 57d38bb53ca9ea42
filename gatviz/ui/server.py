"""The web server around the pages: its settings, the visitor cookie and the viewer's data route."""

import gc
import gzip
import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = ("127.0.0.1", "localhost", "::1")
VISITOR_COOKIE = "gatviz_visitor"
# A packaged config.toml is ignored under a console script, so these are passed in.
OPTIONS = {
    "server.address": "127.0.0.1",
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 500,
    "server.showEmailPrompt": False,
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "viewer",
    "client.showErrorDetails": "type",
    "client.showErrorLinks": False,
    "runner.postScriptGC": False,  # a full collection after each rerun stalls every visitor
    "theme.light.primaryColor": "#2f6fd0",
    "theme.dark.primaryColor": "#3f83e8",
}


class Published:
    """JSON that the browser can fetch, at an unguessable address, while this object lives."""

    _by_token: ClassVar["WeakValueDictionary[str, Published]"] = WeakValueDictionary()

    def __init__(self, text: str) -> None:
        token = secrets.token_urlsafe(24)
        self.url = f"/gatviz/data/{token}"
        self.body = gzip.compress(text.encode(), compresslevel=1)
        self._by_token[token] = self

    @classmethod
    async def respond(cls, request: Request) -> Response:
        found = cls._by_token.get(request.path_params["token"])
        if found is None:
            return Response(status_code=404)
        headers = {"Content-Encoding": "gzip", "Cache-Control": "private, max-age=3600"}
        return Response(found.body, media_type="application/json", headers=headers)


class VisitorCookie:
    """Give each browser a secret, so that its runs outlive a reload and nobody else sees them."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if "text/html" in headers.get("content-type", "") or message["status"] == 304:
                    secret = secrets.token_urlsafe(24)
                    headers.append(
                        "set-cookie", f"{VISITOR_COOKIE}={secret}; Path=/; HttpOnly; SameSite=Lax"
                    )
            await send(message)

        is_new = scope["type"] == "http" and VISITOR_COOKIE not in HTTPConnection(scope).cookies
        await self.app(scope, receive, send_with_cookie if is_new else send)


def _load_torch_and_train() -> None:
    # Imports make many objects and almost no garbage: collecting them is wasted, now and later.
    gc.disable()
    try:
        import_module("gatviz.ui.service").warm_up()
    finally:
        gc.freeze()
        gc.enable()


@asynccontextmanager
async def _warm_up(_app: object) -> AsyncIterator[None]:
    """Get the opening model ready while the browser is still loading Streamlit."""
    threading.Thread(target=_load_torch_and_train, daemon=True).start()
    yield


def extensions(host: str | None) -> dict[str, Any]:
    """The arguments that gatviz adds to `st.App`."""
    middleware = [Middleware(VisitorCookie)]
    if host in LOOPBACK:  # or a web page could reach the app by pointing its own name at 127.0.0.1
        middleware.insert(0, Middleware(TrustedHostMiddleware, allowed_hosts=[*LOOPBACK, "[::1]"]))
    routes = [Route("/gatviz/data/{token}", Published.respond)]
    return {"middleware": middleware, "routes": routes, "lifespan": _warm_up}


def serve(host: str, port: int | None, open_browser: bool, run_path: str | None) -> None:
    import streamlit as st

    from gatviz.ui.navigation import main

    if run_path:
        from gatviz.training.runfile import load_saved
        from gatviz.ui.service import WORKSPACES

        WORKSPACES.opening = load_saved(run_path)
    options = OPTIONS | {"server.address": host, "server.headless": not open_browser}
    if port:
        options["server.port"] = port
    if host in ("0.0.0.0", "::"):
        # Given no name of its own, Streamlit asks another host for this computer's public address.
        options["browser.serverAddress"] = "localhost"
        print(
            "Others can open:",
            *(f"http://{ip}:{port or 8501}" for ip in _own_addresses()),
            flush=True,
        )
    st.App(main, **extensions(host)).run(config=options)


def _own_addresses() -> list[str]:
    import socket

    import psutil

    addresses = (each for card in psutil.net_if_addrs().values() for each in card)
    return [
        a.address for a in addresses if a.family == socket.AF_INET and a.address not in LOOPBACK
    ]
