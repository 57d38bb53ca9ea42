"""`load_graph`: from whatever the user has to a Graph."""

import difflib
from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gatviz.archive import read_file
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.errors import GatvizError, blaming, require_choice
from gatviz.graph import Graph

if TYPE_CHECKING:
    from gatviz.readers.column_roles import Reading
    from gatviz.readers.raw import Choices


def load_graph(*sources: Any, label: str | None = None, **options: Any) -> Graph:
    """A catalogue name, one or two file paths, a networkx graph, or a PyG Data.

    `label` is the class column. The other `options` are a generator's sizes, or choices about
    a file's columns; docs/graphs.md lists both. `graph.notes` says what loading decided.
    """
    options = {
        key: value for key, value in {"label": label, **options}.items() if value is not None
    }
    if not sources:
        raise GatvizError(f"Name a graph file, or one of: {', '.join(CATALOGUE)}.")
    first = sources[0]
    if len(sources) == 1 and isinstance(first, str) and first.casefold() in CATALOGUE:
        return CATALOGUE[first.casefold()].load(**options)
    if len(sources) == 1 and isinstance(first, Graph) and not options:
        return first

    from gatviz.readers import objects
    from gatviz.readers.column_roles import interpret
    from gatviz.readers.raw import Choices

    for option in options:
        require_choice("option", option, [field.name for field in fields(Choices)])
    choices = Choices(**options)
    if all(isinstance(source, str | PathLike) for source in sources):
        return read_uploads([_read(Path(source)) for source in sources], choices).graph
    with blaming(f"Cannot read the {type(first).__name__}"):
        if len(sources) == 1 and hasattr(first, "is_multigraph"):
            return interpret(objects.read_networkx(first), choices).graph
        if len(sources) == 1 and hasattr(first, "edge_index"):
            return interpret(objects.read_pyg(first), choices).graph
    kinds = ", ".join(type(source).__name__ for source in sources)
    raise GatvizError(
        "load_graph takes a catalogue name, file paths, a networkx graph or a PyG Data, not"
        f" {kinds}."
    )


def read_uploads(files: Sequence[tuple[str, bytes]], choices: "Choices") -> "Reading":
    """A graph from files' names and contents, with the choices that were made."""
    from gatviz.readers.column_roles import interpret
    from gatviz.readers.files import read_files

    raw = read_files(files, choices)
    with blaming(f"Cannot use {raw.name}"):
        return interpret(raw, choices)


def _read(path: Path) -> tuple[str, bytes]:
    if not path.suffix and not path.exists():
        if str(path).casefold() in CATALOGUE:
            raise GatvizError(
                f"{path} is a catalogue graph, not a file. Give its name alone, with no other"
                " graph or file."
            )
        near = difflib.get_close_matches(path.name.casefold(), CATALOGUE, 1)
        hint = f"Did you mean {near[0]}?" if near else f"The catalogue has: {', '.join(CATALOGUE)}."
        raise GatvizError(f"{path} is neither a file nor a catalogue graph. {hint}")
    return path.name, read_file(path)
