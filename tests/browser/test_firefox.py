"""Playwright drives only its own build of Firefox, so this uses Mozilla's driver."""

import socket
from xml.etree import ElementTree

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import gatviz
from gatviz.drawing import theme
from tests.browser.driver import PLACE_OF_NODE, VIEWER, WAIT_MS
from tests.browser.test_drawing import share_of_colour
from tests.chromium import find_firefox

needs_firefox = pytest.mark.skipif(not find_firefox(), reason="Firefox is not installed")


class Fox:
    def __init__(self, browser):
        self.browser = browser
        self.wait = Wait(browser, WAIT_MS / 1000, ignored_exceptions=NoSuchElementException).until

    def found(self, selector):
        return self.wait(lambda _: self.browser.find_element(By.CSS_SELECTOR, selector))

    def evaluate(self, function, *arguments):
        script = f"return ({function})(...arguments)"
        return self.browser.execute_script(script, arguments, sandbox=None)

    def next_frame(self):
        script = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        self.browser.execute_async_script(script)


@pytest.fixture
def firefox(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    prefs |= {
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
    }
    # A proxy that is not there cuts off every host but this one.
    prefs |= {"network.proxy.type": 1, "network.proxy.failover_direct": False}
    for scheme in ("http", "ssl"):
        prefs |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": 1}
    log = str(tmp_path / "gecko.log")
    browser = Marionette(port=port, bin=find_firefox(), headless=True, prefs=prefs, gecko_log=log)
    try:
        browser.start_session()
        browser.set_window_rect(width=1280, height=800)
        yield browser
    finally:
        profile = browser.instance.profile
        browser.cleanup()
        profile.cleanup()


@needs_firefox
def test_open_click_type_and_save_a_picture(firefox, server, tmp_path):
    fox = Fox(firefox)
    wait, found = fox.wait, fox.found

    def inside(expression, argument=None):
        return fox.evaluate(f"({{viewer}}, argument) => {expression}", found(VIEWER), argument)

    firefox.navigate(f"{server.url}/?graph=karate&node=0")
    x, y = inside(PLACE_OF_NODE, {"node": "8", "panel": 0})
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(round(x), round(y)).click().perform()
    found(f"{VIEWER}[data-node='8']")
    layer = gatviz.train(gatviz.load_graph("karate")).attention().layers[0]
    expected = sorted(layer.alpha[layer.received(8), 0].tolist(), reverse=True)
    listed = inside("[...viewer.root.querySelectorAll('tbody .gv-alpha')].map(a => +a.textContent)")
    assert listed == pytest.approx(expected, abs=2e-3)

    found(".gv-search").send_keys("Officer", Keys.ENTER)
    found(f"{VIEWER}[data-node='33']")
    wait(lambda _: "node=33" in firefox.get_url())
    found(".st-key-export button").click()
    saved = {}
    for kind in ("svg", "png"):
        found(f"[data-gatviz-picture={kind}]").click()
        saved[kind] = wait(
            lambda _, end=kind: [f for f in tmp_path.glob(f"*.{end}") if f.stat().st_size]
        )[0]
    assert "Officer listens to" in " ".join(ElementTree.parse(saved["svg"]).getroot().itertext())
    assert share_of_colour(saved["png"].read_bytes(), theme.CLASS_COLOURS[0]) > 0.0005
