"""Lessons 4 to 8, on models that are trained while the class watches."""

from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from gatviz.analysis.attribution import attribute
from gatviz.analysis.measures import most_telling_node, self_share
from gatviz.core.arrays import Array
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.figures import charts, explanation, heatmaps
from gatviz.lessons import experiments
from gatviz.lessons.formulas import FORMULAS
from gatviz.messages import tr
from gatviz.model.probing.interventions import removal_effects
from gatviz.model.training.run import Run
from gatviz.ui import widgets
from gatviz.ui.learn.lesson_controls import Facts, LessonControls


def _telling_node(run: Run) -> str:
    return run.graph.ids[most_telling_node(run.attention().layers[0])]


def _shares(
    values: Array,
    style: str,
    rows: list[str],
    columns: list[str],
    titles: tuple[str, str],
    height: int,
) -> go.Figure:
    scale = {"colorscale": heatmaps.SEQUENTIAL, "zmin": 0, "zmax": 1, "showscale": False}
    figure = heatmaps.heatmap(
        values, heatmaps.formatted(values, style), rows, columns, titles, **scale
    )
    return figure.update_layout(height=height, margin={"t": 0, "r": 0})


def learning(controls: LessonControls) -> Facts:
    seed = controls.choice(
        "seed",
        tr("Seed"),
        {seed: f"{tr('Seed')} {seed}" for seed in experiments.SEEDS},
        0,
        label_visibility="collapsed",
    )
    (run,) = controls.train(experiments.two_clues(seed))
    controls.viewer(
        run.attention(),
        {"node": _telling_node(run), "epoch": None if controls.is_revealed else 0},
        300,
        ["scope", "search"],
        leave=16,
        with_epochs=True,
    )
    return {
        "witnesses": run.attention().layers[0].degree.max() - 1,
        "before": f"{experiments.unevenness(run, 0):.2f}",
        "after": f"{experiments.unevenness(run):.2f}",
        "epoch": run.best_epoch,
        "accuracy": f"{run.test_accuracy:.0%}",
    }


def many_heads(controls: LessonControls) -> Facts:
    text = controls.text
    merges = {"concat": tr("concatenate"), "mean": tr("average")}
    merge = controls.choice("merge", tr("Merge heads"), merges, "concat")
    heads = {head: tr("Head {number}", number=head) for head in (0, 1)}
    removed = controls.choice("remove", tr("Remove"), {"none": tr("nothing")} | heads, "none")
    (run,) = controls.train(experiments.two_clues(merge=merge))
    without = [experiments.accuracy_without(run, head) for head in heads]
    graph, layer = run.graph, run.spec.layers[0]
    sizes = {
        "nodes": graph.num_nodes,
        "features": graph.num_features,
        "classes": graph.num_classes,
        "heads": layer.heads,
        "width": layer.width,
        "outputs": layer.outputs,
    }
    now = run.test_accuracy if removed == "none" else without[removed]
    st.markdown(text("shapes", sizes, merge=merges[merge], now=f"{now:.0%}"))
    panels = []
    for head, role in enumerate(experiments.roles(run)):
        habit = (
            tr("removed")
            if head == removed
            else role and text("follows", role=text(role[0]), share=f"{role[1]:.0%}")
        )
        silence = {"silent": True} if head == removed else {}
        panels.append(
            {
                "layer": 0,
                "head": head,
                "title": heads[head] + (f": {habit}" if habit else ""),
                **silence,
            }
        )
    controls.viewer(
        run.attention(),
        {"node": _telling_node(run)},
        280,
        ["scope", "search"],
        leave=16,
        panels=[panels],
    )
    return {
        "accuracy": f"{run.test_accuracy:.0%}",
        "formula": FORMULAS[f"{merge} layer"],
        "without_first": f"{without[0]:.0%}",
        "without_second": f"{without[1]:.0%}",
    }


