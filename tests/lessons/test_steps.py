import pytest

import gatviz
from gatviz.core.spec import LayerSpec
from gatviz.lessons.notation import number
from gatviz.lessons.steps import build_step, step_keys, written_out
from gatviz.model.probing.worked import work_out
from tests.course.on_paper import paper_run
from tests.support import random_run


def test_the_steps_show_the_numbers_from_paper():
    run = paper_run()
    worked = work_out(run, node=2, layer=0, head=0)
    leaky = build_step(worked, "leaky", run.graph)
    assert leaky.rows[0] == ["A", "−1", "−1.5", "−2.5", "−0.5"]
    normalise = build_step(worked, "normalise", run.graph)
    assert normalise.rows[2] == ["C (itself)", "1", "2.718", "0.482"]
    assert normalise.rows[-1] == ["Σ", "", "5.644", "1"]


def test_gcn_shows_the_degrees_that_fix_its_weights(awkward):
    worked = work_out(random_run(awkward, LayerSpec("gcn", 2, 3)), node=0, layer=0, head=1)
    assert build_step(worked, "degrees", awkward).rows == [
        ["a (itself)", "4", "4", "0.25"],
        ["b", "4", "3", "0.289"],
        ["c", "4", "2", "0.354"],
        ["d", "4", "1", "0.5"],
        ["Σ", "", "", "1.392"],
    ]
    assert written_out(worked, "degrees") == (0, "α = 1 / √(4 × 4) = 0.25")


@pytest.mark.parametrize("kind", ["gat", "gatv2", "uniform", "gcn"])
@pytest.mark.parametrize("merge", ["concat", "mean"])
def test_long_vectors_and_many_senders_are_shortened(kind, merge):
    graph = gatviz.load_graph("les-miserables")
    run = random_run(graph, LayerSpec(kind, 12, 40, merge))
    worked = work_out(run, graph.find("Valjean"), layer=0, head=9)
    steps = [build_step(worked, key, graph) for key in step_keys(worked)]
    assert max(len(step.rows) for step in steps) <= 10
    assert max(len(cell) for step in steps for row in step.rows for cell in row) < 70
    assert steps[0].rows[-1][0] == "29 others"
    *_, (_, by_hand), (_, by_the_model) = steps[-1].rows
    assert by_hand == by_the_model


@pytest.mark.parametrize(
    ("value", "text"),
    [(2.0, "2"), (-0.25, "−0.25"), (0.001274, "0.00127"), (1e-7, "1e−07"), (-0.0, "0")],
)
def test_numbers_are_short_but_never_falsely_zero(value, text):
    assert number(value) == text


@pytest.mark.parametrize("kind", ["gat", "gatv2"])
def test_what_is_written_out_can_be_redone_by_hand(kind, awkward):
    worked = work_out(random_run(awkward, LayerSpec(kind, 3, 6)), node=0, layer=0, head=2)
    by_step = [written_out(worked, key) for key in step_keys(worked)]
    examples = [example for example in by_step if example is not None]
    assert len(examples) == 4
    for _, text in examples:
        _, terms, result = text.replace("… = ", "").split(" = ")
        arithmetic = terms.translate(str.maketrans("×−[]", "*-()"))
        assert eval(arithmetic) == pytest.approx(float(result.replace("−", "-")), abs=0.01)
