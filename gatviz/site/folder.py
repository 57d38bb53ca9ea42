"""Writing a site into a folder, which must be new, empty, or an earlier site."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from gatviz.core.errors import GatvizError, errors_about

# Lists what gatviz wrote, so that it never replaces or deletes anything else.
MANIFEST = "gatviz-site.txt"
# What git, GitHub Pages and file managers add to a published folder.
LEFT_ALONE = {".git", ".nojekyll", "CNAME", ".DS_Store", "Thumbs.db", "desktop.ini"}


def earlier_files(folder: Path) -> set[str]:
    """The files of the site that is there. Anything else is a reason to refuse."""
    if not folder.exists():
        return set()
    with errors_about("Cannot write to {folder}", folder=folder):
        present = set(_files_in(folder, folder))
        listed = (folder / MANIFEST).read_text("utf-8").splitlines() if MANIFEST in present else []
    foreign = present - {MANIFEST, *listed}
    if foreign:
        raise _holds_something_else(folder, min(foreign))
    return present - {MANIFEST}


def _files_in(inner: Path, folder: Path) -> Iterator[str]:
    for path in sorted(inner.iterdir()):
        name = path.relative_to(folder).as_posix()
        if path.name in LEFT_ALONE:
            continue
        # With no manifest the first entry settles it, and the folder may be someone's whole home.
        if path.is_symlink() or not (folder / MANIFEST).is_file():
            raise _holds_something_else(folder, name)
        if path.is_dir():
            yield from _files_in(path, folder)
        else:
            yield name


def _holds_something_else(folder: Path, name: str) -> GatvizError:
    return GatvizError(
        "{folder} holds {name}, which is no part of a gatviz site. Choose a new or empty folder.",
        folder=folder,
        name=name,
    )


def write_site(folder: Path, texts: Mapping[str, str]) -> None:
    """Pages of an earlier site go, so that a run which is left out is no longer there."""
    earlier = earlier_files(folder)
    with errors_about("Cannot write to {folder}", folder=folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name in earlier:
            (folder / name).unlink()
        # First, so that a site which is interrupted can be written again.
        (folder / MANIFEST).write_text("".join(f"{name}\n" for name in sorted(texts)), "utf-8")
        for name, text in texts.items():
            path = folder / name
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
