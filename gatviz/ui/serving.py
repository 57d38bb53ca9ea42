"""The web server around the pages: its settings and its start."""

import logging
import os
import threading
import time
import webbrowser
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.middleware import Middleware

from gatviz.core.errors import GatvizError
from gatviz.server import routes, warming
from gatviz.server.first_script import FirstScript
from gatviz.server.middleware import Cookies, KnownHosts
from gatviz.server.owner import LINK_PARAMETER, owner_secret
from gatviz.ui import descriptors
from gatviz.ui.navigation import PAGES, main

LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERYWHERE = ("0.0.0.0", "::")
FIRST_VISIT_SECONDS = 3  # for which a new server waits to draw its first screen
PAINTING_SECONDS = 0.7  # and then leaves the cores to the browser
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

# Visitors' threads already fill the cores, and torch's own would spin against them. It reads these
# when it is imported, which any page may do first.
os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")


def _get_ready(is_shared: bool) -> None:
    """The first screen needs no torch, whose import would only slow it down."""
    with warming.importing():
        from gatviz.server import shared_training

        shared_training.STORE.is_shared = is_shared
        import_module("gatviz.ui.explore.page")
        import_module("streamlit.emojis")  # slow, and otherwise left to the first button
    routes.plotly_script()
    routes.FIRST_DRAWING_SENT.wait(FIRST_VISIT_SECONDS)
    time.sleep(PAINTING_SECONDS)
    warming.load_torch()
    threading.Thread(target=warming.train_ahead, daemon=True).start()
    for page in PAGES:
        import_module(f"gatviz.ui.{page}.page")


def extensions(
    host: str | None, public_hosts: Sequence[str] = (), opens_browser: bool = False
) -> dict[str, Any]:
    """The arguments that gatviz adds to `st.App`."""
    public_names = _public_names(public_hosts)

    @asynccontextmanager
    async def lifespan(_app: object) -> AsyncIterator[None]:
        descriptors.raise_limit()
        descriptors.share_script_loop()
        logging.getLogger("streamlit.runtime.backend_operation_handler").addFilter(_is_unexpected)
        # A proxy may keep the browser's Origin and replace its Host.
        origins = [*st.get_option("server.corsAllowedOrigins"), *public_names]
        st.config.set_option("server.corsAllowedOrigins", origins)
        # The opening model gets ready while the browser is still loading Streamlit.
        is_shared = host not in LOOPBACK or bool(public_names)
        threading.Thread(target=_get_ready, args=(is_shared,), daemon=True).start()
        owners_link = _print_addresses(public_names)
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=(owners_link,), daemon=True).start()
        yield

    history_script = (files("gatviz.ui") / "history.js").read_text("utf-8")
    middleware = [Middleware(Cookies), Middleware(FirstScript, script=history_script)]
    if host in LOOPBACK:
        middleware.insert(0, Middleware(KnownHosts, hosts=[*LOOPBACK, *public_names]))
    return {"middleware": middleware, "routes": routes.ROUTES, "lifespan": lifespan}


def _public_names(given: Sequence[str]) -> list[str]:
    """Host names alone, though they may be given with a scheme, a port or a path."""
    given = given or os.environ.get("GATVIZ_PUBLIC_HOST", "").replace(",", " ").split()
    names = (urlsplit(each if "//" in each else f"//{each}").hostname for each in given)
    return [name for name in names if name]


def _is_unexpected(record: logging.LogRecord) -> bool:
    """A download that gatviz refuses, as that of a withdrawn link, is no fault to log."""
    error = record.exc_info[1] if record.exc_info else None
    return not (error and isinstance(error.__cause__, GatvizError))


def _print_addresses(public_names: list[str]) -> str:
    """Returns the owner's link."""
    host = st.get_option("server.address")
    port = st.get_option("server.port")
    prefix = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    hosts = ["localhost", *_own_addresses()] if host in EVERYWHERE else [host]
    hosts = [f"[{each}]" if ":" in each else each for each in hosts]
    addresses = [f"http://{each}:{port}{prefix}" for each in hosts]
    owners_link = f"{addresses[0]}/?{LINK_PARAMETER}={owner_secret().token}"
    print("gatviz is at", *addresses)
    if public_names:
        print("Through your proxy, it answers to", *public_names)
    print(
        "Your own graphs and runs are at this link; keep it to yourself:", owners_link, flush=True
    )
    return owners_link


def serve(
    host: str,
    port: int | None,
    open_browser: bool,
    run_path: str | None,
    public_hosts: Sequence[str] = (),
) -> None:
    if run_path:
        from gatviz.core.archive import read_file
        from gatviz.model.saved import load_saved
        from gatviz.server.shared_training import WORKSPACES

        WORKSPACES.open_on(load_saved(run_path), read_file(run_path))
    # Headless, since Streamlit would open the address without the owner's secret.
    options = OPTIONS | {"server.address": host, "server.headless": True}
    if port:
        options["server.port"] = port
    if host in EVERYWHERE:
        # Given no name of its own, Streamlit asks another host for this computer's public address.
        options["browser.serverAddress"] = "localhost"
    st.App(main, **extensions(host, public_hosts, open_browser)).run(config=options)


def _own_addresses() -> list[str]:
    import socket

    import psutil

    return [
        each.address
        for interface in psutil.net_if_addrs().values()
        for each in interface
        if each.family == socket.AF_INET and each.address not in LOOPBACK
    ]
