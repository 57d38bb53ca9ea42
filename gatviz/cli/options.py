"""Options that several commands share, and the graph that they describe."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import gatviz
from gatviz.cli.output import printable
from gatviz.core.errors import GatvizError

if TYPE_CHECKING:
    from gatviz.core.graph import Graph

Command = Callable[..., None]


def comma_separated(convert: Callable[[str], Any]) -> Callable[..., list[Any] | None]:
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
        "--label": "The target column, several yes/no ones as a,b, or 'communities'.",
        "--smiles": "The column of molecules.",
        "--sender": "The edge table's sender column.",
        "--receiver": "The edge table's receiver column.",
        "--id": "The node table's id column.",
        "--name": "The column of display names, or 'none'.",
        "--split": "The column that says train, validation or test; 'random'; 'scaffold'.",
        "--weight": "The edge table's weight column, or 'none'.",
    }
    options = [click.option(flag, metavar="COLUMN", help=text) for flag, text in columns.items()]
    options += [
        click.option(
            "--task",
            type=click.Choice(["classes", "number", "labels"]),
            help="Default: by the target's values.",
        ),
        click.option(
            "--edge-features", metavar="A,B", help="Edge columns that enter the score, or 'none'."
        ),
        click.option(
            "--features",
            metavar="A,B",
            callback=comma_separated(str),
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
    "--preset", help="general, tutorial, paper or graphs. Default: the graph's own settings."
)
epochs_option = click.option("--epochs", type=int, help="Run exactly this many epochs.")


def load_sources(sources: tuple[str, ...], choices: dict[str, Any]) -> "Graph":
    dials = name_values(choices.pop("dials"))
    graph = gatviz.load_graph(*sources, **choices | dials)
    for note in graph.notes:
        if note.is_doubt:
            click.echo(f"gatviz: warning: {printable(note)}", err=True)
    return graph


def name_values(texts: tuple[str, ...]) -> dict[str, Any]:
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
