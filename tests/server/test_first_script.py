import asyncio

import pytest
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import HTMLResponse

from gatviz.server.first_script import FirstScript

PAGE = b"<head></head><body></body>"


def fetch(path):
    """As a browser asks for a page. Returns the answer's headers and its body."""
    app = FirstScript(GZipMiddleware(HTMLResponse(PAGE), minimum_size=1), "first()")
    headers = [(b"accept", b"text/html,*/*")]
    if not path.endswith(".html"):
        headers.append((b"accept-encoding", b"gzip"))
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(app({"type": "http", "path": path, "headers": headers}, None, send))
    start, body = sent
    return dict(start["headers"]), body["body"]


@pytest.mark.parametrize("path", ["/", "/compare", "/class.2027/", "/class.2027/learn"])
def test_a_page_starts_with_the_script(path):
    headers, body = fetch(path)
    assert body == b"<head><script>first()</script></head><body></body>"
    assert b"content-length" not in headers


def test_a_downloaded_page_is_left_as_it_is():
    _, body = fetch("/media/3f2a.html")
    assert body == PAGE
