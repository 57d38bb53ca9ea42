"""Start the real app on loopback and work it through Chromium. The benchmarks use this too."""

import http.client
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from playwright.sync_api import expect, sync_playwright

from tests.chromium import SHELL, find_chromium

GATVIZ = (sys.executable, "-m", "gatviz", "--no-browser", "--port")
# Names that end in .test are this computer.
# Other hosts are cut off here, since routing requests in Playwright turns the browser's cache off.
ARGUMENTS = [
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND,"
    " EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
    "--disable-gpu",
]
# A test's pages are gone before V8's optimising compilers and tidying of memory have paid for
# themselves. Without them a page takes a quarter less processor time.
SHORT_LIVED_PAGES = (
    "--js-flags=--no-turbofan --no-maglev --single-threaded-gc"
    " --min-semi-space-size=64 --max-semi-space-size=64 --initial-old-space-size=512"
)
HEALTH = "/_stcore/health"
VIEWER = ".gv-viewer[data-ready]"
PLACE_OF_NODE = """{
  const cells = viewer.stage.figures.flatMap(f => f.sheet.cells.map(cell => [f, cell]));
  const [figure, cell] = cells[argument.panel];
  const box = figure.root.getBoundingClientRect();
  const [x, y] = figure.placeOf(cell, cell.panel.scene.ids.indexOf(argument.node));
  return [box.x + x, box.y + y];
}"""
# The middle one of the points of a coarse grid that are on the edge, and on no node.
PLACE_OF_EDGE = """{
  const { figure } = viewer.stage;
  const [cell] = figure.sheet.cells;
  const box = figure.root.getBoundingClientRect();
  const nodes = cell.panel.scene.ids.map((_, row) => figure.placeOf(cell, row));
  const found = [];
  for (let x = 0; x < box.width; x += 6) {
    for (let y = 0; y < box.height; y += 6) {
      const edge = figure.edgeAt(x, box.height - y);
      if (edge?.sender !== argument.sender || edge.receiver !== argument.receiver) continue;
      const isClear = nodes.every(([u, v]) => Math.hypot(u - x, v - y) > 30);
      if (isClear) found.push([box.x + x, box.y + y]);
    }
  }
  return found[found.length >> 1];
}"""
QUESTION_OF = {
    "Each head and layer": "Does the model need them?",
    "Does it matter?": "Does the model need them?",
    "Two runs": "Does the model need them?",
    "For and against": "Why this prediction?",
    "Does α explain?": "Why this prediction?",
}
WAIT_MS = int(os.environ.get("WAIT_MS", 60_000))
expect.set_options(timeout=WAIT_MS)


@dataclass
class Server:
    port: int
    pid: int
    log: IO[str]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def printed(self):
        return os.pread(self.log.fileno(), 10**6, 0).decode()

    @property
    def owners_path(self):
        """The owner's link, without its host."""
        return re.search(r"/\?token=\w+", self.printed)[0]

    def get(self, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=10)
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


