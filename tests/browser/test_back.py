"""The browser's Back undoes one thing that the visitor did."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playing import PLAYGROUND, Player

# A browser that is busy while the server answers takes all the answers in one go. Streamlit then
# writes the next page's query before it has drawn anything, or changed the address to that page's.
ANSWERS_IN_ONE_GO = """
const listen = WebSocket.prototype.addEventListener;
WebSocket.prototype.addEventListener = function (kind, listener) {
  if (kind !== "message") return listen.call(this, kind, listener);
  const held = [];
  let due;
  listen.call(this, kind, (event) => {
    held.push(event);
    clearTimeout(due);
    due = setTimeout(() => held.splice(0).forEach(listener), 400);
  });
};
"""


@pytest.fixture
def busy_visitor(visit, server):
    visitor = visit(server.url)
    visitor.context.add_init_script(ANSWERS_IN_ONE_GO)
    return visitor


def test_each_back_undoes_one_act_and_the_last_leaves_the_app(busy_visitor):
    page = busy_visitor.page
    busy_visitor.open("/?graph=karate")
    opened = page.url
    first_node = busy_visitor.inside("viewer.view.node")
    busy_visitor.search("Officer")
    expect(page).to_have_url(re.compile("node=33"))
    searched = page.url
    busy_visitor.settle().press("Compare", "link").sees("Report card")

    busy_visitor.settle().page.go_back()
    assert page.url == searched
    busy_visitor.sees("Work this node's")
    busy_visitor.is_focused_on("33")

    busy_visitor.settle().page.go_back()
    assert page.url == opened
    busy_visitor.is_focused_on(first_node)
    page.go_back()
    assert page.url == "about:blank"


def test_back_from_explore_returns_to_the_playgrounds_graph(busy_visitor):
    player = Player(busy_visitor.open("/playground?lang=en", PLAYGROUND))
    player.press("challenge 2")
    setup = player.inside("playground.setup")
    player.press("explore")
    busy_visitor.sees("Work this node's")
    busy_visitor.settle().page.go_back()
    assert player.inside("playground.setup") == setup
