"""A class on one server. Its visitors speak Streamlit's protocol: 30 browsers would fill the cores.

Everything stays on loopback, and ends after CROWD_MINUTES (default 10, at most 60).
"""

import asyncio
import json
import os
import random
import time
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

import gatviz
from benchmarks.measure import Row, duration, watching_memory
from gatviz.lessons.experiments import CROSSINGS, DEPTHS, KEYS, NOISES, SEEDS
from gatviz.ui.progress import POLL_SECONDS
from gatviz.ui.server import VISITOR_COOKIE
from tests.browser.driver import Server, serving

VISITORS, TRAINERS = 30, 3
THINKING_SECONDS = (1, 5)
# Each lesson's controls, as they appear in its link.
CONTROLS: dict[int, dict[str, Sequence[Any]]] = {
    1: {"weight": [1, 2, 3, 6]},
    2: {"step": ["project", "halves", "exp", "normalise", "sum"], "node": list("ABCDE")},
    3: {"stage": ["scores", "mask", "softmax"]},
    4: {"seed": SEEDS},
    5: {"merge": ["concat", "mean"], "remove": ["none", 0, 1]},
    6: {"crossing": CROSSINGS, "noise": NOISES},
    7: {"keys": KEYS},
    8: {"layers": DEPTHS, "node": list(range(34))},
}


class Session:
    """One open tab. It records how long each rerun takes, with the drawing's data."""

    def __init__(self, server: Server, socket: ClientConnection, tally: "Tally") -> None:
        self.server, self.socket, self.tally = server, socket, tally
        self.cached: dict[str, ForwardMsg] = {}
        self.fetched: set[str] = set()
        self.widgets: dict[str, str] = {}  # ids by label
        self.polled = ""

    async def rerun(self, page: str, query: dict[str, Any], *states: dict[str, Any]) -> None:
        message, started = BackMsg(), time.perf_counter()
        request = message.rerun_script
        request.page_name, request.fragment_id = page, self.polled
        request.query_string = "&".join(f"{key}={value}" for key, value in query.items())
        request.cached_message_hashes.extend(self.cached)
        for state in states:
            request.widget_states.widgets.add(**state)
        await self.socket.send(message.SerializeToString())
        polled = ""
        async for data in self.socket:
            reply = ForwardMsg.FromString(data)
            if reply.metadata.cacheable and not reply.ref_hash:
                self.cached = dict([*self.cached.items(), (reply.hash, reply)][-20:])
            kind = (reply := self.cached.get(reply.ref_hash, reply)).WhichOneof("type")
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
        self.tally.reruns.append((page, query.get("lesson"), time.perf_counter() - started))

    async def look_at(self, element: Any) -> None:
        kind = element.WhichOneof("type")
        body = getattr(element, kind)
        if kind == "exception" or (kind == "html" and 'role="alert"' in body.body):
            self.tally.errors.append(str(body))
        elif kind in ("button", "number_input"):
            self.widgets[body.label] = body.id
        elif (
            kind == "bidi_component"
            and (url := json.loads(body.json)["overview"]) not in self.fetched
        ):
            self.fetched.add(url)
            if not await asyncio.to_thread(lambda: self.server.get(url).read()):
                self.tally.errors.append(f"{url} is gone")


class Tally:
    def __init__(self) -> None:
        self.reruns: list[tuple[str, int | None, float]] = []
        self.errors: list[str] = []
        self.seeds = count(1)  # all different, so that no training is shared
        self.trained = 0


async def _student(session: Session, rng: random.Random) -> None:
    async def click(page: str, query: dict[str, Any]) -> None:
        await asyncio.sleep(rng.uniform(*THINKING_SECONDS))
        await session.rerun(page, query)

    while True:
        for lesson, controls in CONTROLS.items():
            link: dict[str, Any] = {"lesson": lesson}
            await click("learn", link)
            for name in rng.choices(list(controls), k=3):
                await click("learn", link := link | {name: rng.choice(controls[name])})
            await click("learn", link | {"reveal": 1})
        for graph in ("two-clues", "karate", "les-miserables"):
            for node in rng.sample(gatviz.load_graph(graph).ids, 6):
                await click("", {"graph": graph, "head": rng.randrange(2), "node": node})


async def _trainer(session: Session, _rng: random.Random) -> None:
    """Trains Cora's paper preset again and again, watching the curves."""
    page = "train", {"graph": "cora"}
    await session.rerun(*page)
    while True:
        seed = {"id": session.widgets["Seed"], "double_value": next(session.tally.seeds)}
        await session.rerun(*page, seed, {"id": session.widgets["Train"], "trigger_value": True})
        while session.polled:
            await asyncio.sleep(POLL_SECONDS)
            await session.rerun(*page, seed)
        session.tally.trained += 1


async def _hold_class(server: Server, tally: Tally, seconds: float) -> None:
    async def visit(number: int) -> None:
        cookie = {"Cookie": f"{VISITOR_COOKIE}=visitor-{number}"}
        address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
        async with connect(address, additional_headers=cookie, max_size=None, proxy=None) as socket:
            role = _student if number < VISITORS else _trainer
            await role(Session(server, socket, tally), random.Random(number))

    visits = [asyncio.create_task(visit(number)) for number in range(VISITORS + TRAINERS)]
    failed, _ = await asyncio.wait(visits, timeout=seconds)
    tally.errors += [repr(task.exception()) for task in failed]


def crowd() -> Iterator[Row]:
    gatviz.load_graph("cora")  # the server itself downloads nothing here
    minutes, tally = min(60.0, float(os.environ.get("CROWD_MINUTES", 10))), Tally()
    with serving() as server, watching_memory(server.pid, every=0.5) as memory:
        asyncio.run(_hold_class(server, tally, 60 * minutes))
    yield Row("Errors", f"{len(tally.errors)} {tally.errors[:3] or ''}", "none", not tally.errors)
    times = np.array([seconds for page, _, seconds in tally.reruns if page != "train"])
    yield Row(
        f"{len(times):,} reruns by {VISITORS} visitors, beside {tally.trained} Cora trainings",
        f"{(times <= 1).mean():.1%} within 1 s; median {duration(np.median(times))}, 95th"
        f" percentile {duration(np.quantile(times, 0.95))}, slowest {duration(times.max())}",
        "95% within 1 s",
        (times <= 1).mean() >= 0.95,
    )
    slow = [
        lesson or "Explore" for page, lesson, took in tally.reruns if took > 1 and page != "train"
    ]
    yield Row("Slower ones, by lesson", str({place: slow.count(place) for place in slow}))
    tenths = [max(part) / 1e6 for part in np.array_split(memory, 10)]
    yield Row(
        f"Peak memory in each tenth of {minutes:g} minutes",
        f"{', '.join(f'{size:,.0f}' for size in tenths)} MB",
        "< 2 GB, and within 5% over the second half",
        max(tenths) < 2000 and max(tenths[5:]) <= 1.05 * tenths[4],
    )
