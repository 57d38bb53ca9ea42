"""The web server around the pages: its settings and its start."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from gatviz.ui import worker
from gatviz.ui.navigation import PAGES, main
from gatviz.ui.routes import ROUTES, VisitorCookie

LOOPBACK, EVERYWHERE = ("127.0.0.1", "localhost", "::1"), ("0.0.0.0", "::")
# A packaged config.toml is ignored under a console script, so these are passed in.
OPTIONS = {
    "server.address": "127.0.0.1",
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 500,
    "server.showEmailPrompt": False,
    "browser.gatherUsageStats": False,
    "logger.hideWelcomeMessage": True,  # which also keeps promotional cards off the page
    "client.toolbarMode": "viewer",
    "client.showErrorDetails": "type",
    "client.showErrorLinks": False,
    "runner.postScriptGC": False,  # a full collection after each rerun stalls every visitor
    # A browser can drop a cached element that a rerun under way counts on, which ends the session.
    "global.minCachedMessageSize": 1e12,
    "theme.light.primaryColor": "#2f6fd0",
    "theme.dark.primaryColor": "#3f83e8",
}


def _load_torch_and_train() -> None:
    worker.start_one()
    # Imports make many objects and almost no garbage: collecting them is wasted, now and later.
    gc.disable()
    try:
        shared = import_module("gatviz.ui.shared_training")
    finally:
        gc.freeze()
        gc.enable()
    shared.STORE.is_shared = st.get_option("server.address") not in LOOPBACK
    threading.Thread(target=shared.warm_up, daemon=True).start()
    for page in PAGES:
        import_module(f"gatviz.ui.pages.{page}")


@asynccontextmanager
async def _warm_up(_app: object) -> AsyncIterator[None]:
    """Get the opening model ready while the browser is still loading Streamlit."""
    threading.Thread(target=_load_torch_and_train, daemon=True).start()
    host, port = st.get_option("server.address"), st.get_option("server.port")
    hosts = ["localhost", *_own_addresses()] if host in EVERYWHERE else [host]
    hosts = [f"[{each}]" if ":" in each else each for each in hosts]
    prefix = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    print("gatviz is at", *(f"http://{each}:{port}{prefix}" for each in hosts), flush=True)
    yield


def extensions(host: str | None) -> dict[str, Any]:
    """The arguments that gatviz adds to `st.App`."""
    middleware = [Middleware(VisitorCookie)]
    if host in LOOPBACK:  # or a web page could reach the app by pointing its own name at 127.0.0.1
        middleware.insert(0, Middleware(TrustedHostMiddleware, allowed_hosts=[*LOOPBACK, "[::1]"]))
    return {"middleware": middleware, "routes": ROUTES, "lifespan": _warm_up}


def serve(host: str, port: int | None, open_browser: bool, run_path: str | None) -> None:
    if run_path:
        from gatviz.archive import read_file
        from gatviz.saved import load_saved
        from gatviz.ui.shared_training import WORKSPACES

        WORKSPACES.open_on(load_saved(run_path), read_file(run_path))
    options = OPTIONS | {"server.address": host, "server.headless": not open_browser}
    if port:
        options["server.port"] = port
    if host in EVERYWHERE:
        # Given no name of its own, Streamlit asks another host for this computer's public address.
        options["browser.serverAddress"] = "localhost"
    st.App(main, **extensions(host)).run(config=options)


def _own_addresses() -> list[str]:
    import socket

    import psutil

    addresses = (each for card in psutil.net_if_addrs().values() for each in card)
    return [
        a.address for a in addresses if a.family == socket.AF_INET and a.address not in LOOPBACK
    ]