def when_it_helps(controls: LessonControls) -> Facts:
    seeds = experiments.SEEDS
    crossing = controls.slider(
        "crossing",
        tr("Share of links across communities"),
        experiments.CROSSINGS,
        experiments.OPENING[0],
    )
    noise = controls.slider(
        "noise", tr("Feature noise"), experiments.NOISES, experiments.OPENING[1]
    )
    runs = controls.train(
        *(
            experiments.communities(kind, crossing, noise, seed)
            for kind in ("gat", "uniform")
            for seed in seeds
        )
    )
    gat, uniform = np.reshape([run.test_accuracy for run in runs], (2, -1)).tolist()
    accuracies = {"GAT": gat, tr("Uniform"): uniform}
    graph, (chosen, shares, by_receiver) = runs[0].graph, experiments.favourites(runs[0])
    communities = [tr("Community {number}", number=at) for at in range(graph.num_classes)]
    heads = [f"{tr('Head {number}', number=at)} → {each}" for at, each in enumerate(chosen)]
    drawing, bars = st.columns([6, 5])
    with drawing:
        widgets.text(tr("What each head gives to its favourite community (→)"))
        columns = [str(at) for at in range(graph.num_classes)]
        titles = "", tr("the receiver's community")
        controls.chart(
            partial(_shares, by_receiver, ".0%", heads, columns, titles, 330), "favourites"
        )
        controls.table(
            ["", *communities],
            [
                [head, *row]
                for head, row in zip(heads, heatmaps.formatted(by_receiver, ".0%"), strict=True)
            ],
        )
    with bars:
        widgets.text(tr("Test accuracy on a random split; each dot is a seed."))
        controls.chart(partial(charts.accuracy_strips, accuracies), "accuracy")
        controls.table(
            [tr("Model"), *(f"{tr('Seed')} {seed}" for seed in seeds)],
            [[name, *(f"{each:.1%}" for each in values)] for name, values in accuracies.items()],
        )
    _on_cora(controls)
    own = self_share(runs[0].attention().layers[0])
    shown = {
        "gat": np.mean(gat),
        "uniform": np.mean(uniform),
        "low": shares.min(),
        "high": shares.max(),
    }
    shown |= {"own": own.heads.mean(), "own_uniform": own.plain}
    return {"seeds": len(seeds)} | {name: f"{value:.0%}" for name, value in shown.items()}


def _on_cora(controls: LessonControls) -> None:
    if not CATALOGUE["cora"].is_at_hand():
        widgets.text(controls.text("no cora"), style="quiet")
    elif controls.switch("cora", tr("Try the same on Cora")):
        gat, uniform = controls.train(experiments.cora("gat"), experiments.cora("uniform"))
        scores = {"gat": f"{gat.test_accuracy:.1%}", "uniform": f"{uniform.test_accuracy:.1%}"}
        st.markdown(
            controls.text(
                "cora", scores, epochs=gat.epochs, unevenness=f"{experiments.unevenness(gat):.2f}"
            ),
            unsafe_allow_html=True,
        )


def static_and_dynamic(controls: LessonControls) -> Facts:
    keys = controls.slider("keys", tr("Keys in each book"), experiments.KEYS, 6)
    runs = dict(
        zip(
            ("GAT", "GATv2"),
            controls.train(*(experiments.lookup(kind, keys) for kind in ("gat", "gatv2"))),
            strict=True,
        )
    )
    for column, (name, run) in zip(st.columns(2), runs.items(), strict=True):
        alpha, queries, entries = experiments.lookup_table(run)
        entries = [*entries, tr("itself")]
        cells = heatmaps.formatted(alpha, ".2f")
        with column:
            widgets.text(f"{tr('test accuracy')} {run.test_accuracy:.0%}", lead=f"{name}:")
            height, titles = 440 if controls.is_presenting else 350, (tr("query"), tr("entry"))
            controls.chart(partial(_shares, alpha, ".2f", queries, entries, titles, height), name)
            controls.table(
                [tr("query"), *entries],
                [[query, *row] for query, row in zip(queries, cells, strict=True)],
            )
    return {"chance": f"{1 / keys:.0%}"} | {
        name.casefold(): f"{run.test_accuracy:.0%}" for name, run in runs.items()
    }


def explanations(controls: LessonControls) -> Facts:
    top = experiments.TOP_EDGES
    layers = controls.choice(
        "layers", tr("Layers"), {depth: str(depth) for depth in experiments.DEPTHS}, 2
    )
    (run,) = controls.train(experiments.karate(layers))
    graph = run.graph
    node = graph.find(
        controls.choice(
            "node",
            tr("Node"),
            dict(zip(graph.ids, graph.shown.nodes, strict=True)),
            "24",
            controls.bar.selectbox,
            placeholder=tr("Choose an option"),
            width=180,
        )
    )
    found = attribute(run.attention(), node)
    effects = removal_effects(run, node, found.senders[:top], found.receivers[:top])
    titles = tr("attribution"), tr("drop in probability without the edge")
    height = 540 if controls.is_presenting else 420
    field, bars = st.columns(2)
    with field:
        controls.chart(
            lambda: explanation.attribution_network(
                run.attention(), found, titles[0]
            ).update_layout(height=height),
            "field",
        )
    with bars:
        controls.chart(
            lambda: explanation.attribution_against_effect(
                graph, found, effects, titles
            ).update_layout(height=height),
            "effects",
        )
    edges = zip(
        found.senders,
        found.receivers,
        found.values,
        explanation.effect_texts(effects),
        strict=False,
    )
    controls.table(
        [tr("Edge"), *titles],
        [
            [f"{graph.shown.nodes[u]} → {graph.shown.nodes[v]}", f"{value:.3f}", effect]
            for u, v, value, effect in edges
        ],
    )
    return {
        "layers": layers,
        "node": graph.shown.nodes[node],
        "field": experiments.nodes_within(run, node, layers),
        "nodes": graph.num_nodes,
        "top": top,
        "disagreements": experiments.top_edge_disagreements(run),
    }
