"""`load_graph`: from whatever the user has to a Graph."""

import difflib
from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gatviz.core.archive import read_file
from gatviz.core.errors import GatvizError, errors_about, require_choice
from gatviz.core.graph import Graph
from gatviz.datasets.catalogue import CATALOGUE

if TYPE_CHECKING:
    from gatviz.readers.interpreting import Reading
    from gatviz.readers.raw import Choices, RawGraph


def load_graph(*sources: Any, label: Sequence[str] | str | None = None, **options: Any) -> Graph:
    """Read a graph, or a set of graphs. `graph.notes` then says what loading decided.

    Args:
        sources: A catalogue name; one or two file paths; a networkx graph or a PyG `Data`; or a
            list or dataset of those.
        label: The target's column, several yes/no columns, or "communities".
        options: A generator's sizes, or choices about a file's columns. docs/graphs.md lists both.

    >>> gatviz.load_graph("karate").num_nodes
    34
    >>> _ = Path("trees.csv").write_text("source,target\\nash,elm\\nelm,oak\\n")
    >>> gatviz.load_graph("trees.csv", directed=True).ids
    ('ash', 'elm', 'oak')
    """
    options = {"label": label, **options}
    options = {key: value for key, value in options.items() if value is not None}
    if not sources:
        raise GatvizError(f"Name a graph file, or one of: {', '.join(CATALOGUE)}.")
    first = sources[0]
    if len(sources) == 1 and isinstance(first, str) and first.casefold() in CATALOGUE:
        return CATALOGUE[first.casefold()].load(**options)
    if len(sources) == 1 and isinstance(first, Graph) and not options:
        return first

    # The readers are slow to import, and a catalogue graph should not wait for them.
    from gatviz.readers.interpreting import interpret
    from gatviz.readers.raw import Choices

    for option in options:
        require_choice("option", option, [field.name for field in fields(Choices)])
    choices = Choices(**options)
    raw = read_sources(sources, choices)
    with errors_about("Cannot read {file}", file=raw.name):
        return interpret(raw, choices).graph


def read_sources(sources: Sequence[Any], choices: "Choices") -> "RawGraph":
    """Files' paths, or one object."""
    from gatviz.readers.files import read_files

    if all(isinstance(source, str | PathLike) for source in sources):
        return read_files([file for source in sources for file in _read(Path(source))], choices)
    if len(sources) == 1:
        with errors_about(f"Cannot read the {type(sources[0]).__name__}"):
            if raw := _read_object(sources[0]):
                return raw
    kinds = ", ".join(type(source).__name__ for source in sources)
    raise GatvizError(
        "load_graph takes a catalogue name, file paths, a networkx graph, a PyG Data, or a list of"
        f" graphs, not {kinds}."
    )


def read_unseen(sources: Sequence[Any]) -> "Graph | RawGraph":
    """What `Run.predict` was given. No column gets a meaning yet, since the model decides that."""
    from gatviz.readers.raw import Choices

    if not sources:
        raise GatvizError("Give a SMILES, a Graph or a graph's files to predict for.")
    first = sources[0]
    is_catalogued = isinstance(first, str) and first.casefold() in CATALOGUE
    if isinstance(first, Graph) or is_catalogued:
        return load_graph(*sources)
    return read_sources(sources, Choices())


def read_uploads(files: Sequence[tuple[str, bytes]], choices: "Choices") -> "Reading":
    """A graph from files' names and contents, with the choices that were made."""
    from gatviz.readers.files import read_files
    from gatviz.readers.interpreting import interpret

    raw = read_files(files, choices)
    with errors_about("Cannot read {file}", file=raw.name):
        return interpret(raw, choices)


def _read_object(source: object) -> "RawGraph | None":
    """Told by its attributes, since PyG is optional."""
    from gatviz.readers.networks import graph_sets, objects

    if hasattr(source, "is_multigraph"):
        return objects.read_networkx(source)
    if _is_set(source):
        return graph_sets.read_graph_list(source)
    if hasattr(source, "edge_index"):
        return objects.read_pyg(source)
    return None


def _is_set(source: Any) -> bool:
    if hasattr(source, "to_data_list"):  # a PyG Batch is one graph if its nodes have the targets
        return source.y is not None and len(source.y) == source.num_graphs != source.num_nodes
    return isinstance(source, list | tuple) or hasattr(source, "index_select")


def _read(path: Path) -> list[tuple[str, bytes]]:
    if path.is_dir():
        return _read_tu_folder(path)
    if not path.suffix and not path.exists():
        raise _no_such_graph(path)
    return [(path.name, read_file(path))]


def _read_tu_folder(path: Path) -> list[tuple[str, bytes]]:
    from gatviz.readers.networks.tu import TU_FILE

    found = [*sorted(path.glob("*.txt")), *sorted(path.glob("raw/*.txt"))]  # PyG uses raw/
    files = [(each.name, read_file(each)) for each in found if TU_FILE.fullmatch(each.name)]
    if not files:
        raise GatvizError(f"{path} is a folder, but holds no TU dataset. Name the graph's files.")
    return files


def _no_such_graph(path: Path) -> GatvizError:
    if str(path).casefold() in CATALOGUE:
        return GatvizError(
            f"{path} is a catalogue graph, not a file. Give its name alone, with no other"
            " graph or file."
        )
    near = difflib.get_close_matches(path.name.casefold(), CATALOGUE, 1)
    hint = f"Did you mean {near[0]}?" if near else f"The catalogue has: {', '.join(CATALOGUE)}."
    return GatvizError(f"{path} is neither a file nor a catalogue graph. {hint}")
