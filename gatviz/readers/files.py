"""Choose a reader by each file's extension."""

import codecs
import gzip
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from gatviz.core.archive import open_zip
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.limits import LIMITS, check_limit
from gatviz.messages.notes import Note, Notes
from gatviz.readers.columns import names
from gatviz.readers.molecules.files import molecule_table, read_sdf
from gatviz.readers.networks.dot import read_dot
from gatviz.readers.networks.gml import read_gml
from gatviz.readers.networks.line_formats import read_adjacency_list, read_pajek, read_sif
from gatviz.readers.networks.matrix_market import read_matrix_market
from gatviz.readers.networks.node_link import read_json
from gatviz.readers.networks.npz import read_npz
from gatviz.readers.networks.sentences import read_sentences
from gatviz.readers.networks.tu import TU_FILE, read_tu
from gatviz.readers.networks.xml_formats import read_xml
from gatviz.readers.raw import Choices, RawGraph
from gatviz.readers.tables.delimited import read_delimited
from gatviz.readers.tables.edge_tables import read_grids
from gatviz.readers.tables.grids import Grid
from gatviz.readers.tables.linqs import read_linqs
from gatviz.readers.tables.other_programs import unpacked
from gatviz.readers.tables.workbooks import read_workbook
from gatviz.readers.text import decode

File = tuple[str, bytes]

TABLES = (
    "csv", "tsv", "tab", "txt", "edges", "edgelist", "nodes", "xlsx", "cites", "content", "smi",
    "konect",
)  # fmt: skip
BINARY_READERS = {"graphml": read_xml, "gexf": read_xml, "xml": read_xml, "npz": read_npz}
TEXT_READERS = {
    "gml": read_gml, "json": read_json, "cyjs": read_json, "mtx": read_matrix_market,
    "sdf": read_sdf, "net": read_pajek, "sif": read_sif, "adjlist": read_adjacency_list,
    "dot": read_dot, "gv": read_dot,
}  # fmt: skip
KNOWN = (*TABLES, *BINARY_READERS, *TEXT_READERS, "conllu")
FORMATS = Note("formats")
OPENING_BYTES = 500
# Web pages, PDFs, and the trees that networkx draws in text.
_NOT_TABLES = ("<!doctype", "<html", "%pdf", "╟", "╙")
_HIDDEN_OR_PROSE = re.compile(r"\.|readme|licen[cs]e", re.IGNORECASE)


@dataclass(frozen=True)
class Signature:
    """How a format begins, whatever its file is called."""

    title: str
    extensions: tuple[str, ...]
    opening: bytes  # a regular expression


SIGNATURES = (
    Signature("XML (GraphML, GEXF)", ("graphml", "gexf", "xml"), rb"<\?xml|<graphml|<gexf"),
    Signature("JSON", ("json", "cyjs"), rb'\{\s*"'),
    Signature("Matrix Market", ("mtx",), rb"%%MatrixMarket"),
    Signature("Pajek", ("net",), rb"(%.*\s+)*+\*(vertices|network)\b"),
    Signature("networkx adjlist", ("adjlist",), rb"#.*\s# GMT "),
    Signature("GML", ("gml",), rb"graph\s*\["),
    Signature(
        "DOT", ("dot", "gv"), rb"((//|#).*\s+|/\*[^*]*\*/\s*)*+(strict\s+)?(di)?graph\b[^\n,]*\{"
    ),
)


def read_files(files: Sequence[File], choices: Choices) -> RawGraph:
    first_name = files[0][0]
    files = [member for name, data in files for member in _unzipped(name, data)]
    if dataset := _tu_dataset(files):
        name = first_name if _extension(first_name) == "zip" else dataset
        with errors_about("Cannot read {file}", file=name):
            return read_tu(files, name)

    files = [_checked(name, data) for name, data in files]
    listed = " + ".join(name for name, _ in files)
    if all(_extension(name) == "conllu" for name, _ in files):
        return _read_treebank(files, choices)
    are_tables = all(_extension(name) in TABLES for name, _ in files)
    most_files = 2 if are_tables else 1
    if len(files) > most_files:
        raise GatvizError(
            "Give one graph file, or an edge table and a node table. Cannot combine {file}.",
            file=listed,
        )
    notes = Notes()
    with errors_about("Cannot read {file}", file=listed):
        name, data = files[0]
        extension = _extension(name)
        if extension in BINARY_READERS:
            raw = BINARY_READERS[extension](data, name)
        elif extension in TEXT_READERS:
            text = decode(data, name, choices.encoding, notes)
            raw = TEXT_READERS[extension](text, name)
        else:
            raw = _read_tables(files, choices, notes)
    raw.notes[:0] = notes
    return raw


