"""Nothing is lost, and a link means one model."""

import re

from playwright.sync_api import expect

import gatviz
from tests.browser.driver import VIEWER, serving
from tests.support import alpha_into


def train_on_karate(visitor, **boxes):
    visitor.open("/train?graph=karate", "text=Preset").press("Training", "tab")
    for label, text in boxes.items():
        visitor.type_into(visitor.page.get_by_label(label, exact=True), text)
        visitor.settle()
    visitor.press("Train")


def test_a_link_is_the_same_model_for_a_colleague_and_after_a_restart(visit, visitor):
    expected = alpha_into(gatviz.train(gatviz.load_graph("karate"), seed=7), "16")
    with serving() as first:
        owner = visit(first.url)
        train_on_karate(owner, Seed="7")
        owner.press("Explore this run")
        owner.page.wait_for_selector(VIEWER)
        owner.search("16")
        expect(owner.page).to_have_url(re.compile("run=seed%3A7.*node=16"))
        link = owner.page.url.removeprefix(first.url)
        assert visitor.open(link).listed_alpha() == expected
        train_on_karate(owner, Epochs="10000", Patience="0")
        owner.page.wait_for_selector(".st-key-live-curves")
        owner.page.goto("about:blank")
    with serving(port=first.port):
        assert owner.open(link).listed_alpha() == expected
        owner.open("/?graph=karate&run=1", "text=private run")  # a number alone names no run
        owner.open("/train?graph=karate", "text=cut off by a restart").press("Training", "tab")
        expect(owner.page.get_by_label("Seed", exact=True)).to_have_value("7")


def test_stopping_a_links_training_shows_the_stopped_model_under_a_link_of_its_own(visitor):
    visitor.page.goto(f"{visitor.base}/?graph=karate&run=epochs:10000&node=16")
    visitor.page.wait_for_selector(".st-key-live-curves")
    visitor.page.reload()
    visitor.press("Stop").is_focused_on("16")
    expect(visitor.page).to_have_url(re.compile(r"run=epochs%3A10000%2Cstop%3A\d+&"))


def test_whatever_a_link_names_and_is_not_there_gets_a_notice(visitor):
    visitor.open("/?graph=karate&node=nobody&layer=9&head=70&colour=pink")
    for words in ("node is not here", "no layer 9", "no head 70", "colour could not be read"):
        expect(visitor.page.get_by_text(words)).to_be_attached()
    for run, words in (
        ("2", "private run"),
        ("1-0a1b2c3d", "private run"),
        ("heads:60", "heads must"),
    ):
        visitor.open(f"/?graph=karate&run={run}", f"text={words}")
        assert not visitor.page.locator(VIEWER).count()


def test_a_wrong_box_stops_training_and_a_change_leaves_the_preset(visitor):
    visitor.open("/train?graph=karate", "text=Ready to train")
    visitor.page.get_by_text("Uniform", exact=True).click()
    expect(visitor.page.locator(".st-key-train-preset input")).to_have_value("changed by you")
    visitor.settle().type_into(visitor.page.get_by_label("Heads", exact=True), "99")
    visitor.sees("from 1 to 32")
    expect(visitor.page.get_by_role("button", name="Train", exact=True)).to_be_disabled()
    visitor.choose("train preset", "this graph's defaults")
    visitor.sees("GAT attention, with")


def test_twenty_uploads_lose_nothing(visitor, tmp_path):
    visitor.open("/train", "text=Preset")
    for size in range(2, 22):
        nodes = list(range(size))
        gatviz.from_arrays(nodes, nodes, [1.0] * size).save(path := tmp_path / f"{size}.gatviz")
        visitor.press("Open", "link")
        visitor.upload("graph files", path)
        expect(visitor.page).to_have_url(re.compile(f"graph=own-{size - 1}&.*node="))
    visitor.open("/train", "text=Show all 20 runs")
    visitor.type_into(visitor.page.get_by_label("Name of run 20"), "<b>last</b>")
    assert "last" in visitor.settle().download("Download", tmp_path).name
    assert len(visitor.open("/compare?graph=own-1&scope=graph").panels("scene.ids")[0]) == 2


def test_a_private_run_is_open_to_a_stranger_only_while_it_is_shared(visitor, visit, server, write):
    visitor.open("/open", "text=Drop one graph file")
    visitor.upload("graph files", write("secret.csv", "from,to\na,b\nb,c\nc,a\nd,e\ne,f\nf,d\nc,d"))
    visitor.sees("6 nodes")
    visitor.open("/open", "text=Uploaded:").press("Train and explore")
    visitor.page.wait_for_selector(".gv-senders")
    stranger = visit(server.url).open(visitor.settle().page.url.removeprefix(server.url))
    stranger.sees("private or not here")
    assert "secret" not in stranger.page.content()
    visitor.page.get_by_role("button", name="Share").click()
    visitor.press("Make a read-only link")
    link = visitor.page.locator("code").inner_text().removeprefix(server.url)
    assert stranger.open(link).listed_alpha() == visitor.listed_alpha()
    visitor.press("Withdraw the link")
    visitor.sees("This run is private")
    stranger.open(link, "text=has been withdrawn")
    assert not stranger.page.locator(VIEWER).count()


def test_at_the_quota_the_app_asks_what_to_delete(visit):
    with serving(GATVIZ_QUOTA_MB="0.001") as server:
        visitor = visit(server.url)
        train_on_karate(visitor, Epochs="3")
        visitor.sees("finished")
        train_on_karate(visitor, Epochs="4")
        visitor.sees("Your space on this server is full")
        visitor.choose("full", "Run 1")
        visitor.page.keyboard.press("Escape")
        visitor.settle().press("Delete for good")
        visitor.sees("Ready to train")
