"""The first screen, and touching the picture."""

import re
import time

import pytest
from playwright.sync_api import expect

import gatviz
from gatviz.model.probing.interventions import Intervention, intervene
from gatviz.model.shipped import shipped_run
from tests.browser.driver import serving
from tests.support import alpha_into

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
# The page's own controls that can be seen without scrolling. The senders' names are its content.
CONTROLS_IN_SIGHT = """() => [...document.querySelectorAll(
    ".stMain :is(button, input, select, summary, a):not(.gv-link, .st-key-language *)"
  )].filter((control) => {
    const { top, width } = control.getBoundingClientRect();
    const isVisible = width > 0 && control.checkVisibility({ opacityProperty: true });
    return isVisible && top < innerHeight - 20;
  }).length"""
WORDS = {
    "en": ("sentences", "nouns listen to prepositions", "A molecule", "A sentence", "Undo"),
    "ja": ("sentences-ja", "倍注目しています", "分子", "文", "一つ戻す"),
}


def drawing(visitor):
    return visitor.page.locator(".gv-figure").first.bounding_box()


@pytest.mark.parametrize("language", WORDS)
def test_it_opens_on_a_large_sentence_one_click_from_a_molecule(visit, server, language):
    name, habit, molecule, sentence, _ = WORDS[language]
    visitor = visit(server.url, locale=language).open("/")
    visitor.sees(habit)
    visitor.sees(shipped_run(name).trained_on.name)
    assert visitor.panels("scene.names")[0] == list(shipped_run(name).one_graph(0).graph.names)
    assert drawing(visitor)["width"] * drawing(visitor)["height"] >= 1280 * 720 / 2
    assert visitor.page.evaluate(CONTROLS_IN_SIGHT) <= 18
    visitor.click_node("1")
    visitor.press("›").settle()
    assert visitor.panels("scene.names")[0] == list(shipped_run(name).one_graph(1).graph.names)

    visitor.press(molecule).sees("ESOL")
    expect(visitor.page.get_by_label("SMILES")).to_have_value("CC(=O)Oc1ccccc1C(=O)O")
    assert drawing(visitor.settle())["width"] * drawing(visitor)["height"] >= 1280 * 720 / 2
    visitor.press(sentence).sees(habit)


def test_the_other_cards_open_what_they_name(visitor):
    visitor.open("/").press("A puzzle").sees("follows the colour witness")
    visitor.settle().page.go_back()
    visitor.press("Citations").sees("Download and train")
    expect(visitor.page).to_have_url(re.compile("graph=cora"))


def test_on_a_phone_the_drawing_comes_first_and_menus_stay_on_the_screen(visit, server):
    visitor = visit(server.url, **PHONE).open("/")
    box = drawing(visitor)
    assert min(844, box["y"] + box["height"]) - box["y"] > 844 * 0.6
    for name in ("About", "Share", "Export", "Display"):
        visitor.page.get_by_text(name, exact=True).filter(visible=True).first.click()
        menu = visitor.page.locator("[data-testid=stPopoverBody], .gv-menu").filter(visible=True)
        box = visitor.settle() and menu.first.bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= 390
        visitor.page.keyboard.press("Escape")
        expect(menu).to_have_count(0)


def test_a_sentence_can_be_a_network(visitor):
    on_a_line = visitor.open("/").picture()
    visitor.display("Network")
    expect(visitor.page).to_have_url(re.compile("layout=network"))
    assert visitor.settle().picture() != on_a_line


@pytest.mark.parametrize("language", WORDS)
def test_a_click_cuts_an_edge_and_undo_restores_it(visitor, two_clues_run, language):
    run = two_clues_run
    question = "question 19"
    before = alpha_into(run, question)
    witness = max(before.expected, key=before.expected.get)
    cut = Intervention(cut=frozenset({(run.graph.find(witness), run.graph.find(question))}))
    after = intervene(run, cut)
    assert (after.predictions != run.predictions).sum() == 1

    visitor.open(f"/?graph=two-clues&node={question}&lang={language}").click_edge(witness, question)
    visitor.sees(f"({after.outputs[run.graph.find(question)].max():.1%})")
    for _ in range(2):
        assert visitor.settle().listed_alpha() == alpha_into(after, question)
        assert visitor.inside("[...viewer.context.marked]") == [question]
        assert visitor.inside("viewer.context.options.cut") == [[witness, question]]
        visitor.open(visitor.page.url.removeprefix(visitor.base))
    visitor.press(WORDS[language][-1])
    expect(visitor.page).not_to_have_url(re.compile("changes"))
    assert visitor.settle().listed_alpha() == before


