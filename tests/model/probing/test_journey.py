"""The journey is worked in NumPy, and is held here to the model's own pass in torch."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import gatviz
from gatviz.core.spec import LayerSpec
from gatviz.figures.journey import journey_figure
from gatviz.interop.checkpoints.inference import USUAL_WIRING
from gatviz.lessons.formulas import formula_of
from gatviz.lessons.stages import stages_of
from gatviz.lessons.steps import build_step, receivers_sum, step_keys
from gatviz.lessons.workings import feature_workings, prediction_workings, readout_workings
from gatviz.model.probing.journey import journey_of
from gatviz.model.training.run import Run
from tests.support import HOSTILE_NAMES, ROOT, close, edge_index, random_run

KINDS = ["gat", "gatv2", "uniform", "gcn"]


def untrained(graph, **settings):
    """Large random weights, in the model that these settings describe."""
    spec = gatviz.train(graph, epochs=0, **settings).spec
    rng = np.random.default_rng(0)
    shapes = spec.shapes().items()
    weights = {name: rng.normal(0, 0.3, shape).astype(np.float32) for name, shape in shapes}
    return Run(graph, spec, weights)


def check(run, node, head):
    """Every stage, and that each can be shown."""
    journey = journey_of(run, node, head)
    passed = run.evaluate()
    graph = run.graph
    for worked, result, layer in zip(
        journey.layers, passed.layers, run.attention().layers, strict=True
    ):
        close(worked.output, result.output[node], 1e-4)
        close(worked.alpha, result.alpha[layer.received(node), worked.head], 1e-4)
        for key in step_keys(worked):
            build_step(worked, key, graph)
    example = graph.example_of[node]
    if graph.predicts_graphs:
        readout = journey.readout
        close(readout.alpha, passed.pooled.alpha[graph.members == example, readout.head], 1e-4)
        close(readout.output, passed.pooled.output[example], 1e-4)
        readout_workings(graph, readout, node)
    close(journey.prediction.scores, passed.logits[example], 1e-4)
    close(journey.prediction.outputs, run.outputs[example], 1e-4)
    feature_workings(run, journey)
    prediction_workings(run, journey.prediction)
    journey_figure(stages_of(journey, graph), runs_down=False)
    return journey


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("norm", ["none", "layer", "batch", "graph"])
def test_a_nodes_journey_with_a_residual_and_a_norm(kind, norm, awkward):
    hidden = LayerSpec(kind, 3, 4, residual=True, norm=norm)
    run = random_run(awkward, hidden, LayerSpec(kind, 2, 3, "mean", activation="none"))
    journey = check(run, node=0, head=2)
    assert [worked.head for worked in journey.layers] == [2, 0]


def test_a_node_without_any_sender(awkward):
    run = random_run(awkward, LayerSpec("gatv2", 2, 3, self_loops=False), readout=True)
    assert not len(check(run, node=6, head=1).layers[0].senders)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("target", ["acid", "size", "acid,ring"])
def test_an_atoms_journey_through_the_read_out(kind, target, write):
    rows = [f"{'C' * n}{tail},{n % 2},{n}.5,{n % 3 // 2}" for n in range(1, 9) for tail in "ON"]
    table = write("m.csv", "\n".join(["smiles,acid,size,ring", *rows, "OC(=O)c1ccccc1O,1,2,1"]))
    graph = gatviz.load_graph(table, label=target.split(",") if "," in target else target)
    run = untrained(graph, attention=kind)
    check(run, node=graph.num_nodes - 2, head=3)
    check(run.one_graph(16), node=1, head=1)
    if graph.task == "labels":
        check(run.for_label(1), node=4, head=0)


@pytest.mark.parametrize("kind", KINDS)
def test_a_words_journey(kind):
    graph = gatviz.load_graph(ROOT / "scripts/examples/english.conllu")
    journey = check(untrained(graph, attention=kind).one_graph(0), node=2, head=1)
    assert stages_of(journey, graph)[0].lines[0].name == "part of speech = noun"


@pytest.mark.parametrize("is_v2", [False, True])
def test_an_imported_model_ends_on_pygs_own_output(is_v2, awkward, tmp_path):
    pyg = pytest.importorskip("torch_geometric.nn")
    torch.manual_seed(0)
    model = pyg.GAT(5, 8, 2, 3, v2=is_v2, heads=2).eval()
    torch.save(model.state_dict(), tmp_path / "weights.pt")
    told = USUAL_WIRING | {"activation": "relu", "repeated_edges": "merged"}
    run = gatviz.import_checkpoint(tmp_path / "weights.pt", awkward, "none", **told)
    theirs = model(torch.tensor(awkward.features), edge_index(awkward)).detach()
    close(check(run, node=0, head=1).prediction.scores, theirs[0], 1e-4)


def test_the_picture_has_the_models_alpha_and_prediction(karate_run):
    officer = karate_run.graph.find("Officer")
    _, first, _, prediction = stages_of(journey_of(karate_run, officer, 1), karate_run.graph)
    layer = karate_run.attention().layers[0]
    names = np.array(karate_run.graph.names)[layer.senders[layer.received(officer)]]
    alpha = dict(zip(names, layer.alpha[layer.received(officer), 1], strict=True))
    *named, rest = first.lines
    assert {line.name for line in named} >= {"Officer", max(alpha, key=alpha.get)}
    assert [line.value for line in named] == [f"{alpha[line.name]:.2f}" for line in named]
    assert rest.name == "15 others"
    assert sum(line.share for line in first.lines) == pytest.approx(1)
    likeliest = prediction.lines[0]
    assert f"{likeliest.name} ({likeliest.value})" == karate_run.attention().say_prediction(officer)


def test_names_in_the_picture_stay_text(awkward):
    graph = replace(awkward, names=(*HOSTILE_NAMES, "g"))
    run = random_run(graph, LayerSpec("gat", 2, 3), readout=True)
    texts = journey_figure(stages_of(journey_of(run, 0, 0), graph), runs_down=True).data[-1].text
    assert {"<b>&lt;b&gt;x&lt;/b&gt;</b>", "&#36;a&#36;"} <= set(texts)


def test_gatv2s_biases_are_terms_of_its_formula_and_its_table(awkward):
    spec = LayerSpec("gatv2", 1, 1)
    run = random_run(awkward, spec, readout=True)
    by_hand = {"W": 0, "W_bias": 0.5, "W_receiver": 0, "W_receiver_bias": -2}
    for name, value in by_hand.items():
        run.weights[f"0.{name}"][:] = value
    (worked,) = journey_of(run, 0, 0).layers
    step = build_step(worked, "project both", awkward)
    assert step.header[1:] == ["Wₛhᵤ", "bₛ", "zᵤ"]
    assert step.rows[1] == ["b", "(0)", "(0.5)", "(0.5)"]
    assert receivers_sum(worked) == "Wᵣhᵥ + bᵣ = (0) + (−2) = (−2)"
    assert formula_of("add", spec) == "W_r h_v + b_r + W_s h_u + b_s"
    assert formula_of("add", replace(spec, bias=False)) == "W_r h_v + W_s h_u"
