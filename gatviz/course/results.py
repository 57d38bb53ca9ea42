"""What each lesson's page is given, for every stop of its controls. Nothing is trained here."""

import ast
import json
import textwrap
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np

from gatviz.analysis.measures import most_telling_node
from gatviz.analysis.verdicts import favoured_right_edges
from gatviz.core.attention import Attention
from gatviz.core.graph import Graph
from gatviz.core.spec import LayerSpec
from gatviz.course import experiments, five_nodes
from gatviz.course.experiments import Figures, rounded
from gatviz.course.prose import mathml
from gatviz.drawing import theme
from gatviz.drawing.drawing_data import overview_pack
from gatviz.lessons.formulas import FORMULAS, formula_of
from gatviz.lessons.steps import STEPS
from gatviz.model.saved import Saved, saved_from_bytes
from gatviz.model.training.run import Run

COMPUTED = files("gatviz.course") / "computed"
PLACE_DIGITS = 2


def two_clues_file(seed: int, merge: str) -> str:
    return f"two-clues-{merge}-{seed}.gatviz"


def aspirin_file(removed: str) -> str:
    return f"aspirin-without-{removed}.gatviz"


def _saved(file: str) -> Saved:
    return saved_from_bytes((COMPUTED / file).read_bytes(), file)


def _stored(name: str) -> Any:
    return json.loads((COMPUTED / f"{name}.json").read_text("utf-8"))


def two_clues_run(seed: int = 0, merge: str = "concat") -> Run:
    run = _saved(two_clues_file(seed, merge))
    assert isinstance(run, Run)
    return run


def _nodes(graph: Graph) -> Figures:
    """`Nodes` in networks.js, without their positions."""
    looks = theme.colouring(Attention(graph, ())).looks
    return {
        "ids": graph.ids,
        "names": list(graph.shown.nodes),
        "labels": graph.labels.tolist(),
        "looks": [
            {"name": look.name, "colour": look.colour, "symbol": look.symbol, "order": order}
            for order, look in enumerate(looks)
        ],
    }


def _links(graph: Graph) -> list[list[int]]:
    pairs = np.column_stack([graph.senders, graph.receivers])
    return list(pairs[graph.senders < graph.receivers].tolist())


def _on_paper() -> Figures:
    """`Paper` in paper.js."""
    return {
        "nodes": _nodes(five_nodes.GRAPH) | {"positions": five_nodes.POSITIONS},
        "misled": five_nodes.MISLED,
        "edges": five_nodes.EDGES,
        "h": five_nodes.FEATURES,
        "W": five_nodes.W,
        "a": five_nodes.A,
        "slope": five_nodes.SLOPE,
        "Wr": five_nodes.W_RECEIVER,
        "a2": five_nodes.A_V2,
    }


def _one_coefficient() -> Figures:
    steps = {}
    for kind in ("gat", "gatv2"):
        layer = LayerSpec(kind, heads=1, width=2, bias=False)
        formulas = {step: formula_of(step, layer) for step in (*STEPS[kind], "activate")}
        steps[kind] = {step: latex and mathml(latex) for step, latex in formulas.items()}
    return {"paper": _on_paper(), "steps": steps}


def _mask_and_softmax() -> Figures:
    return {"paper": _on_paper(), "scores": _body_of("gat_scores"), "attend": _body_of("attend")}


def _body_of(function: str) -> str:
    """Of the reference layer, after the docstring. It is read, since importing it takes torch."""
    source = (files("gatviz.model") / "layers" / "dense.py").read_text("utf-8")
    definitions = (each for each in ast.parse(source).body if isinstance(each, ast.FunctionDef))
    found = next(each for each in definitions if each.name == function)
    docstring = found.body[0]
    lines = source.splitlines()[docstring.end_lineno : found.end_lineno]
    return textwrap.dedent("\n".join(lines))


def _drawing(run: Run, with_epochs: bool) -> Figures:
    attention = run.attention()
    return {
        "pack": overview_pack(attention, with_epochs),
        "node": run.graph.ids[most_telling_node(attention.layers[0])],
        "accuracy": run.test_accuracy,
    }


def _learning() -> Figures:
    seeds = []
    for seed in experiments.SEEDS:
        run = two_clues_run(seed)
        figures = {
            "witnesses": int(run.attention().layers[0].degree.max()) - 1,
            "before": experiments.unevenness(run, epoch=0),
            "after": experiments.unevenness(run),
            "epoch": run.best_epoch,
        }
        seeds.append(_drawing(run, with_epochs=True) | figures)
    return {"seeds": seeds}


def _many_heads() -> Figures:
    from gatviz.model.probing.interventions import Intervention, score_change

    merges = {}
    for merge in experiments.MERGES:
        run = two_clues_run(merge=merge)
        graph = run.graph
        layer = run.spec.layers[0]
        silencings = [Intervention(silenced=frozenset({(0, head)})) for head in range(layer.heads)]
        roles = favoured_right_edges(graph, run.attention().layers[0])
        merges[merge] = _drawing(run, with_epochs=False) | {
            "without": [run.test_score + score_change(run, each) for each in silencings],
            "roles": [role and {"name": role.name, "share": float(role.share)} for role in roles],
            "formula": mathml(FORMULAS[f"{merge} layer"]),
            "sizes": {
                "nodes": graph.num_nodes,
                "features": graph.num_features,
                "classes": graph.num_classes,
                "heads": layer.heads,
                "width": layer.width,
                "outputs": layer.outputs,
            },
        }
    return merges


def _when_it_helps() -> Figures:
    stops = _stored("communities")
    for stop in stops:
        setup = experiments.communities("gat", stop["crossing"], stop["noise"], seed=0)
        graph = experiments.graph_of(setup)
        stop["links"] = _links(graph)
        stop["features"] = rounded(graph.features, PLACE_DIGITS)
    return {"stops": stops, "nodes": _nodes(graph), "cora": _stored("cora")}


def _static_and_dynamic() -> Figures:
    return {"books": _stored("lookup")}


def _explanations() -> Figures:
    graph = experiments.graph_of(experiments.karate(1))
    return {"nodes": _nodes(graph), "links": _links(graph), "byLayers": _stored("karate")}


def _which_atoms() -> Figures:
    versions = {name: _saved(aspirin_file(name)).attention() for name in experiments.ASPIRIN}
    readout = versions["nothing"].readout
    assert readout is not None
    return {
        "packs": {name: overview_pack(each) for name, each in versions.items()},
        "chances": {name: float(np.asarray(each.outputs)[0, 0]) for name, each in versions.items()},
        "share": float(readout.alpha[experiments.ACID_ATOMS].sum(axis=0).mean()),
        "equal": float(readout.uniform[experiments.ACID_ATOMS].sum()),
    }


RESULTS: dict[int, Callable[[], Figures]] = {
    1: _on_paper,
    2: _one_coefficient,
    3: _mask_and_softmax,
    4: _learning,
    5: _many_heads,
    6: _when_it_helps,
    7: _static_and_dynamic,
    8: _explanations,
    9: _which_atoms,
}


def results_script(lesson: int) -> str:
    """In the current language. A page opened from a disk can load a script, but cannot fetch."""
    results = json.dumps(RESULTS[lesson](), separators=(",", ":"))
    return f"document.currentScript.results = {results};\n"
