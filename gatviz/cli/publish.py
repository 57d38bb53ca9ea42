"""The command that writes the static site."""

from pathlib import Path

import click

from gatviz.cli.output import printable


@click.command()
@click.argument("runs", metavar="[RUN]...", nargs=-1)
@click.option(
    "-o",
    "--output",
    "folder",
    metavar="FOLDER",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder, or an earlier site.",
)
def site(runs: tuple[str, ...], folder: Path) -> None:
    """Write the course, the playground and a gallery with each RUN, as static pages."""
    from tqdm import tqdm

    from gatviz.model.saved import load_saved
    from gatviz.site.folder import earlier_files, write_site
    from gatviz.site.gallery import own_exhibits, shipped_exhibits
    from gatviz.site.pages import INDEX, site_files

    earlier_files(folder)  # to refuse it before the work
    own = own_exhibits([load_saved(run) for run in runs])
    for exhibit in own:
        click.echo(printable(exhibit.what_it_reveals()), err=True)
    makers = site_files([*own, *shipped_exhibits()])
    # All is made before anything is written, so that an error leaves an earlier site whole.
    texts = {name: make() for name, make in tqdm(makers.items(), unit=" files")}
    write_site(folder, texts)
    megabytes = sum(len(text.encode()) for text in texts.values()) / 1e6
    click.echo(printable(f"Wrote {len(texts)} files, {megabytes:.0f} MB. Open {folder / INDEX}"))