def test_a_click_on_the_chosen_head_makes_it_uniform_and_the_score_follows(visitor, two_clues_run):
    after = intervene(two_clues_run, Intervention(uniform=frozenset({(0, 1)})))
    visitor.open("/?graph=two-clues").click_head(1).settle().click_head(1)
    visitor.sees(f"100.0% → {two_clues_run.task.score(after.outputs):.1%}")
    assert set(visitor.settle().listed_alpha().values()) == {0.143}
    visitor.click_head(1).sees("Test accuracy 100.0%")


def test_a_words_edge_is_cut_by_keyboard_and_scored_on_the_examples(visitor):
    run = shipped_run("sentences")
    second = run.graph.starts[1]
    after = intervene(run, Intervention(cut=frozenset({(second + 7, second + 9)})))
    visitor.open("/?graph=sentences&item=1&node=10")
    visitor.page.get_by_role("button", name="Cut the edge with across").press("Enter")
    scores = f"{run.test_score:.1%} → {run.task.score(after.outputs):.1%}"
    visitor.sees(f"Accuracy on these 12 sentences, model-labelled: {scores}")
    assert visitor.settle().listed_alpha()["8"] == 0
    visitor.press("›")
    expect(visitor.page).not_to_have_url(re.compile("changes"))


def test_a_bond_is_cut_and_the_molecules_prediction_follows(visitor):
    aspirin = shipped_run("solubility").one_graph(0)
    after = intervene(aspirin, Intervention(cut=frozenset({(2, 1)})))
    visitor.open("/?graph=solubility&layer=0&head=0").click_edge("O3", "C2")
    visitor.sees(f"{aspirin.attention().say_prediction(0)} → {after.say_prediction(0)}")


def test_every_sender_of_a_question_is_in_sight_with_its_whole_name(visitor):
    rows = visitor.open("/?graph=two-clues").page.locator(".gv-senders tbody tr")
    last = rows.last.bounding_box()
    assert rows.count() == 7
    assert last["y"] + last["height"] <= visitor.page.locator(".gv-thumbnails").bounding_box()["y"]
    assert "…" not in "".join(rows.all_inner_texts())


def test_a_slow_click_on_the_toolbar_is_not_lost_during_play(visitor):
    visitor.open("/compare?graph=karate").press("▶ Play")
    visitor.page.get_by_role("button", name="Uniform", exact=True).click(delay=400)
    assert visitor.panels("spec.head")[-1] == "uniform"


def test_a_cut_in_a_large_graph_is_drawn_at_its_focus_and_then_everywhere(visit, tmp_path):
    run = gatviz.train(gatviz.load_graph("noisy-communities", nodes=600), epochs=20)
    run.save(tmp_path / "large.gatviz")
    graph = run.graph
    sender, receiver = graph.senders[0], graph.receivers[0]
    node = graph.ids[receiver]
    after = intervene(run, Intervention(cut=frozenset({(sender, receiver)}))).layers[0]
    expected = sorted(after.alpha[after.received(receiver), -1].tolist())

    held = []

    def let_next_through():
        deadline = time.monotonic() + 60
        while not held and time.monotonic() < deadline:
            visitor.page.wait_for_timeout(50)
        held.pop().continue_()

    def last_thumbnail():
        return sorted(visitor.inside("viewer.stage.thumbnails.sheet.cells.at(-1).panel.values"))

    with serving(str(tmp_path / "large.gatviz")) as server:
        visitor = visit(server.url).open(f"/?node={node}")
        before = last_thumbnail()
        visitor.page.route("**/gatviz/data/*", lambda route: held.append(route))
        visitor.click_edge(graph.ids[sender], node)
        let_next_through()  # the focus alone
        expect(visitor.page.locator(".gv-cut[aria-pressed=true]")).to_have_count(1)
        assert visitor.settle().listed_alpha()[graph.ids[sender]] == 0
        assert last_thumbnail() == before
        let_next_through()  # the whole graph
        visitor.page.wait_for_function("!document.querySelector('.gv-viewer').viewer.isPartial")
        assert last_thumbnail() == pytest.approx(expected, abs=1e-5)


def test_a_cut_edge_stays_marked_at_a_hub_whose_senders_do_not_all_fit(visitor):
    visitor.open("/?graph=les-miserables&node=Valjean")
    (before,) = visitor.panels("scene.ids")
    assert None in before  # the summed rest
    visitor.click_edge(before[1], "Valjean").sees("Undo")
    visitor.settle()
    (after,) = visitor.panels("scene.ids")
    assert visitor.panels("scene.cut") == [[[after.index(before[1]), 0]]]
