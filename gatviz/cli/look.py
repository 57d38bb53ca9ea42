"""Commands that look at a graph or a run: info, heads and export."""

from typing import TYPE_CHECKING, Any

import click

import gatviz
from gatviz.cli import options
from gatviz.cli.output import print_result

if TYPE_CHECKING:
    import pandas as pd

# The report's columns that would make its table too wide for a terminal.
ONLY_IN_JSON = "share_uniform|^looks_for|^(element|bond|type|relation|no_relation)_"


@click.command()
@options.sources
@options.graph_choices
@options.as_json
def info(sources: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Describe a graph, and whatever loading it changed."""
    from gatviz.core.graph_parts import SPLITS, TEST, TRAIN, VALIDATION

    graph = options.load_sources(sources, **choices)
    facts = {
        "name": graph.name,
        "nodes": graph.num_nodes,
        "links": graph.num_links,
        "edges": len(graph.senders),
        "directed": graph.directed,
        "features": graph.num_features,
        "edge_features": graph.num_edge_features,
        "graphs": graph.num_graphs,
        "targets_on": "graphs" if graph.predicts_graphs else "nodes",
        "task": graph.task,
        "classes": graph.num_classes,
        "class_names": graph.class_names,
        "class_sizes": [int((graph.labels == at).sum()) for at in range(graph.num_classes)],
        "split": {SPLITS[part]: len(graph.examples_in(part)) for part in (TRAIN, VALIDATION, TEST)},
        "split_kind": graph.split_kind,
        "notes": graph.notes,
    }
    direction = "directed" if graph.directed else "undirected"
    lines = [f"{graph.name}: {graph.describe()}; {direction}"]
    lines += [f"- {note}" for note in graph.notes]
    print_result(facts, as_json, lines)


@click.command()
@click.argument("run")
@options.as_json
def heads(run: str, as_json: bool) -> None:
    """Print each head's report card."""
    from gatviz.analysis.verdicts import model_verdict
    from gatviz.model.saved import load_saved

    saved = load_saved(run)
    report = gatviz.head_report(saved)
    verdict = model_verdict(saved.attention())
    lines = [verdict, "", _narrow_table(report), ""]
    for row in report.itertuples():
        lines.append(f"Layer {row.layer}, head {row.head} {row.verdict}.")
    print_result({"verdict": verdict, "heads": report.to_dict("records")}, as_json, lines)


def _narrow_table(report: "pd.DataFrame") -> str:
    table = report.drop(columns=["verdict", *report.filter(regex=ONLY_IN_JSON).columns])
    table.columns = table.columns.str.removeprefix("change_").str.removesuffix("_share")
    return table.to_string(index=False, float_format=lambda value: f"{value:z.3f}")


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
    "--heads",
    metavar="0,1",
    callback=options.comma_separated(int),
    help="The heads that a picture shows.",
)
@click.option("--node", help="The node that a picture focuses on.")
@click.option("--graph", help="Which graph of a set a picture shows: its position or name.")
@click.option("--width", type=int, help="A picture's width in pixels. Default: 1200.")
@click.option("--height", type=int, help="A picture's height in pixels.")
@click.option("--font-size", type=float, help="A picture's text size in pixels.")
def export(run: str, output: str, graph: str | None, **view: Any) -> None:
    """Write a run's attention to a file; the extension picks the format."""
    from gatviz.model.saved import load_saved

    position_or_name = int(graph) if graph and graph.isdecimal() else graph
    gatviz.export_file(load_saved(run), output, graph=position_or_name, **view)
    click.echo(f"Wrote {output}", err=True)
