"""Commands that look at a graph or a run: info, heads and export."""

from typing import Any

import click

import gatviz
from gatviz.cli.options import (
    comma_separated,
    graph_options,
    json_option,
    load_sources,
    sources_argument,
)
from gatviz.cli.output import print_result


@click.command()
@sources_argument
@graph_options
@json_option
def info(sources: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Describe a graph, and whatever loading it changed."""
    from gatviz.core.graph_parts import SPLITS

    graph = load_sources(sources, choices)
    facts = {
        "name": graph.name,
        "nodes": graph.num_nodes,
        "links": graph.num_links,
        "edges": len(graph.senders),
        "directed": graph.directed,
        "features": graph.num_features,
        "edge_features": graph.num_edge_features,
        "graphs": graph.num_graphs,
        "task": graph.task,
        "classes": graph.num_classes,
        "class_names": graph.class_names,
        "class_sizes": [int((graph.labels == at).sum()) for at in range(graph.num_classes)],
        "split": {name: len(graph.examples_in(at)) for at, name in enumerate(SPLITS) if at},
        "split_kind": graph.split_kind,
        "notes": graph.notes,
    }
    lines = [f"{graph.name}: {graph.describe()}; {'directed' if graph.directed else 'undirected'}"]
    print_result(facts, as_json, "\n".join(lines + [f"- {note}" for note in graph.notes]))


@click.command()
@click.argument("run")
@json_option
def heads(run: str, as_json: bool) -> None:
    """Print each head's report card."""
    from gatviz.analysis.verdicts import model_verdict
    from gatviz.model.saved import load_saved

    saved = load_saved(run)
    report, verdict = gatviz.head_report(saved), model_verdict(saved.attention())
    brief = report.drop(
        columns=["verdict", *report.filter(regex="share_uniform|^(accuracy|element|bond|type)_")]
    )
    brief.columns = brief.columns.str.removeprefix("change_").str.removesuffix("_share")
    sentences = [
        f"Layer {row.layer}, head {row.head} {row.verdict}." for row in report.itertuples()
    ]
    text = "\n".join(
        [verdict, "", brief.to_string(index=False, float_format="%.3f"), "", *sentences]
    )
    print_result({"verdict": verdict, "heads": report.to_dict("records")}, as_json, text)


@click.command()
@click.argument("run")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    required=True,
    help=".csv .html .graphml .pt .svg .png or .pdf",
)
@click.option("--report", is_flag=True, help="Write the head report instead of the coefficients.")
@click.option("--predictions", is_flag=True, help="Write each example's split and prediction.")
@click.option("--layer", type=int, default=0, help="The layer that a picture shows.")
@click.option(
    "--heads", metavar="0,1", callback=comma_separated(int), help="The heads that a picture shows."
)
@click.option("--node", help="The node that a picture focuses on.")
@click.option("--graph", help="Which graph of a set a picture shows: its position or name.")
@click.option("--width", type=int, help="A picture's width in pixels. Default: 1200.")
@click.option("--height", type=int, help="A picture's height in pixels.")
@click.option("--font-size", type=float, help="A picture's text size in pixels.")
def export(run: str, output: str, **view: Any) -> None:
    """Write a run's attention to a file; the extension picks the format."""
    from gatviz.model.saved import load_saved

    if view["graph"] and view["graph"].isdecimal():
        view["graph"] = int(view["graph"])
    gatviz.export_file(load_saved(run), output, **view)
    click.echo(f"Wrote {output}", err=True)