def _read_treebank(files: Sequence[File], choices: Choices) -> RawGraph:
    notes = Notes()
    texts = [(name, decode(data, name, choices.encoding, notes)) for name, data in files]
    raw = read_sentences(texts)
    raw.notes[:0] = notes
    return raw


def are_edges_and_nodes(files: Sequence[File]) -> bool:
    """Whether two files are the two tables of one graph, and not a graph each."""
    try:
        raw = read_files(files, Choices())
    except GatvizError:
        return False
    titles = [raw.made.get("id", ""), *raw.nodes]
    return not raw.nodes.empty and not names.edge_ends(titles)


def _extension(name: str) -> str:
    path = PurePath(name)
    extension = path.suffix.casefold().removeprefix(".")
    if path.name.startswith("out.") and extension not in (*KNOWN, "gz", "zip"):
        return "konect"  # which calls its files "out.karate"
    return extension


def _tu_dataset(files: Sequence[File]) -> str | None:
    """The name of the TU dataset that these files are, if they are one."""
    for name, _ in files:
        found = TU_FILE.fullmatch(name)
        if found and found["part"].casefold() == "graph_indicator":
            return found["dataset"]
    return None


def _unzipped(name: str, data: bytes) -> list[File]:
    """A zip's files of the kinds that gatviz reads, without its notes to the reader."""
    if _extension(name) != "zip":
        return [(name, data)]
    check_limit("bytes", len(data), name)
    with errors_about("Cannot unpack {file}", file=name), open_zip(data, name) as archive:
        members = {PurePath(each).name: each for each in archive.namelist()}
        files = [
            (short, archive.read(member))
            for short, member in members.items()
            if _extension(short) in KNOWN and not _HIDDEN_OR_PROSE.match(short)
        ]
    if not files:
        raise GatvizError(
            "{file} holds no file that gatviz reads. These work: {formats}.",
            file=name,
            formats=FORMATS,
        )
    return files


def _checked(name: str, data: bytes) -> File:
    """The file without its gzip, if it is of a kind that gatviz reads."""
    check_limit("bytes", len(data), name)
    if _extension(name) == "gz":
        data = _without_gzip(name, data)
        name = name[: -len(".gz")]
    _check_signature(name, data)
    if _extension(name) in ("gatviz", "pt", "pth"):
        raise GatvizError(
            "Open {file} under A saved run or Your model: it is no graph file.", file=name
        )
    if _extension(name) not in KNOWN:
        raise GatvizError(
            "{file} is not a kind of file that gatviz reads. These work: {formats}.",
            file=name,
            formats=FORMATS,
        )
    if not data.strip():
        raise GatvizError("{file} is empty.", file=name)
    return name, data


def _without_gzip(name: str, data: bytes) -> bytes:
    limit = LIMITS["bytes"]
    with errors_about("Cannot unpack {file}", file=name):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    if len(data) > limit:
        raise GatvizError(
            "{file} unpacks past the limit of {limit:,} bytes.", file=name, limit=limit
        )
    return data


def _check_signature(name: str, data: bytes) -> None:
    opening = data[:OPENING_BYTES].removeprefix(codecs.BOM_UTF8).lstrip()
    for signature in SIGNATURES:
        has_signature = re.match(signature.opening, opening, re.IGNORECASE)
        if has_signature and _extension(name) not in signature.extensions:
            raise GatvizError(
                "Rename {file} to end in .{extension}: it is {format}.",
                file=name,
                extension=signature.extensions[0],
                format=signature.title,
            )


def _read_tables(files: Sequence[File], choices: Choices, notes: Notes) -> RawGraph:
    grids: list[Grid] = []
    for name, data in files:
        with errors_about("Cannot read {file}", file=name):
            found = _grids_in(name, data, choices, notes)
        if not found or found[0].cells.empty:
            raise GatvizError("{file} has no rows of data.", file=name)
        for grid in found:
            grids += unpacked(grid)
    if len(files) == 1:
        molecules = molecule_table(grids, choices)
        if molecules:
            return molecules
    by_extension = {_extension(grid.name): grid for grid in grids}
    cites = by_extension.get("cites")
    content = by_extension.get("content")
    if cites and (content or len(grids) == 1):
        return read_linqs(cites, content)
    if content:
        raise GatvizError(
            "Add the .cites file that goes with {file}, which holds only nodes.", file=content.name
        )
    return read_grids(grids, choices)


def _grids_in(name: str, data: bytes, choices: Choices, notes: Notes) -> list[Grid]:
    if _extension(name) == "xlsx":
        return read_workbook(data, name)
    text = decode(data, name, choices.encoding, notes)
    opening = text.lstrip()[:OPENING_BYTES].casefold()
    if opening.startswith(_NOT_TABLES):
        raise GatvizError(
            "{file}, line 1: this is not a table. These work: {formats}.",
            file=name,
            formats=FORMATS,
        )
    return [read_delimited(text, name)]
