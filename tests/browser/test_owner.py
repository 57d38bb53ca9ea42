"""Whose work is whose, across browsers, restarts, proxies and damage."""

import asyncio
import json
import os
import re
import shutil
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

import gatviz
from gatviz.server.middleware import VISITOR_COOKIE
from tests.browser.driver import GATVIZ, VIEWER, serving
from tests.support import ROOT, alpha_into

FIRST_LAYOUT = json.loads((ROOT / "tests" / "fixtures" / "store-1.json").read_text("utf-8"))
TRAIN_PAGE = "text=Preset"
EDGES = "source,target,weight\n" + "".join(f"t{at},t{(at + 1) % 12},{at}\n" for at in range(12))
DOUBLED = "source,target,weight\n" + "".join(f"t{n},t{(n + 1) % 12},{2 * n}\n" for n in range(12))
NODES = "id,class\n" + "".join(f"t{at},{'ab'[at // 6]}\n" for at in range(12))


@pytest.fixture
def home(tmp_path):
    """A store as the first release left it, with the default models of the shared one."""
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "store-1", tmp_path / "home")
    (trained := Path(os.environ["GATVIZ_HOME"], "trained")).mkdir(parents=True, exist_ok=True)
    (folder / "trained").symlink_to(trained)
    return folder


def with_old_cookie(visitor):
    cookie = {"name": VISITOR_COOKIE, "value": FIRST_LAYOUT["cookie"], "url": visitor.base}
    visitor.context.add_cookies([cookie])
    return visitor


def name_box(visitor, what):
    return visitor.page.get_by_label(f"Name of {what}", exact=True)


def test_the_owners_link_gives_any_browser_the_work_and_nothing_else_does(visit, home, write):
    old_link = f"/?graph=own-1&run={FIRST_LAYOUT['key']}&node=t3"
    with serving(GATVIZ_HOME=str(home)) as server:
        token = server.owners_path.partition("=")[2]
        assert (home / "owner-secret").stat().st_mode & 0o077 == 0
        assert token not in server.printed.splitlines()[0]  # the students' address
        owner = visit(f"http://localhost:{server.port}").open(server.owners_path)
        assert token not in owner.page.url
        owner.open("/open", "text=Drop one graph file")
        owner.upload("graph files", write("new.csv", EDGES))
        owner.press("Train and explore").page.wait_for_selector(".gv-senders")

        old = with_old_cookie(visit(server.url))
        before = old.open(old_link).listed_alpha()
        old.open(f"/train{server.owners_path[1:]}", TRAIN_PAGE)
        expect(name_box(old, "run 2")).to_have_value("Orchard trial")

        stranger = visit(server.url).open("/train?token=" + "0" * 48, TRAIN_PAGE)
        stranger.sees("not this server's owner link")
        assert "token" not in stranger.page.url
        assert not name_box(stranger, "run 1").count()
    with serving(port=server.port, GATVIZ_HOME=str(home)):
        assert owner.open(old_link).listed_alpha() == before
        owner.page.get_by_role("button", name="Share").click()
        assert FIRST_LAYOUT["share"] in owner.page.locator("code").inner_text()
        assert token not in owner.page.content()
        owner.context.clear_cookies()
        owner.open(f"/train?token={token}", TRAIN_PAGE)
        owner.type_into(name_box(owner, "graph 2"), "Plums")
        owner.sees("Plums (your graph 2)")
        owner.settle().press("Train again")  # the run that a restart cut off
        expect(name_box(owner, "run 6")).to_be_visible()
        expect(owner.page.locator(".st-key-run-6")).to_contain_text("finished")
        assert not name_box(owner, "run 5").count()


