"""Clicks that are made before the server's answer to an earlier one has arrived all count."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect


class Line:
    """A page's connection to the app, on which the answers can be held up."""

    def __init__(self, page):
        self.page = page
        self.held = None
        page.route_web_socket("**/stream", self._connect)

    def _connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(self._pass_on)

    def _pass_on(self, answer):
        if self.held is None:
            self.socket.send(answer)
        else:
            self.held.append(answer)

    @contextmanager
    def holding_answers(self):
        self.held = []
        yield
        while self.held:
            self.socket.send(self.held.pop(0))
        self.held = None

    def wait_for(self, words):
        for _ in range(1200):
            if any(words.encode() in answer for answer in self.held):
                return
            self.page.wait_for_timeout(50)
        pytest.fail(f"No answer had {words}")


@pytest.fixture
def visitor(visit, server):
    return visit(server.url)


def test_a_second_click_does_not_undo_the_first(visitor):
    line = Line(visitor.page)
    visitor.open("/?graph=karate&node=16")
    with line.holding_answers():
        visitor.press("Heard by")
        line.wait_for("direction=given")
        visitor.press("2 hops")
        line.wait_for("hops=2")
    expect(visitor.page).to_have_url(re.compile("hops=2&direction=given"))
    view = visitor.settle().inside("viewer.view")
    assert (view["hops"], view["direction"]) == (2, "given")


def test_a_click_that_takes_back_the_first_takes_its_address_back_too(visitor):
    line = Line(visitor.page)
    opened = visitor.open("/?graph=karate&node=16").page.url
    with line.holding_answers():
        visitor.press("Heard by")
        line.wait_for("direction=given")
        visitor.press("Listens to")
        line.wait_for('"answers": 2')
    visitor.settle()
    expect(visitor.page).to_have_url(opened)
