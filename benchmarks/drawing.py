"""Laying a graph out, and painting it in Chromium."""

import json
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs
from scipy.spatial import KDTree

import gatviz
from benchmarks.measure import Row, duration, faster, in_turns, timed
from gatviz.figures import layout as layouts
from gatviz.figures.geometry import arrange
from gatviz.figures.overview import overview_of
from gatviz.graph import Array
from gatviz.viewer import packs
from gatviz.viewer.script import asset, script
from tests.browser.driver import Visitor, chromium

# Resolves once the frame that holds the latest changes has been drawn.
PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def layout() -> Iterator[Row]:
    cora = gatviz.load_graph("cora")
    place = partial(layouts.layout, cora.num_nodes, cora.senders, cora.receivers)
    network, spring = cora.to_networkx(), {}
    theirs = timed(lambda: spring.update(nx.spring_layout(network, seed=0)))
    yield faster("Cora against spring_layout", in_turns({"": place}, rounds=7)[""], theirs, 20)

    def purity(positions: Array) -> float:
        nearest = KDTree(positions).query(positions, 11)[1][:, 1:]
        return float((cora.labels[nearest] == cora.labels[:, None]).mean())

    yield Row(
        "Share of a node's 10 nearest that have its class",
        f"{purity(place()):.0%} against {purity(np.array(list(spring.values()))):.0%};"
        f" by chance {((np.bincount(cora.labels) / cora.num_nodes) ** 2).sum():.0%}",
    )


def figure() -> Iterator[Row]:
    """From coefficients and positions to pixels, with the scripts already loaded."""
    attention = gatviz.train(gatviz.load_graph("cora"), "paper", epochs=20).attention()
    layer, positions = attention.layers[0], overview_of(attention.graph).positions

    def trace_per_edge() -> go.Figure:
        traces = [
            go.Scatter(x=ends[:, 0], y=ends[:, 1], mode="lines", line_width=4 * float(alpha))
            for ends, alpha in zip(
                positions[np.column_stack([layer.senders, layer.receivers])],
                layer.head(0),
                strict=True,
            )
        ]
        nodes = go.Scatter(x=positions[:, 0], y=positions[:, 1], mode="markers")
        return go.Figure([*traces, nodes], {"showlegend": False})

    with chromium() as browser:
        page = Visitor(browser).page
        page.add_script_tag(content=get_plotlyjs())
        page.add_script_tag(content=f"{{ {script()}; window.Viewer = Viewer; }}")
        page.add_style_tag(content=asset("viewer.css"))

        def paint(call: str, data: str) -> None:
            host = "const host = document.body.appendChild(document.createElement('div'))"
            page.evaluate(
                f"async text => {{ {host}, data = JSON.parse(text); await {call}; {PAINTED};"
                " host.remove() }",
                data,
            )

        plotly = partial(paint, "Plotly.newPlot(host, data)")
        view = json.dumps({"mode": "grid", "scope": "graph", "heads": [0]})
        works = {
            "viewer": lambda: paint(
                f"new Viewer(host).update({{overview: data, view: {view},"
                " options: {height: '520px'}})",
                packs.overview_pack(replace(attention)),
            ),
            "gatviz.draw": lambda: plotly(gatviz.draw(attention, heads=0).to_json()),
        }
        ours = in_turns(works, rounds=7)
        theirs = in_turns({"": lambda: plotly(trace_per_edge().to_json())}, rounds=1)[""]
    for name, seconds in ours.items():
        yield faster(f"Whole Cora by {name} against a trace per edge", seconds, theirs, 10)


def frames() -> Iterator[Row]:
    run = gatviz.train(gatviz.load_graph("cora"), "paper", epochs=100)
    layer = run.attention().layers[0]
    sizes = {node: len(arrange(layer, node, 2).nodes) for node in np.flatnonzero(layer.degree > 3)}
    node = min((each for each in sizes if sizes[each] >= 200), key=sizes.__getitem__)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        gatviz.export_file(run, page := Path(folder, "page.html"), node=node)
        reader = Visitor(browser).open(page.as_uri())
        reader.press("Compare")
        reader.press("2 hops")
        times = reader.inside(
            f"""(async () => {{
              const times = [];
              for (let frame = 0; frame < 40; frame++) {{
                const started = performance.now();
                viewer.scrub(frame % viewer.context.overview.timeline.epochs.length);
                {PAINTED};
                times.push((performance.now() - started) / 1000);
              }}
              return times;
            }})()"""
        )
        panels = len(reader.pictures())
    median = statistics.median(times)
    yield Row(
        f"An epoch frame, {panels} heads of {sizes[node]} nodes",
        f"median {duration(median)}, slowest {duration(max(times))}",
        "≤ 100 ms",
        median <= 0.1,
    )