def test_a_cut_off_run_trains_again_on_the_corrected_upload(visit, home, write, tmp_path):
    def upload(edges):
        visitor.open("/open", "text=Your graph").upload("graph files", write("e.csv", edges))
        visitor.sees("e.csv")
        visitor.settle().sees("12 nodes")

    with serving(GATVIZ_HOME=str(home)) as server:
        visitor = visit(server.url)
        upload(EDGES)
        visitor.open("/open", "text=Uploaded:").upload("graph files", write("n.csv", NODES))
        visitor.sees("Classes come from the column “class”")  # the edges were not dropped
        visitor.settle().press("Choose settings").sees("Ready to train")
        upload(DOUBLED)  # scaled to deviation 1, its edge features are the same
        expect(visitor.page.get_by_text("Uploaded:").locator("..")).to_have_text("Uploaded: n.csv")
        visitor.settle().press("Choose settings").sees("e (your graph 2)")
        visitor.settle().press("Training", "tab")
        for label, text in (("Epochs", "10000"), ("Patience", "0"), ("Seed", "5")):
            visitor.type_into(visitor.page.get_by_label(label, exact=True), text)
            visitor.settle()
        visitor.page.get_by_role("button", name="Train", exact=True).dblclick(delay=40)
        visitor.page.wait_for_selector(".st-key-live-curves")
        visitor.page.get_by_text("Delete graphs, or several runs").click()
        visitor.choose("several", "e (your graph 2)")
        visitor.page.keyboard.press("Escape")
        visitor.page.locator(".st-key-several-delete button").click()
        visitor.sees("Stop its training first")
        assert visitor.page.get_by_label("Name of run").count() == 1
        visitor.page.goto("about:blank")
    with serving(port=server.port, GATVIZ_HOME=str(home)):
        visitor.open("/train", "text=cut off by a restart")
        visitor.type_into(name_box(visitor, "run 1"), "Trial 1: long")
        visitor.settle().press("Train again")
        visitor.page.wait_for_selector(".st-key-live-curves")
        path = visitor.press("Stop").download("Download run", tmp_path)
    run = gatviz.load_run(path)
    assert (path.name, run.name, run.recipe.seed) == ("e-trial-1-long.gatviz", "Trial 1: long", 5)
    assert run.graph.edge_weights.max() == 22


def test_a_guest_keeps_a_shared_run_until_it_is_withdrawn(visit, home, tmp_path):
    with serving(GATVIZ_HOME=str(home)) as server:
        guest = visit(server.url)
        guest.page.clock.install()
        guest.open(f"/?graph=shared-{FIRST_LAYOUT['share']}&node=t3")
        before = guest.listed_alpha()
        guest.press("Train", "link").sees("Ready to train")
        guest.settle().press("Explore", "link").is_focused_on("t3")
        assert guest.listed_alpha() == before
        guest.settle().page.get_by_role("button", name="Export").click()
        assert gatviz.load_run(guest.download("Run file, to open again", tmp_path)).epochs == 4

        owner = with_old_cookie(visit(server.url)).open("/?graph=own-1")
        owner.page.get_by_role("button", name="Share").click()
        # With the guest's clock stopped, the open menu cannot yet notice.
        guest.page.clock.pause_at(time.time() + 60)
        owner.settle().press("Withdraw the link").sees("This run is private")
        downloads = []
        guest.page.on("download", lambda download: downloads.append(download))
        guest.press("All coefficients (CSV)").sees("Failed to generate file")
        guest.page.clock.resume()
        guest.sees("has been withdrawn")
        assert downloads == []


