import os
import re
import socket
import subprocess
import sys
import urllib.request

import numpy as np
import psutil
import pytest

import gatviz
from tests.browser.driver import serving
from tests.support import ROOT, alpha_into

STREAMLIT = (
    sys.executable,
    "-m",
    "streamlit",
    "run",
    "app.py",
    "--server.headless=1",
    "--server.port",
)


def listening_on(server):
    sockets = psutil.Process(server.pid).net_connections()
    return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}


def test_it_listens_on_loopback_and_answers_only_to_its_own_name(server):
    assert listening_on(server) == {"127.0.0.1"}
    assert server.get("/", Host="localhost").status == 200
    assert server.get("/", Host="elsewhere.test").status == 400
    assert server.get("/gatviz/data/guess").status == 404


def test_streamlit_run_works_too_and_under_a_path_prefix(visit):
    with serving(
        "--server.baseUrlPath=class/a", command=STREAMLIT, cwd=ROOT, prefix="/class/a"
    ) as server:
        visitor, asked = visit(server.url), []
        visitor.page.on("request", lambda request: asked.append(request.url))
        visitor.open("/class/a/").click_node("2")
        assert all("/class/a/gatviz/" in url for url in asked if "/gatviz/" in url)
        assert listening_on(server) == {"127.0.0.1"}


def test_the_printed_address_is_the_one_that_answers(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text('server.baseUrlPath = "class"')
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        # A port that was asked for is never given up, so the taken one is made the default.
        start = (
            "from streamlit import config; from gatviz.cli import main;"
            f"config._config_options_template['server.port'].set_value({port}, '<default>');"
            "main()"
        )
        with subprocess.Popen(
            [sys.executable, "-c", start, "--no-browser"],
            cwd=tmp_path,
            env=os.environ | {"GATVIZ_HOME": str(tmp_path)},
            stdout=subprocess.PIPE,
            text=True,
        ) as app:
            try:
                address = app.stdout.readline().split()[-1]
                assert port < int(re.fullmatch(r"http://127\.0\.0\.1:(\d+)/class", address)[1])
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                assert direct.open(f"{address}/_stcore/health", timeout=30).status == 200
            finally:
                app.kill()


def test_a_large_saved_graph_gets_an_overview_and_any_focus(visit, tmp_path):
    # A hub with 10,000 senders, which each hear the hub alone.
    size = 10_001
    shares = 1 / np.arange(1.0, size + 1)
    senders = np.concatenate([np.arange(size), np.zeros(size - 1, int)])
    receivers = np.concatenate([np.zeros(size, int), np.arange(1, size)])
    alpha = np.concatenate([shares / shares.sum(), np.ones(size - 1)])
    attention = gatviz.from_arrays(senders, receivers, alpha)
    attention.save(tmp_path / "star.gatviz")
    with serving(str(tmp_path / "star.gatviz")) as server:
        visitor = visit(server.url).open("/")
        visitor.sees("9,976 others")
        listed = visitor.listed_alpha()
        assert (len(listed), sum(listed.values())) == (26, pytest.approx(1, abs=0.01))
        visitor.search("9999")
        visitor.is_focused_on("9999")
        assert visitor.listed_alpha() == alpha_into(attention, "9999")
        visitor.sees("Part of the graph")
        visitor.swap_with_inset().sees("nodes nearest 9999")
        assert "9999" in visitor.panels("scene.ids")[0]
