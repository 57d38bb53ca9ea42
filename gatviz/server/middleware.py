"""What every request passes through: the check of its host, and the cookies that tell who asks."""

import re
import secrets
from collections.abc import Collection
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.status import HTTP_303_SEE_OTHER, HTTP_400_BAD_REQUEST, WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gatviz.server.owner import LINK_PARAMETER, owner_secret

VISITOR_COOKIE = "gatviz_visitor"
WRONG_TOKEN = "wrong_token"  # takes a wrong token's place in the address, for the page's notice
_COOKIE_RULES = f"Path=/; HttpOnly; SameSite=Lax; Max-Age={400 * 86_400}"  # browsers allow no more
_UNKNOWN_HOST = (
    "gatviz does not answer to this host name. To serve it behind a proxy, start it with"
    " --public-host NAME, or set GATVIZ_PUBLIC_HOST."
)


class KnownHosts:
    """Without this, a web page could reach the app by pointing its own name at 127.0.0.1."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self.app = app
        self.hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp
        if scope["type"] not in ("http", "websocket") or _host_name(scope) in self.hosts:
            answer = self.app
        elif scope["type"] == "http":
            answer = PlainTextResponse(_UNKNOWN_HOST, HTTP_400_BAD_REQUEST)
        else:
            answer = WebSocketClose(WS_1008_POLICY_VIOLATION)
        await answer(scope, receive, send)


def _host_name(scope: Scope) -> str:
    """Without its port, or the brackets of an IPv6 address."""
    host = HTTPConnection(scope).headers.get("host", "")
    return re.sub(r":\d+$", "", host).strip("[]").lower()


class Cookies:
    """Give each browser a secret of its own, and the owner's to one that opens the owner's link."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if LINK_PARAMETER in request.query_params:
            return await _without_token(request)(scope, receive, send)

        async def send_with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Sent again with each page, which puts off their expiry.
                if "text/html" in headers.get("content-type", ""):
                    for cookie in _renewed(request):
                        headers.append("set-cookie", cookie)
            await send(message)

        await self.app(scope, receive, send_with_cookies)


def _owner_cookie() -> str:
    secret = owner_secret()
    return f"{secret.cookie_name}={secret.cookie_value}; {_COOKIE_RULES}"


def _renewed(request: HTTPConnection) -> list[str]:
    cookies = [_owner_cookie()] if owner_secret().is_among(request.cookies) else []
    visitor = request.cookies.get(VISITOR_COOKIE, "")
    if not re.fullmatch(r"[\w-]+", visitor, re.ASCII):
        # A frame in another site is not sent its cookie, and a new one must not replace that.
        if request.headers.get("sec-fetch-dest") == "iframe" and _is_cross_site(request):
            return cookies
        visitor = secrets.token_urlsafe(24)
    return [*cookies, f"{VISITOR_COOKIE}={visitor}; {_COOKIE_RULES}"]


def _is_cross_site(request: HTTPConnection) -> bool:
    return request.headers.get("sec-fetch-site") == "cross-site"


def _without_token(request: HTTPConnection) -> Response:
    """The same address without the secret, so that no page ever has it to show or to share."""
    is_right = owner_secret().is_token(request.query_params[LINK_PARAMETER])
    query = [pair for pair in request.query_params.multi_items() if pair[0] != LINK_PARAMETER]
    if not is_right:
        query.append((WRONG_TOKEN, "1"))
    # A relative address holds behind any proxy, and cannot lead to another site.
    page = quote(request.scope["path"].rpartition("/")[2])
    address = f"./{page}?{urlencode(query)}".removesuffix("?")
    response = RedirectResponse(address, HTTP_303_SEE_OTHER)
    response.headers["cache-control"] = "no-store"
    if is_right:
        response.headers.append("set-cookie", _owner_cookie())
    return response
