"""The `gatviz` command. Heavy imports wait inside the commands, so that --help is instant."""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import gatviz
from gatviz.errors import GatvizError
from gatviz.words import DOUBT

if TYPE_CHECKING:
    from gatviz.graph import Graph
    from gatviz.training.run import Run

Command = Callable[..., None]
KINDS = ("gat", "gatv2", "uniform")


class AppByDefault(click.Group):
    """`gatviz`, `gatviz --port 80` and `gatviz my.gatviz` all mean `gatviz app …`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else "--"
        is_for_app = first.startswith("-") or "." in first or Path(first).is_file()
        if is_for_app and first not in (*self.commands, "-h", "--help", "--version"):
            args = ["app", *args]
        return super().parse_args(ctx, args)


def _listed(convert: Callable[[str], Any]) -> Callable[..., list[Any] | None]:
    def split(_context: object, _option: object, text: str | None) -> list[Any] | None:
        try:
            return (
                None
                if text is None
                else [convert(part.strip()) for part in text.split(",") if part.strip()]
            )
        except ValueError as error:
            raise click.BadParameter(
                f"{text!r} is not a comma-separated list of numbers"
            ) from error

    return split


def graph_options(command: Command) -> Command:
    """The choices of `load_graph`."""
    columns = {
        "--label": "The class column, or 'communities'.",
        "--sender": "The edge table's sender column.",
        "--receiver": "The edge table's receiver column.",
        "--id": "The node table's id column.",
        "--name": "The column of display names, or 'none'.",
        "--split": "The column that says train, validation or test, or 'random'.",
        "--weight": "The edge table's weight column, or 'none'.",
    }
    options = [click.option(flag, metavar="COLUMN", help=text) for flag, text in columns.items()]
    options += [
        click.option(
            "--features",
            metavar="A,B",
            callback=_listed(str),
            help="Feature columns, 'identity' or 'structural'.",
        ),
        click.option(
            "--directed/--undirected", default=None, help="Override the file's direction."
        ),
        click.option(
            "--header/--no-header", default=None, help="Whether tables start with column names."
        ),
        click.option("--encoding", help="The text encoding, such as cp932. Default: UTF-8."),
        click.option(
            "--set",
            "dials",
            metavar="NAME=NUMBER",
            multiple=True,
            help="A generator's size or seed.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


sources_argument = click.argument("sources", metavar="GRAPH...", nargs=-1, required=True)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
run_output_option = click.option("-o", "--output", metavar="RUN", help="Save the run to this file.")
preset_option = click.option(
    "--preset", help="general, tutorial or paper. Default: the graph's own settings."
)
epochs_option = click.option("--epochs", type=int, help="Run exactly this many epochs.")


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
def app(run: str | None, port: int | None, host: str, no_browser: bool) -> None:
    """Start the app, optionally on a saved RUN."""
    from gatviz.ui.server import serve

    serve(host, port, not no_browser, run)


@cli.command()
@sources_argument
@graph_options
@json_option
def info(sources: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Describe a graph, and whatever loading it changed."""
    from gatviz.graph import SPLITS

    graph = _load(sources, choices)
    facts = {
        "name": graph.name,
        "nodes": graph.num_nodes,
        "links": graph.num_links,
        "edges": len(graph.senders),
        "directed": graph.directed,
        "features": graph.num_features,
        "classes": graph.num_classes,
        "class_names": graph.class_names,
        "class_sizes": [int((graph.labels == at).sum()) for at in range(graph.num_classes)],
        "split": {name: len(graph.nodes_in(at)) for at, name in enumerate(SPLITS) if at},
        "notes": graph.notes,
    }
    lines = [f"{graph.name}: {graph.describe()}; {'directed' if graph.directed else 'undirected'}"]
    _print(facts, as_json, "\n".join(lines + [f"- {note}" for note in graph.notes]))


