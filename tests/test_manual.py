"""The manual's examples run, and its tables and answers agree with the code."""

import re
from dataclasses import asdict

import pytest

import gatviz
from gatviz.core.recipe import PRESETS
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.figures.views import VIEWS
from gatviz.lessons import five_nodes
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text("utf-8")


def rows(name):
    cells = (line.strip("|").split("|") for line in page(name).splitlines() if line[:3] == "| `")
    return {row[0].strip(" `↓"): [cell.strip() for cell in row[1:]] for row in cells}


@pytest.mark.parametrize(
    "name, saved", [("README.md", "karate.gatviz"), ("docs/your-model.md", "mine.gatviz")]
)
def test_the_examples_run(name, saved, tmp_path, monkeypatch):
    (tmp_path / "sample_graphs").symlink_to(ROOT / "sample_graphs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)), {})
    assert gatviz.load_attention(saved).layers[0].heads == 4


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page(path)):
        assert (path.parent / target).is_file()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)$", page(path.parent / target))
            assert anchor in [re.sub(r"\W+", "-", each.lower()).strip("-") for each in headings]


def test_the_presets_are_as_listed():
    table = rows("docs/model.md")
    for column, preset in enumerate(("general", "tutorial", "paper", "graphs")):
        for setting, value in asdict(PRESETS[preset]).items():
            assert table[setting][column] == str(value).removesuffix(".0")


def test_every_graph_and_view_is_listed():
    assert set(CATALOGUE) <= set(rows("docs/graphs.md"))
    assert set(VIEWS) <= set(rows("docs/api.md"))


def test_the_exercises_have_the_models_answers():
    alpha = five_nodes.matrices(five_nodes.paper_run())["softmax"]
    answers = re.findall(r"α\((\w), (\w)\) = (\d\.\d+)", page("docs/teaching.md"))
    assert len(answers) == 4
    for receiver, sender, answer in answers:
        assert (
            f"{alpha[five_nodes.GRAPH.find(receiver), five_nodes.GRAPH.find(sender)]:.3f}" == answer
        )
    assert f"Above {five_nodes.tipping_weight():g}." in page("docs/teaching.md")
