"""The `gatviz` command. Heavy imports wait inside the commands, so that --help is instant."""

import io
import sys
from pathlib import Path
from typing import Any

import click

import gatviz
from gatviz.cli.options import (
    comma_separated,
    epochs_option,
    graph_options,
    json_option,
    load_sources,
    name_values,
    preset_option,
    run_output_option,
    sources_argument,
)
from gatviz.cli.output import print_result, printable, report_run
from gatviz.core.errors import GatvizError
from gatviz.messages.quoting import count

KINDS = ("gat", "gatv2", "uniform")


class AppByDefault(click.Group):
    """`gatviz`, `gatviz --port 80` and `gatviz my.gatviz` all mean `gatviz app …`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else "--"
        is_for_app = first.startswith("-") or "." in first or Path(first).is_file()
        if is_for_app and first not in (*self.commands, "-h", "--help", "--version"):
            args = ["app", *args]
        return super().parse_args(ctx, args)


@click.group(cls=AppByDefault, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(gatviz.__version__)
def cli() -> None:
    """See what a Graph Attention Network attends to. With no command, start the app.

    GRAPH is a catalogue name, such as karate or cora, or one or two graph files.
    """


@cli.command()
@click.argument("run", required=False)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves a whole room.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--public-host",
    "public_hosts",
    metavar="NAME",
    multiple=True,
    help="The host name that a reverse proxy serves the app under.",
)
def app(
    run: str | None, port: int | None, host: str, no_browser: bool, public_hosts: tuple[str, ...]
) -> None:
    """Start the app, optionally on a saved RUN."""
    from gatviz.ui.serving import serve

    serve(host, port, not no_browser, run, public_hosts)


@cli.command()
@sources_argument
@graph_options
@json_option
def info(sources: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Describe a graph, and whatever loading it changed."""
    from gatviz.core.graph import SPLITS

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


@cli.command()
@sources_argument
@preset_option
@click.option("--attention", type=click.Choice(KINDS), help="Default: gat; for a set, gatv2.")
@click.option("--heads", type=int, help="Heads in each hidden layer.")
@click.option("--layers", type=int, help="Attention layers, 1 to 4.")
@epochs_option
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--device", default="cpu", show_default=True, help="A torch device, such as cuda.")
@run_output_option
@graph_options
@json_option
def train(
    sources: tuple[str, ...],
    preset: str | None,
    device: str,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a model on a graph."""
    from tqdm import tqdm

    from gatviz.core.archive import check_writable
    from gatviz.model.training.loop import Training, recipe_for

    settings = {
        name: options.pop(name) for name in ("attention", "heads", "layers", "epochs", "seed")
    }
    if output:
        check_writable(output)
    graph = load_sources(sources, options)
    training = Training(graph, recipe_for(graph, preset, **settings), device)
    try:
        for _ in tqdm(
            training, total=training.recipe.epochs, unit="epoch", leave=False, disable=None
        ):
            pass
    except KeyboardInterrupt:
        if output and training.history:
            training.run().save(output)
            epochs = count(len(training.history), "epoch")
            click.echo(f"Stopped after {epochs}. The best weights are in {output}.", err=True)
        raise
    run = training.run()
    facts = {"epochs": run.epochs, "best_epoch": run.best_epoch, "seconds": run.seconds}
    report_run(
        run,
        output,
        as_json,
        facts,
        [f"{count(run.epochs, 'epoch')} in {run.seconds:.1f} s", *graph.notes],
    )


@cli.command("import")
@click.argument("checkpoint")
@click.option(
    "--graph",
    "sources",
    metavar="GRAPH",
    multiple=True,
    required=True,
    help="Repeat it for a second file.",
)
@click.option("--normalize", type=click.Choice(["row", "none"]), help="Default: inferred.")
@click.option(
    "--assume",
    metavar="NAME=VALUE",
    multiple=True,
    help="Correct an assumption, as in activation=relu.",
)
@run_output_option
@graph_options
@json_option
def import_(
    checkpoint: str,
    sources: tuple[str, ...],
    normalize: str | None,
    assume: tuple[str, ...],
    output: str | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Rebuild a run from weights saved by PyG, DGL, pyGAT or pytorch-GAT."""
    run = gatviz.import_checkpoint(
        checkpoint, load_sources(sources, choices), normalize, **name_values(assume)
    )
    report_run(run, output, as_json, {"assumptions": run.assumptions}, list(run.assumptions))


@cli.command()
@click.argument("run")
@json_option
def heads(run: str, as_json: bool) -> None:
    """Print each head's report card."""
    from gatviz.analysis.verdicts import model_verdict
    from gatviz.core.attention import attention_of
    from gatviz.model.saved import load_saved

    saved = load_saved(run)
    report, verdict = gatviz.head_report(saved), model_verdict(attention_of(saved))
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


@cli.command()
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


@cli.command()
@sources_argument
@click.option(
    "--seeds", type=click.IntRange(1, 10_000), required=True, help="Train seeds 0 to N-1."
)
@click.option(
    "--attention",
    "kinds",
    metavar="gat,uniform",
    callback=comma_separated(str),
    help="Attention kinds.",
)
@click.option(
    "--heads", "head_counts", metavar="2,8", callback=comma_separated(int), help="Head counts."
)
@preset_option
@epochs_option
@click.option(
    "-o",
    "--output",
    "folder",
    metavar="FOLDER",
    help="Where finished runs are kept, to resume from. Default: the cache.",
)
@click.option(
    "--workers", type=click.IntRange(1), help="Local processes. Default: one for each core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster instead.")
@graph_options
@json_option
def sweep(sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Train seeds × attention kinds × head counts in parallel."""
    from gatviz.cli.sweep import describe_sweep, run_sweep

    names = ("seeds", "kinds", "head_counts", "preset", "epochs", "folder", "workers", "scheduler")
    settings = {name: options.pop(name) for name in names}
    summary = run_sweep(load_sources(sources, options), **settings)
    print_result(summary, as_json, describe_sweep(summary))


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.encoding.lower().startswith("utf"):
            stream.reconfigure(encoding="utf-8")  # Windows gives a redirected one its code page
    try:
        cli.main(arguments, prog_name="gatviz", standalone_mode=False)
    except (GatvizError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        click.echo(f"gatviz: {printable(' '.join(message.splitlines()))}", err=True)
        sys.exit(2 if isinstance(error, click.UsageError) else 1)
    except click.Abort:
        sys.exit(130)