@contextmanager
def serving(*more, command=GATVIZ, cwd=None, port=0, prefix="", ready=HEALTH, **variables):
    """`command` is followed by the port, then `more`. Its downloads fail, as with no network."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    offline = {"https_proxy": "http://127.0.0.1:0", "no_proxy": ""}
    arguments = [*command, str(port), *more]
    with (
        tempfile.TemporaryFile("w+") as log,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
    ):
        environment = {"GATVIZ_HOME": home} | dict(os.environ) | offline | variables
        process = subprocess.Popen(arguments, env=environment, cwd=cwd, stdout=log, stderr=log)
        server, deadline = Server(port, process.pid, log), time.monotonic() + 60
        try:
            while process.poll() is None and time.monotonic() < deadline:
                with suppress(OSError):
                    if server.get(prefix + ready).status == 200:
                        break
                time.sleep(0.02)
            yield server
        finally:
            process.kill()
            process.wait()
            log.seek(0)
            if "Traceback" in (logged := log.read()):
                raise AssertionError(f"The server logged an exception:\n{logged[-5000:]}")


@contextmanager
def chromium(*more):
    with sync_playwright() as playwright:
        arguments = [*ARGUMENTS, *more]
        browser = playwright.chromium.launch(executable_path=find_chromium(SHELL), args=arguments)
        yield browser
        browser.close()


class Visitor:
    """One browser profile at 1280 × 720, which records errors and requests to other hosts."""

    def __init__(self, browser, base="", **options):
        self.base, self.problems, self.messages_sent = base, [], 0
        self.context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        self.context.set_default_timeout(WAIT_MS)
        self.context.on("request", self._note_foreign)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.problems.append("a dialog"), dialog.dismiss()))
        self.page.on("websocket", lambda socket: socket.on("framesent", self._count))

    def _note_foreign(self, request):
        if request.url.startswith("http") and not (self.base and request.url.startswith(self.base)):
            self.problems.append(f"a request to {request.url}")

    def _count(self, _frame):
        self.messages_sent += 1

    def start_afresh(self):
        """Become a stranger again, in a tab that has the scripts compiled. Returns any problems."""
        if self.page.url != "about:blank":
            self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        self.page.goto("about:blank")
        self.page.mouse.move(0, 0)
        self.context.clear_cookies()
        problems = self.problems
        self.problems = []
        return problems

    def open(self, path, ready=VIEWER):
        self.page.goto(self.base + path)
        self.page.locator(ready).first.wait_for()
        return self.settle() if self.base else self

    def settle(self):
        """Wait until the script has finished, and check that it showed no exception."""
        self.page.wait_for_timeout(250)
        self.page.wait_for_selector("[data-test-script-state=notRunning]")
        assert not self.page.get_by_test_id("stException").count()
        return self

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()
        return self

    def open_tab(self, title):
        """One of Compare's, by way of its question."""
        question = QUESTION_OF.get(title, "How do the heads differ?")
        return self.press(question, "tab").settle().press(title, "tab")

    def choose(self, key, option):
        """Pick from the select box that has this key."""
        self.page.locator(f".st-key-{key.replace(' ', '-')} input").click()
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option).first.click()

    def upload(self, key, *paths):
        self.page.locator(f".st-key-{key.replace(' ', '-')} input[type=file]").set_input_files(
            paths
        )

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.press(name)
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def inside(self, expression, argument=None, viewer=0):
        """Evaluate JavaScript with `viewer` and `argument` in scope."""
        body = f"({{viewer}}, argument) => {expression}"
        return self.page.locator(VIEWER).nth(viewer).evaluate(body, argument)

    def point_at(self, node, panel=0, viewer=0):
        """Move the mouse to where a panel has a node."""
        x, y = self.inside(PLACE_OF_NODE, {"node": node, "panel": panel}, viewer)
        self.page.mouse.move(x, y)
        return x, y

    def click_node(self, node, panel=0):
        self.page.mouse.click(*self.point_at(node, panel))
        self.is_focused_on(node)

    def swap_with_inset(self):
        """On Explore: from the focus to the whole graph, or back."""
        before = self.inside("viewer.view.scope")
        self.page.locator(".gv-inset .gv-title").click()
        assert self.inside("viewer.view.scope") != before
        return self

    def click_head(self, head):
        self.page.locator(f".gv-thumbnails [data-head='{head}'] .gv-title").click()
        return self

    def click_edge(self, sender, receiver):
        place = self.inside(PLACE_OF_EDGE, {"sender": sender, "receiver": receiver})
        self.page.mouse.click(*place)
        return self

    def display(self, name):
        """Press a button of the Display menu."""
        self.page.locator("summary", has_text="Display").first.click()
        self.press(name).page.keyboard.press("Escape")
        return self

    def search(self, text):
        self.type_into(self.page.locator(".gv-search").first, text)

    def type_into(self, box, text):
        """Real key presses, which `fill` would go round."""
        box.click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")

    def rewind(self):
        self.page.locator(".gv-timeline input").press("Home")

    def is_focused_on(self, node):
        expect(self.page.locator(VIEWER).first).to_have_attribute("data-node", node)

    def listed_alpha(self):
        return self.page.locator(".gv-senders tbody tr").evaluate_all(
            """rows => Object.fromEntries(
              rows.map(row => [row.dataset.node, +row.querySelector(".gv-alpha").textContent]))"""
        )

    def panels(self, part, viewer=0):
        """`part` of each panel, as in "scene.ids" or "values"."""
        each = f"({{panel}}) => panel.{part}"
        return self.inside(f"viewer.stage.figure.sheet.cells.map({each})", viewer=viewer)

    def picture(self):
        """The drawings, as pixels."""
        return self.page.locator(".gv-grid").first.screenshot()
