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


def comma_separated(convert: Callable[[str], object]) -> Callable[..., list[object] | None]:
    """An option's callback, which turns "a, b" into a list."""

    def split(_context: object, _option: object, text: str | None) -> list[object] | None:
        if text is None:
            return None
        parts = [part.strip() for part in text.split(",")]
        try:
            return [convert(part) for part in parts if part]
        except ValueError as error:
            message = f"{text!r} is not a comma-separated list of numbers"
            raise click.BadParameter(message) from error

    return split


def graph_choices(command: Command) -> Command:
    """The choices of `load_graph`. A command passes them on to `load_sources`."""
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


sources = click.argument("sources", metavar="GRAPH...", nargs=-1, required=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
run_output = click.option("-o", "--output", metavar="RUN", help="Save the run to this file.")
preset = click.option(
    "--preset",
    help="general, tutorial, paper, graphs or inductive. Default: the graph's own settings.",
)
epochs = click.option("--epochs", type=int, help="Run exactly this many epochs.")


def load_sources(sources: tuple[str, ...], dials: tuple[str, ...], **choices: Any) -> "Graph":
    graph = gatviz.load_graph(*sources, **(choices | name_values(dials)))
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
