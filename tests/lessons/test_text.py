import re
from itertools import product

import pytest

import gatviz
from gatviz.core.spec import LayerSpec
from gatviz.lessons.five_nodes import paper_run
from gatviz.lessons.steps import build_step, number, step_keys, written_out
from gatviz.lessons.text import load_text
from gatviz.model.probing.worked import work_out
from tests.support import random_run

LESSONS = list("123456789")


@pytest.mark.parametrize("file", [*LESSONS, "calculation", "glossary"])
def test_japanese_has_every_section_and_fact_of_english(file):
    english, japanese = (load_text(file, language) for language in ("en", "ja"))
    assert english.sections.keys() == japanese.sections.keys()
    for key, text in english.sections.items():
        facts = dict.fromkeys(re.findall(r"\{\{(\w+)\}\}", text), "FACT")
        assert set(re.findall(r"\{\{(\w+)\}\}", japanese.sections[key])) == set(facts), key
        assert "[[" not in english(key, facts) + japanese(key, facts)


@pytest.mark.parametrize(("file", "language"), list(product(LESSONS, ["en", "ja"])))
def test_a_lesson_has_its_parts_one_right_answer_and_no_typed_results(file, language):
    text = load_text(file, language)
    assert {"idea", "question", "answer", "takeaway"} <= text.sections.keys()
    assert sum(is_right for _, is_right in text.options({})) == 1
    assert not re.search(r"\d\.\d|\d\s*[%％]", "".join(text.sections.values()))


def test_a_lecturer_can_replace_one_file(tmp_path, monkeypatch):
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / "1.md").write_bytes("\ufeff# Mine\r\n\r\n## Idea\r\n{{x}} {{y}}".encode())
    monkeypatch.setenv("GATVIZ_LESSONS", str(tmp_path))
    assert load_text("1", "en")("idea", x=1, y=2) == "1 2"
    assert load_text("2", "en").title.startswith("One coefficient")
    with pytest.raises(gatviz.GatvizError, match=r"en/1\.md: the section 'idea' needs 'y'"):
        load_text("1", "en")("idea", x=1)


def test_the_steps_show_the_numbers_from_paper():
    run = paper_run()
    worked = work_out(run, 2, 0, 0)
    leaky, normalise = (build_step(worked, key, run.graph) for key in ("leaky", "normalise"))
    assert leaky.rows[0] == ["A", "−1", "−1.5", "−2.5", "−0.5"]
    assert normalise.rows[2] == ["C (itself)", "1", "2.718", "0.482"]
    assert normalise.rows[-1] == ["Σ", "", "5.644", "1"]


@pytest.mark.parametrize("kind", ["gat", "gatv2", "uniform"])
@pytest.mark.parametrize("merge", ["concat", "mean"])
def test_long_vectors_and_many_senders_are_shortened(kind, merge):
    graph = gatviz.load_graph("les-miserables")
    worked = work_out(
        random_run(graph, LayerSpec(kind, 12, 40, merge)), graph.find("Valjean"), 0, 9
    )
    steps = [build_step(worked, key, graph) for key in step_keys(worked)]
    assert max(len(step.rows) for step in steps) <= 10
    assert max(len(cell) for step in steps for row in step.rows for cell in row) < 70
    assert steps[0].rows[-1][0] == "29 others"
    assert steps[-1].rows[-1][1] == steps[-1].rows[-2][1]


def test_numbers_are_short_but_never_falsely_zero():
    assert [number(x) for x in (2.0, -0.25, 0.001274, 1e-7, -0.0)] == [
        "2",
        "−0.25",
        "0.00127",
        "1e−07",
        "0",
    ]


@pytest.mark.parametrize("kind", ["gat", "gatv2"])
def test_what_is_written_out_can_be_redone_by_hand(kind, awkward):
    worked = work_out(random_run(awkward, LayerSpec(kind, 3, 6)), 0, 0, 2)
    examples = list(filter(None, (written_out(worked, key) for key in step_keys(worked))))
    assert len(examples) == 4
    for _, text in examples:
        _, terms, result = text.replace("… = ", "").split(" = ")
        arithmetic = terms.translate(str.maketrans("×−[]", "*-()"))
        assert eval(arithmetic) == pytest.approx(float(result.replace("−", "-")), abs=0.01)
