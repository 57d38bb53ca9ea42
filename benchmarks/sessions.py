"""Visitors that speak Streamlit's protocol on loopback: 30 browsers would fill the cores."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from gatviz.server.middleware import VISITOR_COOKIE
from tests.browser.driver import Server


class Session:
    """One open tab. It records how long each rerun takes, with the drawing's data."""

    def __init__(self, server: Server, socket: ClientConnection, tally: "Tally") -> None:
        self.server, self.socket, self.tally = server, socket, tally
        self.fetched: set[str] = set()
        self.widgets: dict[str, str] = {}  # ids by label
        self.polled = ""

    async def rerun(self, page: str, query: dict[str, Any], *states: dict[str, Any]) -> float:
        """One that is cut off by the end of the class counts with the time that it had taken."""
        started = time.perf_counter()
        try:
            await self._rerun(page, query, states)
        finally:
            took = time.perf_counter() - started
            self.tally.reruns.append((page, took))
        return took

    async def _rerun(self, page: str, query: dict[str, Any], states: Any) -> None:
        message = BackMsg()
        request = message.rerun_script
        request.page_name, request.fragment_id = page, self.polled
        request.query_string = "&".join(f"{key}={value}" for key, value in query.items())
        for state in states:
            request.widget_states.widgets.add(**state)
        await self.socket.send(message.SerializeToString())
        polled = ""
        async for data in self.socket:
            reply = ForwardMsg.FromString(data)
            kind = reply.WhichOneof("type")
            if kind == "auto_rerun":
                polled = reply.auto_rerun.fragment_id
            elif kind == "delta" and reply.delta.HasField("new_element"):
                await self.look_at(reply.delta.new_element)
            elif (
                kind == "script_finished"
                and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN
            ):
                if reply.script_finished == reply.FINISHED_SUCCESSFULLY:  # the whole page ran
                    self.polled = polled
                break

    async def look_at(self, element: Any) -> None:
        kind = element.WhichOneof("type")
        body = getattr(element, kind)
        if kind == "exception" or (kind == "html" and 'role="alert"' in body.body):
            self.tally.errors.append(str(body))
        elif kind in ("button", "number_input"):
            self.widgets[body.label] = body.id
        elif (
            kind == "bidi_component"
            and (url := json.loads(body.json)[0].get("overview"))
            and url not in self.fetched
        ):
            self.fetched.add(url)
            if not await asyncio.to_thread(lambda: self.server.get(url).read()):
                self.tally.errors.append(f"The data of {body.id} is gone")


class Tally:
    def __init__(self) -> None:
        self.reruns: list[tuple[str, float]] = []
        self.errors: list[str] = []
        self.seeds = count(1)  # all different, so that no training is shared
        self.trained = 0


@asynccontextmanager
async def visiting(server: Server, tally: Tally, number: int) -> AsyncIterator[Session]:
    started = time.perf_counter()
    await asyncio.to_thread(lambda: server.get("/").read())
    cookie = {"Cookie": f"{VISITOR_COOKIE}=visitor-{number}"}
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    options: dict[str, Any] = {
        "max_size": None,
        "proxy": None,
        "open_timeout": 60,
        "ping_interval": None,
    }
    async with connect(address, additional_headers=cookie, **options) as socket:
        tally.reruns.append(("first page", time.perf_counter() - started))
        yield Session(server, socket, tally)
