"""A class on one server, from a cold start with an empty store.

Everything stays on loopback, and each class ends after CROWD_MINUTES (default 2, at most 60).
"""

import asyncio
import os
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import gatviz
from benchmarks.latency import BARE_PAGE, STREAMLIT
from benchmarks.measure import Row, duration, timed, watching_memory
from benchmarks.sessions import Session, Tally, visiting
from gatviz.lessons.experiments import CROSSINGS, DEPTHS, KEYS, NOISES, SEEDS
from gatviz.ui.progress import POLL_SECONDS
from tests.browser.driver import Server, Visitor, chromium, serving

VISITORS, TRAINERS, LARGE_CLASS = 30, 3, 100
TRAININGS = 80
THINKING_SECONDS, UNISON_SECONDS = (1, 5), 5
GRAPHS = ("two-clues", "karate", "les-miserables")
IDS = {name: gatviz.load_graph(name).ids for name in GRAPHS}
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


async def _student(session: Session, rng: random.Random) -> None:
    async def click(page: str, query: dict[str, Any]) -> None:
        await asyncio.sleep(rng.uniform(*THINKING_SECONDS))
        await session.rerun(page, query)

    await session.rerun("", {})
    while True:
        for lesson, controls in CONTROLS.items():
            link: dict[str, Any] = {"lesson": lesson}
            await asyncio.sleep(-time.time() % UNISON_SECONDS)  # "everyone, the next lesson"
            await session.rerun("learn", link)
            for name in rng.choices(list(controls), k=3):
                await click("learn", link := link | {name: rng.choice(controls[name])})
            await click("learn", link | {"reveal": 1})
            if lesson % 3 == 1:
                await click("compare", {"graph": rng.choice(GRAPHS)})
        for graph in GRAPHS:
            for node in rng.sample(IDS[graph], 6):
                await click("", {"graph": graph, "head": rng.randrange(2), "node": node})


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


def _row(what: str, tally: Tally, has_target: bool = True) -> Row:
    times = np.array([seconds for page, _, seconds in tally.reruns if page != "train"])
    return Row(
        f"{what}, {len(times):,} waits",
        f"{(times <= 1).mean():.1%} within 1 s; median {duration(np.median(times))}, 95th"
        f" percentile {duration(np.quantile(times, 0.95))}; errors: {tally.errors[:2] or 'none'}",
        "95% within 1 s" * has_target,
        (times <= 1).mean() >= 0.95 and not tally.errors,
    )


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


def large_crowd() -> Iterator[Row]:
    with serving() as server:
        yield _row(f"{LARGE_CLASS} visitors", asyncio.run(_hold_class(server, LARGE_CLASS, 0)))


def bare_crowd() -> Iterator[Row]:
    """The limit: what Streamlit itself can do for the large class."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bare.py").write_text(BARE_PAGE)
        with serving(command=STREAMLIT, cwd=folder) as server:
            tally = asyncio.run(_hold_class(server, LARGE_CLASS, 0))
    yield _row(f"{LARGE_CLASS} visitors of a bare Streamlit page", tally, False)


async def _together(server: Server, *steps: Any) -> list[float]:
    """The longest wait at each step, which all take at once. A step gives a student's link."""
    barrier, tally = asyncio.Barrier(VISITORS), Tally()

    async def visit(number: int) -> list[float]:
        waits = []
        async with visiting(server, tally, number) as session:
            for step in (lambda _: {"lesson": 1}, *steps):
                await barrier.wait()
                waits.append(await session.rerun("learn", step(number)))
        return waits[1:]

    waits = await asyncio.gather(*map(visit, range(VISITORS)))
    assert not tally.errors, tally.errors
    return list(np.max(waits, axis=0))


def hall() -> Iterator[Row]:
    stops = list(product(CROSSINGS, NOISES))

    def own(number: int) -> dict[str, Any]:
        return dict(
            zip(("lesson", "crossing", "noise"), (6, *stops[number % len(stops)]), strict=True)
        )

    steps = {
        "open lesson 6": (lambda _: {"lesson": 6}, 2),
        "switch Cora on": (lambda _: {"lesson": 6, "cora": 1}, 2),
        "each set their own sliders": (own, 5),
    }
    with tempfile.TemporaryDirectory() as home:
        for when in ("an empty store", "a restart"):
            with serving(GATVIZ_HOME=home) as server:
                waits = asyncio.run(_together(server, *(step for step, _ in steps.values())))
                for (what, (_, most)), wait in zip(steps.items(), waits, strict=True):
                    yield Row(
                        f"{VISITORS} {what}, just after {when}",
                        duration(wait),
                        f"≤ {most} s",
                        wait <= most,
                    )
                if when == "a restart":
                    yield from _one_visitor(server)


def _one_visitor(server: Server) -> Iterator[Row]:
    with chromium() as browser:
        visitor, waits = Visitor(browser, server.url).open("/learn"), []
        for lesson in range(2, len(CONTROLS) + 1):
            started = time.perf_counter()
            visitor.press("Next")
            visitor.page.wait_for_function(f"location.search.includes('lesson={lesson}')")
            waits.append(time.perf_counter() - started)
            visitor.settle()
    yield Row(
        "Next lesson, in a browser",
        f"{duration(min(waits))} to {duration(max(waits))}",
        "≤ 0.5 s",
        max(waits) <= 0.5,
    )


def report_card() -> Iterator[Row]:
    for name, most in (("cora", 1), ("tolokers", 3)):
        run = gatviz.train(gatviz.load_graph(name), epochs=10)
        measures = timed(partial(gatviz.head_report, run.attention()))
        whole = timed(partial(gatviz.head_report, run))
        result = f"{duration(measures)}; with the interventions {duration(whole)}"
        yield Row(f"The report card's measures, {name}", result, f"≤ {most} s", measures <= most)
