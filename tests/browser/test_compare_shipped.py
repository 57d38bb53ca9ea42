"""Compare on models that were trained elsewhere, one of them with a target on each word."""

import re

import pytest
from playwright.sync_api import expect

from gatviz.analysis.listened import most_heard
from gatviz.model.probing.interventions import Intervention, intervene
from gatviz.model.shipped import shipped_run
from tests.browser.test_compare import click_first_row
from tests.browser.test_compare_layout import each_tab

SCORED_TABS = ("report", "reliance", "matter", "faithfulness")


@pytest.mark.parametrize(
    ("graph", "basis", "dataset"),
    [
        ("sentences", "these 12 model-labelled sentences", "english"),
        ("solubility", "40 molecules", "esol"),
    ],
)
def test_every_tab_says_what_it_measured_and_leads_to_the_dataset(visitor, graph, basis, dataset):
    answer = visitor.open(f"/compare?graph={graph}").page.locator(".st-key-answer")
    for name in each_tab(visitor):
        if name in SCORED_TABS:
            expect(answer).to_contain_text(basis)
        if name in (*SCORED_TABS, "two-runs"):
            link = answer.get_by_role("link").first
            expect(link).to_have_attribute("href", f"?graph={dataset}&tab={name}")
        assert not visitor.page.get_by_role("alert").count(), name
        assert not re.search(r"\bnan\b|test (accuracy|RMSE)", answer.inner_text(), re.I), name
    answer.get_by_role("link").click()
    visitor.sees("Download and train")


def test_parts_of_speech_have_everyday_names(visitor):
    answer = visitor.open("/compare?graph=sentences").page.locator(".st-key-answer")
    expect(answer.get_by_role("cell", name="prepositions", exact=True)).to_have_count(1)
    expect(answer.locator(".st-key-chart-preferences")).to_contain_text("auxiliary verbs")
    assert "ADP" not in answer.text_content()
    visitor.open_tab("Matrices")
    expect(answer.locator(".st-key-chart-classes")).to_contain_text("preposition")
    expect(answer.locator(".st-key-chart-matrix")).to_contain_text("fisherman")


def test_a_ranked_word_opens_its_sentence(visitor):
    first = most_heard(shipped_run("sentences"), layer=1).query("head == 2").iloc[0]
    assert first.graph != 0
    visitor.open("/compare?graph=sentences&item=0&layer=1&head=2&tab=heard")
    click_first_row(visitor, "most-heard").is_focused_on(first.node)
    expect(visitor.page).to_have_url(re.compile(f"item={first.graph}&"))


def test_a_cut_in_one_sentence_changes_the_score_of_all(visitor):
    run = shipped_run("sentences")
    sentence = run.one_graph(1).graph
    start = int(run.graph.starts[1])
    across, garden = (sentence.find(word) for word in ("across", "garden"))
    after = intervene(run, Intervention(cut=frozenset({(start + across, start + garden)})))
    score = run.task.score(after.outputs)
    assert score != run.test_score
    visitor.open(f"/compare?graph=sentences&item=1&tab=matter&changes=cut-{across}-{garden}")
    visitor.sees(f"on these examples goes from {run.test_score:.1%} to {score:.1%}.")
    visitor.sees(re.compile("garden\\. The probability of .* falls .* Now predicted"))