def test_damage_to_the_store_leaves_the_catalogue_and_says_what_to_do(visit, home):
    for file in home.glob("files/*.gatviz"):
        file.write_bytes(file.read_bytes()[:-40])
    # Root may write to any file, so the index is made read-only in SQLite's own header.
    index = home / "index.sqlite"
    whole = index.read_bytes()
    with serving(GATVIZ_HOME=str(home)) as server:
        visitor = with_old_cookie(visit(server.url))
        visitor.open("/train?graph=own-1", "text=Delete it on the Train page")
        row = visitor.page.locator(".st-key-run-1")
        expect(row).to_contain_text("damaged")
        row.get_by_role("button", name="Delete").click()
        visitor.page.locator(".st-key-confirm-1 button").click()
        expect(row).to_have_count(0)
        visitor.page.locator(".st-key-run-4").get_by_role("button", name="Train again").click()
        expect(visitor.page.locator(".st-key-run-5")).to_contain_text("finished")
        assert visitor.open("/?graph=karate&run=heads:2,width:2,epochs:2").listed_alpha()

        kept = index.read_bytes()
        index.write_bytes(kept[:18] + b"\x03" + kept[19:])
        visitor.open("/train", TRAIN_PAGE).type_into(name_box(visitor, "graph 1"), "Plums")
        visitor.sees("check that its folder can be written")
        visitor.open("/?graph=own-1").page.get_by_role("button", name="Share").click()
        visitor.press("Make a read-only link").sees("check that its folder can be written")

        index.write_bytes(whole[::-1])
        expected = alpha_into(gatviz.train(gatviz.load_graph("karate"), seed=4), "16")
        assert visitor.open("/?graph=karate&run=seed:4&node=16").listed_alpha() == expected
        visitor.sees("move it away to start a new list")
        assert str(home) not in visitor.page.content()
        visit(server.url).open(server.owners_path).sees(str(home))


@contextmanager
def proxy_to(port, rewrites_host):
    """A reverse proxy on loopback. Yields its port."""

    async def relay(reader, writer, change=lambda data: data):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(change(data))
                await writer.drain()
        writer.close()

    def with_host(data):
        own = f"\r\nHost: 127.0.0.1:{port}".encode()
        return re.sub(rb"\r\nHost: [^\r]+", own, data) if rewrites_host else data

    async def serve(reader, writer):
        from_app, to_app = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(relay(reader, to_app, with_host), relay(from_app, writer))

    async def run():
        async with await asyncio.start_server(serve, "127.0.0.1", 0) as listener:
            ports.append(listener.sockets[0].getsockname()[1])
            started.set()
            await asyncio.to_thread(finished.wait)
            listener.close()

    ports, started, finished = [], threading.Event(), threading.Event()
    threading.Thread(target=asyncio.run, args=(run(),), daemon=True).start()
    started.wait()
    try:
        yield ports[0]
    finally:
        finished.set()


def test_behind_a_proxy_visitors_are_apart_and_a_frame_is_warned(visit, home, write):
    with serving("--public-host", "https://gat.test/", GATVIZ_HOME=str(home)) as server:
        refusal = server.get("/", Host="other.test")
        assert (refusal.status, b"--public-host" in refusal.read()) == (400, True)
        visit(server.url).open(server.owners_path)
        for rewrites_host in (False, True):
            with proxy_to(server.port, rewrites_host) as port:
                visitor = visit(f"http://gat.test:{port}").open("/open", "text=Drop one graph")
                visitor.upload("graph files", write("e.csv", EDGES))
                visitor.press("Choose settings").sees("away for 180 days")
                visitor.open("/train", "text=Name of graph 1")
                assert "cannot be kept" not in visitor.page.content()
                visitor.page.goto("about:blank")
        reader = visit(server.url)
        reader.page.goto(
            write("slides.html", f'<iframe src="{server.url}" width=1200 height=700>').as_uri()
        )
        frame = reader.page.frame_locator("iframe")
        expect(frame.get_by_role("alert")).to_contain_text("Your work cannot be kept here")
        expect(frame.locator(VIEWER).first).to_be_visible()


@pytest.mark.skipif(sys.platform == "win32", reason="needs ulimit")
def test_closed_sessions_keep_no_descriptors(visit, home):
    limited = ("sh", "-c", 'ulimit -n 256; exec "$@"', "sh", *GATVIZ)
    with serving(command=limited, GATVIZ_HOME=str(home)) as server:
        visitor = visit(server.url).open("/")
        before = psutil.Process(server.pid).num_fds()
        for _ in range(150):
            address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
            with connect(address, subprotocols=["streamlit"], proxy=None):
                pass
        assert visitor.open("/?graph=karate").listed_alpha()
        assert psutil.Process(server.pid).num_fds() < before + 30
