"""The `gatviz` command. Heavy imports wait inside the commands, so that --help is instant."""

import io
import sys
from pathlib import Path

import click

import gatviz
from gatviz.cli import look, make, serve
from gatviz.cli.output import printable
from gatviz.core.errors import GatvizError

COMMANDS = [serve.app, look.info, make.train, make.import_, look.heads, look.export, make.sweep]


class AppByDefault(click.Group):
    """`gatviz`, `gatviz --port 80` and `gatviz my.gatviz` all mean `gatviz app …`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else "--"
        is_for_app = first.startswith("-") or "." in first or Path(first).is_file()
        if is_for_app and first not in (*self.commands, "-h", "--help", "--version"):
            args = ["app", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=AppByDefault, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(gatviz.__version__)
def cli() -> None:
    """See what a Graph Attention Network attends to. With no command, start the app.

    GRAPH is a catalogue name, such as karate or cora, or one or two graph files.
    """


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
