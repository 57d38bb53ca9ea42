"""Lessons 1 to 3 compute in the browser. Their numbers are held to arithmetic and to the model."""

import re
from itertools import combinations

import numpy as np
import pytest

from gatviz.course import five_nodes
from gatviz.lessons.notation import number
from gatviz.lessons.steps import STEPS, build_step, written_out
from gatviz.model.probing.worked import work_out
from tests.course.in_course import in_course, results
from tests.course.on_paper import matrices, paper_run
from tests.support import ROOT, close

NUMBER = re.compile(r"−?\d+(?:\.\d+)?(?:e[+−]\d+)?")


def random_paper(seed):
    """E is isolated. Large seeds have large weights, whose exp would overflow."""
    random = np.random.default_rng(seed)
    reach = 2 if seed < 3 else 9

    def halves(size):
        return (random.integers(-2 * reach, 2 * reach + 1, size) / 2).tolist()

    pairs = ["".join(pair) for pair in combinations("ABCD", 2)]
    edges = [pair for pair in pairs if pair == "AC" or random.random() < 0.6]
    changed = {"h": halves(10), "W": halves(4), "a": halves(4), "Wr": halves(4), "a2": halves(2)}
    return results(1) | changed | {"slope": 0.25, "edges": edges}


def run_of(paper, kind):
    a, w_receiver = (paper["a"], None) if kind == "gat" else (paper["a2"], paper["Wr"])
    return paper_run(paper["h"], paper["W"], a, paper["slope"], paper["edges"], w_receiver)


def assert_says_the_same(ours, theirs):
    """The model computes in 32 bits, and the browser in 64."""
    assert NUMBER.sub("#", ours) == NUMBER.sub("#", theirs)
    first, second = (
        [float(each.replace("−", "-")) for each in NUMBER.findall(text)] for text in (ours, theirs)
    )
    assert first == pytest.approx(second, rel=0.011, abs=1e-6)


def test_1_only_c_is_wrong_until_it_counts_itself_more_than_twice():
    found = in_course(
        """
        const weights = [1, 1.5, 2, 2.5, 3, 4, 6];
        return {
          byWeight: weights.map((weight) => guessesOn(given, weightedOn(given, weight))),
          gcn: guessesOn(given, passOn(given, "gcn").hearings),
          tipping: tippingWeight(given),
        };
        """,
        results(1),
    )
    guesses = [[node["guess"] for node in stop] for stop in found["byWeight"]]
    assert guesses == [[0, 0, of_c, 1, 1] for of_c in (0, 0, -1, 1, 1, 1, 1)]
    close(found["byWeight"][0][2]["sums"], [(3 + 2 + 0 + 1) / 4, (2 + 2) / 4])
    close(found["gcn"][2]["sums"], [(3 + 2 + 1) / 12**0.5, 2 / 12**0.5 + 2 / 4])
    assert found["gcn"][2]["guess"] == 0
    assert found["tipping"] == 2
    assert "Above 2." in (ROOT / "docs" / "teaching.md").read_text("utf-8")


@pytest.mark.parametrize("kind", ["gat", "gatv2"])
@pytest.mark.parametrize("seed", range(5))
def test_2_every_step_has_the_table_that_explore_works_out_from_the_model(seed, kind):
    paper = random_paper(seed)
    by_node = in_course(
        """
        return given.paper.nodes.ids.map((_, node) => {
          const { hearing, steps } = workOut(given.paper, given.kind, node);
          const names = hearing.senders.map(() => "");
          const tables = Object.entries(steps).map(([key, step]) => [key, stepTable(step, names)]);
          return { steps, tables: Object.fromEntries(tables) };
        });
        """,
        {"paper": paper, "kind": kind},
    )
    run = run_of(paper, kind)
    for node, found in enumerate(by_node):
        worked = work_out(run, node, 0, 0)
        assert list(found["steps"]) == [*STEPS[kind], "activate"]
        for key in STEPS[kind]:
            table, step = found["tables"][key], build_step(worked, key, run.graph)
            assert table["lit"] == step.lit
            for ours, theirs in zip(
                [table["header"], *table["rows"]], [step.header, *step.rows], strict=True
            ):
                assert_says_the_same(" ".join(ours[1:]), " ".join(theirs[1:]))
            if example := written_out(worked, key):
                owner, arithmetic = example
                said = f"{run.graph.ids[owner]}: {arithmetic}"
                assert_says_the_same(found["steps"][key]["example"], said)
        output = found["steps"]["activate"]["onReceiver"]
        assert output == pytest.approx(worked.model_output, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("kind", ["gat", "gatv2"])
def test_2_with_a_at_zero_every_sender_gets_the_same_share(kind):
    paper = random_paper(0) | {"a": [0] * 4, "a2": [0] * 2}
    hearings = in_course(f"return passOn(given, '{kind}').hearings", paper)
    for hearing in hearings:
        close(hearing["alpha"], 1 / len(hearing["senders"]))


def test_3_the_matrices_are_the_dense_layers_and_alpha_has_a_direction():
    found = in_course("return matricesOn(given)", results(1))
    expected = matrices(paper_run())
    close(found["scores"], expected["scores"])
    close(found["softmax"], expected["softmax"])
    is_masked = [[score is None for score in row] for row in found["mask"]]  # JSON's −∞
    assert is_masked == np.isinf(expected["mask"]).tolist()
    c, d = map(five_nodes.GRAPH.find, "CD")
    assert abs(found["softmax"][c][d] - found["softmax"][d][c]) > 0.05


def test_3_shows_the_reference_layers_own_code():
    source = (ROOT / "gatviz/model/layers/dense.py").read_text("utf-8")
    code = results(3)["attend"]
    assert code.startswith("# u ∈")
    assert code.endswith("return alpha @ z, alpha")
    assert all(line in source for line in code.splitlines())


def test_numbers_are_written_as_explore_writes_them():
    values = [0, 1, -0.5, 0.10749, 0.0123456, 12.3456, 99999.4, -0.0004]
    assert in_course("return given.map((each) => numberText(each))", values) == [
        number(value) for value in values
    ]
    assert in_course("return [-0.001, 0.004, 0.25, -0.3].map(signedText)") == [
        "0.00",
        "0.00",
        "+0.25",
        "−0.30",
    ]
