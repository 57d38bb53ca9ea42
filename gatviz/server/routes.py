"""What gatviz adds to Streamlit's HTTP: the viewer's data and script, and the lessons' results."""

import gzip
import hashlib
import json
import secrets
import threading
from collections.abc import Callable
from typing import ClassVar
from weakref import WeakValueDictionary

import plotly
from plotly.offline import get_plotlyjs
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gatviz.core.caching import made_once
from gatviz.messages import LANGUAGES, speaking

PLOTLY_URL = f"/gatviz/plotly-{plotly.__version__}.js"
LESSONS_URL = "/gatviz/lessons"
FIRST_DRAWING_SENT = threading.Event()
_SCRIPT = "text/javascript; charset=utf-8"
_KEPT_FOR_GOOD = {
    "Content-Encoding": "gzip",
    "Cache-Control": "public, max-age=31536000, immutable",
}


class Published:
    """JSON that the browser can fetch, at an unguessable address, while this object lives."""

    _by_token: ClassVar["WeakValueDictionary[str, Published]"] = WeakValueDictionary()

    def __init__(self, make: Callable[[], object]) -> None:
        """`make` is called when the JSON is first needed."""
        token = secrets.token_urlsafe(24)
        self.url = f"/gatviz/data/{token}"
        self._make = make
        self._body = b""
        self._lock = threading.Lock()
        self._by_token[token] = self

    def body(self) -> bytes:
        with self._lock:
            if not self._body:
                self._body = gzip.compress(json.dumps(self._make()).encode(), compresslevel=1)
            return self._body

    @classmethod
    def respond(cls, request: Request) -> Response:
        found = cls._by_token.get(request.path_params["token"])
        if found is None:
            return Response(status_code=404)
        FIRST_DRAWING_SENT.set()
        headers = {"Content-Encoding": "gzip", "Cache-Control": "private, max-age=3600"}
        return Response(found.body(), media_type="application/json", headers=headers)


@made_once
def plotly_script() -> bytes:
    """Under a global name of its own, leaving `Plotly` to Streamlit's copy."""
    before = "{ const theirs = window.Plotly;"
    after = "window.gatvizPlotly = Plotly; window.Plotly = theirs }"
    return gzip.compress(f"{before}\n{get_plotlyjs()}\n;{after}".encode(), compresslevel=1)


def _send_plotly(_request: Request) -> Response:
    return Response(plotly_script(), media_type=_SCRIPT, headers=_KEPT_FOR_GOOD)


_modules: dict[str, bytes] = {}


def module_url(source: str) -> str:
    """Serve a script at an address that changes with it, so that a browser can keep it."""
    name = hashlib.sha256(source.encode()).hexdigest()[:16]
    _modules[name] = gzip.compress(source.encode(), compresslevel=1)
    return f"/gatviz/modules/{name}.js"


def _send_module(request: Request) -> Response:
    body = _modules.get(request.path_params["name"])
    if body is None:
        return Response(status_code=404)
    return Response(body, media_type=_SCRIPT, headers=_KEPT_FOR_GOOD)


@made_once
def lesson_script(lesson: int, language: str) -> bytes:
    from gatviz.course.results import results_script

    with speaking(language, to_screen=True):
        return gzip.compress(results_script(lesson).encode())


def _send_lesson(request: Request) -> Response:
    from gatviz.course.script import LESSONS

    lesson = request.path_params["lesson"]
    language = request.path_params["language"]
    if lesson not in LESSONS or language not in LANGUAGES:
        return Response(status_code=404)
    FIRST_DRAWING_SENT.set()
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-cache"}
    return Response(lesson_script(lesson, language), media_type=_SCRIPT, headers=headers)


ROUTES = [
    Route("/{prefix:path}gatviz/data/{token}", Published.respond),
    Route("/{prefix:path}" + PLOTLY_URL[1:], _send_plotly),
    Route("/{prefix:path}gatviz/modules/{name}.js", _send_module),
    Route("/{prefix:path}" + LESSONS_URL[1:] + "/{language}/{lesson:int}.js", _send_lesson),
]
