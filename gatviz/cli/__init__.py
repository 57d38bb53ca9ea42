"""The `gatviz` command. Heavy imports wait inside the commands, so that --help is instant."""

import io
import sys
from pathlib import Path
from typing import NoReturn

import click

import gatviz
from gatviz.cli import look, make, publish, serve
from gatviz.cli.output import printable
from gatviz.core.errors import GatvizError

COMMANDS = [
    serve.app,
    look.info,
    make.train,
    make.import_,
    look.heads,
    look.export,
    make.sweep,
    publish.site,
]
INTERRUPTED = 130  # the exit status that shells give Ctrl+C


class AppByDefault(click.Group):
    """`gatviz`, `gatviz --port 80` and `gatviz my.gatviz` all mean `gatviz app …`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or self._is_for_app(args[0]):
            args = ["app", *args]
        return super().parse_args(ctx, args)

    def _is_for_app(self, word: str) -> bool:
        if word in (*self.commands, "-h", "--help", "--version"):
            return False
        return word.startswith("-") or "." in word or Path(word).is_file()


@click.group(
    cls=AppByDefault, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(gatviz.__version__)
def cli() -> None:
    """See what a Graph Attention Network attends to. With no command, start the app.

    GRAPH is a catalogue name, such as karate or cora, or a graph's files: tables, molecules,
    or sentences as .conllu.
    """


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.encoding.lower().startswith("utf"):
            stream.reconfigure(encoding="utf-8")  # Windows gives a redirected one its code page
    try:
        cli.main(arguments, prog_name="gatviz", standalone_mode=False)
    except GatvizError as error:
        _fail(str(error), status=1)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        sys.exit(INTERRUPTED)


def _fail(message: str, status: int) -> NoReturn:
    one_line = " ".join(message.splitlines())
    click.echo(f"gatviz: {printable(one_line)}", err=True)
    sys.exit(status)
