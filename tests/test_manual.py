"""The manual's examples run, and its tables and answers agree with the code."""

import doctest
import re
from dataclasses import asdict

import pytest

import gatviz
from gatviz.core.recipe import PRESETS
from gatviz.course.five_nodes import GRAPH
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.figures.views import VIEWS
from tests.course.on_paper import matrices, paper_run
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text("utf-8")


def rows(name):
    cells = (line.strip("|").split("|") for line in page(name).splitlines() if line[:3] == "| `")
    return {row[0].strip(" `↓"): [cell.strip() for cell in row[1:]] for row in cells}


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    (tmp_path / "sample_graphs").symlink_to(ROOT / "sample_graphs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    return tmp_path


@pytest.mark.parametrize(
    "name, saved", [("README.md", "karate.gatviz"), ("docs/your-model.md", "mine.gatviz")]
)
def test_the_examples_run(name, saved, readers_folder):
    exec("\n".join(blocks(name, "python")), {})
    assert gatviz.load_attention(saved).layers[0].heads == 4


@pytest.mark.parametrize("name", ["api", "graphs", "measures", "model"])
def test_a_page_opens_with_an_example_that_prints_what_it_shows(name, readers_folder):
    text = "\n".join(blocks(f"docs/{name}.md", "pycon"))
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert results.attempted > 3
    assert results.failed == 0


def test_the_commands_of_the_example_make_a_page(readers_folder, cli):
    (commands,) = blocks("docs/api.md", "sh")
    statuses = [cli(*line.split()[1:])[0] for line in commands.splitlines()]
    assert statuses == [0, 0, 0]
    assert "Mr. Hi" in (readers_folder / "karate.html").read_text("utf-8")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    text = re.sub(r"`!\[.*?`", "", page(path))  # an example of Markdown is no link
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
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
    alpha = matrices(paper_run())["softmax"]
    answers = re.findall(r"α\((\w), (\w)\) = (\d\.\d+)", page("docs/teaching.md"))
    assert len(answers) == 4
    for receiver, sender, answer in answers:
        assert f"{alpha[GRAPH.find(receiver), GRAPH.find(sender)]:.3f}" == answer