@cli.command()
@sources_argument
@preset_option
@click.option("--attention", type=click.Choice(KINDS), default="gat", show_default=True)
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

    from gatviz.training.loop import Training, recipe_for

    settings = {
        name: options.pop(name) for name in ("attention", "heads", "layers", "epochs", "seed")
    }
    if output and not Path(output).parent.is_dir():
        raise GatvizError(f"Cannot write {output}: its folder does not exist.")
    graph = _load(sources, options)
    training = Training(graph, recipe_for(graph, preset, **settings), device)
    for _ in tqdm(training, total=training.recipe.epochs, unit="epoch", leave=False, disable=None):
        pass
    run = training.run()
    facts = {"epochs": run.epochs, "best_epoch": run.best_epoch, "seconds": run.seconds}
    _finish(
        run, output, as_json, facts, [f"{run.epochs} epochs in {run.seconds:.1f} s", *graph.notes]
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
    run = gatviz.import_checkpoint(checkpoint, _load(sources, choices), normalize, **_pairs(assume))
    _finish(run, output, as_json, {"assumptions": run.assumptions}, list(run.assumptions))


@cli.command()
@click.argument("run")
@json_option
def heads(run: str, as_json: bool) -> None:
    """Print each head's report card."""
    from gatviz.analysis.verdicts import model_verdict
    from gatviz.training.runfile import attention_of, load_saved

    saved = load_saved(run)
    report, verdict = gatviz.head_report(saved), model_verdict(attention_of(saved))
    brief = report.drop(columns=["verdict", *report.filter(like="share_uniform")])
    brief.columns = brief.columns.str.removeprefix("accuracy_change_").str.removesuffix("_share")
    sentences = [
        f"Layer {row.layer}, head {row.head} {row.verdict}." for row in report.itertuples()
    ]
    text = "\n".join(
        [verdict, "", brief.to_string(index=False, float_format="%.3f"), "", *sentences]
    )
    _print({"verdict": verdict, "heads": report.to_dict("records")}, as_json, text)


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
@click.option("--layer", type=int, default=0, help="The layer that a picture shows.")
@click.option(
    "--heads", metavar="0,1", callback=_listed(int), help="The heads that a picture shows."
)
@click.option("--node", help="The node that a picture focuses on.")
def export(run: str, output: str, **view: Any) -> None:
    """Write a run's attention to a file; the extension picks the format."""
    from gatviz.training.runfile import load_saved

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
    default="gat",
    callback=_listed(str),
    help="Attention kinds.",
)
@click.option("--heads", "head_counts", metavar="2,8", callback=_listed(int), help="Head counts.")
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
    from gatviz.sweep import describe_sweep, run_sweep

    names = ("seeds", "kinds", "head_counts", "preset", "epochs", "folder", "workers", "scheduler")
    settings = {name: options.pop(name) for name in names}
    summary = run_sweep(_load(sources, options), **settings)
    _print(summary, as_json, describe_sweep(summary))


def _load(sources: tuple[str, ...], choices: dict[str, Any]) -> "Graph":
    dials = _pairs(choices.pop("dials"))
    graph = gatviz.load_graph(*sources, **choices | dials)
    for note in graph.notes:
        if note.startswith(DOUBT):
            click.echo(f"gatviz: warning: {_printable(note.removeprefix(DOUBT))}", err=True)
    return graph


def _pairs(texts: tuple[str, ...]) -> dict[str, Any]:
    """NAME=VALUE options, where a value that is JSON (2, false, [1,0]) is read as such."""
    pairs = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise GatvizError(f"Write {text!r} as NAME=VALUE.")
        try:
            pairs[name] = json.loads(value)
        except ValueError:
            pairs[name] = value
    return pairs


def _finish(
    run: "Run", output: str | None, as_json: bool, facts: dict[str, Any], notes: list[str]
) -> None:
    if output:
        run.save(output)
    scores = {
        "graph": run.graph.name,
        "test_accuracy": run.test_accuracy,
        "test_roc_auc": run.test_roc_auc,
    }
    lines = [
        f"{run.graph.name}: {run.spec.describe()}; {run.describe_score()}",
        *(f"- {note}" for note in notes),
    ]
    _print(scores | facts, as_json, "\n".join(lines + [f"Saved {output}"] * bool(output)))


def _print(facts: dict[str, Any], as_json: bool, text: str) -> None:
    click.echo(json.dumps(_without_nan(facts)) if as_json else _printable(text))


def _printable(text: str) -> str:
    """A name from a file must not reach the terminal as an escape sequence."""
    return "".join(c if c.isprintable() or c in "\n\u3000" else repr(c)[1:-1] for c in text)


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def main(arguments: list[str] | None = None) -> None:
    try:
        cli.main(arguments, prog_name="gatviz", standalone_mode=False)
    except (GatvizError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        click.echo(f"gatviz: {_printable(' '.join(message.splitlines()))}", err=True)
        sys.exit(2 if isinstance(error, click.UsageError) else 1)
    except click.Abort:
        sys.exit(130)
