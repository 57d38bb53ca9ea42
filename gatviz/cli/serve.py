"""The command that starts the app."""

import click


@click.command()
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
