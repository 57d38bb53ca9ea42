"""The course: how quickly its controls answer, and a hall of students who take it at once.

One real browser takes the course, and each student then asks for the very files that it asked for.
Hundreds of browsers would measure the cores that they share, and not the server.
"""

import asyncio
import gzip
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Response

from benchmarks.measure import Row, duration, spread, waits_row
from benchmarks.sessions import Tally, visiting
from benchmarks.viewer import wait_until_idle
from gatviz.site.folder import write_site
from gatviz.site.gallery import shipped_exhibits
from gatviz.site.pages import site_files
from tests.browser.driver import Server, Visitor, chromium, serving
from tests.browser.learning import COURSE, Student

APP_STUDENTS = 100
SITE_STUDENTS = 300
ARRIVING_SECONDS = 10
READING_SECONDS = (2, 8)  # on each lesson
CONNECTIONS = 6  # that a browser opens to one host
REDRAW_TARGET = 0.1
# From each change of a control until the browser has painted it.
REDRAW_TIMES = """async ({ course }) => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const { desk } = course.opened.get(course.place.lesson);
  const times = [];
  for (const setting of desk.settings.filter(({ root }) => root?.checkVisibility())) {
    const others = setting.stops.filter((stop) => stop !== setting.value).slice(0, 12);
    for (const stop of others.length ? [...others, setting.value] : []) {
      await new Promise((done) => setTimeout(done, 150));
      const started = performance.now();
      setting.set(stop);
      await painted();
      if (!course.root.dataset.ready) throw Error("not drawn");
      times.push((performance.now() - started) / 1000);
    }
  }
  return times;
}"""


@contextmanager
def written_site() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        makers = site_files(shipped_exhibits())
        write_site(Path(folder), {name: make() for name, make in makers.items()})
        yield Path(folder)


def lessons() -> Iterator[Row]:
    """In the app, with each answer revealed, where there is most to draw."""
    with serving() as server, chromium() as browser:
        visitor = Visitor(browser, server.url).open("/learn?present=1", COURSE)
        wait_until_idle(server)
        student = Student(visitor)
        sent = visitor.messages_sent
        for lesson in range(1, 10):
            student.is_at(f"{lesson} question").page.keyboard.press("PageDown")
            times = student.is_at(f"{lesson} answer").root.evaluate(REDRAW_TIMES)
            median = statistics.median(times)
            result = f"median {duration(median)}, slowest {duration(max(times))} of {len(times)}"
            yield Row(
                f"Lesson {lesson}'s controls", result, "≤ 100 ms", max(times) <= REDRAW_TARGET
            )
            student.page.keyboard.press("PageDown")
        reruns = visitor.messages_sent - sent
        yield Row("Messages to the server", str(reruns), "0", reruns == 0)


@dataclass
class Visit:
    """What a browser asks for."""

    first_seconds: float = 0
    first: list[str] = field(default_factory=list)  # until the first lesson is drawn
    later: list[str] = field(default_factory=list)  # one for each lesson after it


def _recorded(server: Server, path: str) -> Visit:
    paths: list[str] = []

    def note(response: Response) -> None:
        if response.ok:
            paths.append(urlsplit(response.url).path)

    with chromium() as browser:
        visitor = Visitor(browser, server.url)
        visitor.page.on("response", note)
        started = time.perf_counter()
        visitor.page.goto(f"{server.url}{path}?present=1")
        student = Student(visitor).is_at("1 question")
        seconds = time.perf_counter() - started
        student.take_the_course_by_remote()
    asked = [each for each in dict.fromkeys(paths) if each.startswith("/")]
    later = [each for each in asked if "lessons/" in each and not each.endswith("/1.js")]
    return Visit(seconds, [each for each in asked if each not in later], later)


async def _fetch(server: Server, path: str) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port, limit=2**20)
    headers = "Host: 127.0.0.1\r\nAccept-Encoding: gzip\r\nConnection: close"
    writer.write(f"GET {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    status = await reader.readline()
    while await reader.read(2**20):
        pass
    writer.close()
    if b" 200 " not in status:
        raise ConnectionError(f"{path}: {status!r}")


async def _hold_class(
    server: Server, visit: Visit, students: int, is_app: bool
) -> tuple[list[float], list[float], list[str]]:
    """First loads, later waits and errors. No wait is hidden by fetching a lesson ahead."""
    first_loads: list[float] = []
    waits: list[float] = []
    tally = Tally()
    named_by_page = [path for path in visit.first if path.startswith("/gatviz/")]
    opening = [path for path in visit.first if path not in named_by_page]

    async def take_course(number: int) -> None:
        rng = random.Random(number)
        connections = asyncio.Semaphore(CONNECTIONS)

        async def fetch(path: str) -> None:
            async with connections:
                await _fetch(server, path)

        await asyncio.sleep(rng.uniform(0, ARRIVING_SECONDS))
        started = time.perf_counter()
        async with AsyncExitStack() as open_tab:
            await asyncio.gather(*map(fetch, opening))
            if is_app:
                session = await open_tab.enter_async_context(visiting(server, tally, number))
                await session.rerun("learn", {})
            await asyncio.gather(*map(fetch, named_by_page))
            first_loads.append(time.perf_counter() - started)
            for path in visit.later:
                await asyncio.sleep(rng.uniform(*READING_SECONDS))
                started = time.perf_counter()
                await fetch(path)
                waits.append(time.perf_counter() - started)

    ends = await asyncio.gather(*map(take_course, range(students)), return_exceptions=True)
    return first_loads, waits, tally.errors + [repr(each) for each in ends if each]


def _class_rows(server: Server, visit: Visit, students: int, is_app: bool) -> Iterator[Row]:
    first_loads, waits, errors = asyncio.run(_hold_class(server, visit, students, is_app))
    assert first_loads, errors[:2]
    yield Row(f"{students} first loads of {len(visit.first)} files", spread(first_loads))
    yield waits_row("After the first load", waits, errors)


def hall() -> Iterator[Row]:
    with serving() as server:
        wait_until_idle(server)
        visit = _recorded(server, "/learn")
        yield Row("One browser's first load", duration(visit.first_seconds))
        yield Row("On a server that is ready", "")
        yield from _class_rows(server, visit, APP_STUDENTS, is_app=True)
    with serving() as server:
        yield Row("On one that has just started, with an empty store", "")
        yield from _class_rows(server, visit, APP_STUDENTS, is_app=True)


def site() -> Iterator[Row]:
    """Served by Python's own http.server, which is as plain a host as there is."""
    host = (sys.executable, "-m", "http.server", "--bind", "127.0.0.1")
    with written_site() as folder, serving(command=host, cwd=folder, ready="/") as server:
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
        yield Row("The whole site", f"{size:.1f} MB", "< 40 MB", size < 40)
        visit = _recorded(server, "/course.html")
        first = [gzip.compress((folder / path[1:]).read_bytes()) for path in visit.first]
        size = sum(map(len, first)) / 1e6
        yield Row("The first lesson, compressed", f"{size:.2f} MB", "< 2.5 MB", size < 2.5)
        yield Row("One browser's first load", duration(visit.first_seconds))
        yield from _class_rows(server, visit, SITE_STUDENTS, is_app=False)
