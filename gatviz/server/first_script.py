"""Puts a script in the app's HTML, for what must run before Streamlit does anything."""

from pathlib import PurePosixPath

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_END_OF_HEAD = b"</head>"
# Without these the page comes whole and uncompressed, and never from a cache with an older script.
_UNHEEDED = ("accept-encoding", "if-none-match", "if-modified-since", "range")


class FirstScript:
    def __init__(self, app: ASGIApp, script: str) -> None:
        self.app = app
        self.tag = f"<script>{script}</script>".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _asks_for_a_page(scope):
            return await self.app(scope, receive, send)
        asked = MutableHeaders(scope=scope)
        for name in _UNHEEDED:
            del asked[name]

        async def send_with_script(message: Message) -> None:
            if message["type"] == "http.response.start":
                del MutableHeaders(scope=message)["content-length"]
            elif message["type"] == "http.response.body":
                message["body"] = message["body"].replace(_END_OF_HEAD, self.tag + _END_OF_HEAD)
            await send(message)

        await self.app(scope, receive, send_with_script)


def _asks_for_a_page(scope: Scope) -> bool:
    """A download may be HTML too, but its address ends in an extension."""
    if scope["type"] != "http":
        return False
    takes_html = "text/html" in Headers(scope=scope).get("accept", "")
    is_file = bool(PurePosixPath(scope["path"]).suffix) and not scope["path"].endswith("/")
    return takes_html and not is_file
