"""Keeping a server within the number of files that a process may have open, 256 on a Mac."""

import asyncio
import sys
from contextlib import suppress
from functools import wraps
from typing import Any

WANTED = 8192


def raise_limit() -> None:
    """As far as the system allows. Each browser holds several connections."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = WANTED if hard == resource.RLIM_INFINITY else min(WANTED, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


class _LastingLoop(asyncio.SelectorEventLoop):
    def close(self) -> None:
        """The session that ends is not the only one that has this loop."""


def share_script_loop() -> None:
    """Give all sessions one event loop for their scripts, which gatviz's pages never use.

    Streamlit makes one for each session, with three descriptors, and keeps up to 128 sessions
    after their tabs have closed.
    """
    from streamlit.runtime.app_session import AppSession

    shared = _LastingLoop()
    start_session = AppSession.__init__

    @wraps(start_session)
    def start_with_shared_loop(session: AppSession, *arguments: Any, **keywords: Any) -> None:
        start_session(session, *arguments, **keywords)
        if own := getattr(session, "_script_event_loop", None):
            own.close()
            session._script_event_loop = shared

    AppSession.__init__ = start_with_shared_loop  # type: ignore[method-assign, assignment]
