"""A class that explores on one server, from a cold start with an empty store.

Everything stays on loopback, and each class ends after CROWD_MINUTES (default 2, at most 60).
"""

import asyncio
import os
import random
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import psutil

import gatviz
from benchmarks.measure import Row, duration, timed, waits_row, watching_memory
from benchmarks.sessions import Session, Tally, visiting
from gatviz.ui.progress import POLL_SECONDS
from tests.browser.driver import Server, serving

VISITORS, TRAINERS = 30, 3
TRAININGS = 80
THINKING_SECONDS = (1, 5)
GRAPHS = ("two-clues", "karate", "les-miserables")
IDS = {name: gatviz.load_graph(name).ids for name in GRAPHS}


async def _student(session: Session, rng: random.Random) -> None:
    async def click(page: str, query: dict[str, Any]) -> None:
        await asyncio.sleep(rng.uniform(*THINKING_SECONDS))
        await session.rerun(page, query)

    await session.rerun("", {})
    while True:
        for graph in rng.sample(GRAPHS, len(GRAPHS)):
            for node in rng.sample(IDS[graph], 6):
                await click("", {"graph": graph, "head": rng.randrange(2), "node": node})
            await click("compare", {"graph": graph})


async def _trainer(session: Session, _rng: random.Random) -> None:
    """Trains Cora's paper preset again and again, watching the curves."""
    page = "train", {"graph": "cora"}
    await session.rerun(*page)
    while True:
        seed = {"id": session.widgets["Seed"], "double_value": next(session.tally.seeds)}
        await session.rerun(*page, seed)
        await session.rerun(*page, seed, {"id": session.widgets["Train"], "trigger_value": True})
        while session.polled:
            await asyncio.sleep(POLL_SECONDS)
            await session.rerun(*page, seed)
        session.tally.trained += 1
        await session.rerun(*page)


async def _hold_class(server: Server, students: int, trainers: int) -> Tally:
    async def visit(number: int) -> None:
        async with visiting(server, tally, number) as session:
            await (_student if number < students else _trainer)(session, random.Random(number))

    tally, minutes = Tally(), min(60.0, float(os.environ.get("CROWD_MINUTES", 2)))
    visits = [asyncio.create_task(visit(number)) for number in range(students + trainers)]
    failed, _ = await asyncio.wait(visits, timeout=60 * minutes)
    tally.errors += [repr(task.exception()) for task in failed]
    return tally


def _row(what: str, tally: Tally) -> Row:
    times = [seconds for page, seconds in tally.reruns if page != "train"]
    return waits_row(what, times, tally.errors)


def crowd() -> Iterator[Row]:
    gatviz.load_graph("cora")  # the server itself downloads nothing here
    with serving() as server, watching_memory(server.pid, every=0.5) as memory:
        tally = asyncio.run(_hold_class(server, VISITORS, TRAINERS))
    yield _row(f"{VISITORS} visitors, beside {tally.trained} Cora trainings", tally)
    yield Row("Peak memory, without the training processes", f"{max(memory) / 1e6:,.0f} MB")


def trainings() -> Iterator[Row]:
    """Whether the server's memory levels off, as one visitor trains and views run after run."""
    gatviz.load_graph("cora")  # without it the server would train nothing, and stay level

    async def train_and_view(server: Server) -> list[int]:
        sizes = []
        async with visiting(server, Tally(), 0) as session:
            for seed in range(TRAININGS):
                link = {"graph": "cora", "run": f"epochs:60,seed:{seed}"}
                await session.rerun("compare", link)
                while session.polled:
                    await asyncio.sleep(POLL_SECONDS)
                    await session.rerun("compare", link)
                sizes.append(psutil.Process(server.pid).memory_info().rss)
        return sizes

    with serving() as server:
        sizes = np.array(asyncio.run(train_and_view(server))) / 1e6
    quarters = sizes.reshape(4, -1).mean(axis=1)
    yield Row(
        f"The server's memory in each quarter of {TRAININGS} Cora trainings",
        ", ".join(f"{size:,.0f} MB" for size in quarters),
        "under 5% more in the last",
        quarters[3] < 1.05 * quarters[2],
    )


def report_card() -> Iterator[Row]:
    for name, most in (("cora", 1), ("tolokers", 3)):
        run = gatviz.train(gatviz.load_graph(name), epochs=10)
        measures = timed(partial(gatviz.head_report, run.attention()))
        whole = timed(partial(gatviz.head_report, run))
        result = f"{duration(measures)}; with the interventions {duration(whole)}"
        yield Row(f"The report card's measures, {name}", result, f"≤ {most} s", measures <= most)
