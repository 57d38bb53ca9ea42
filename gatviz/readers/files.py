"""Choose a reader by each file's extension."""

import codecs
import gzip
import io
import re
from collections.abc import Sequence
from pathlib import PurePath

from gatviz.core.archive import open_zip
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.limits import LIMITS, check_limit
from gatviz.messages.notes import Note, Notes
from gatviz.readers.columns import names
from gatviz.readers.molecules.files import molecule_table, read_sdf
from gatviz.readers.networks.dot import read_dot
from gatviz.readers.networks.gml import read_gml
from gatviz.readers.networks.graph_sets import TU_FILE, read_tu
from gatviz.readers.networks.line_formats import read_adjacency_list, read_pajek, read_sif
from gatviz.readers.networks.matrices import read_matrix_market, read_npz
from gatviz.readers.networks.node_link import read_json
from gatviz.readers.networks.xml_formats import read_xml
from gatviz.readers.raw import Choices, RawGraph
from gatviz.readers.tables.delimited import read_delimited
from gatviz.readers.tables.edge_tables import read_grids, read_linqs
from gatviz.readers.tables.grids import Grid, read_workbook
from gatviz.readers.tables.other_programs import unpacked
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
KNOWN = (*TABLES, *BINARY_READERS, *TEXT_READERS)
FORMATS = Note("formats")
# How a format begins, what it is called, and the extensions that read it.
SIGNATURES = (
    (rb"<\?xml|<graphml|<gexf", "XML (GraphML, GEXF)", ("graphml", "gexf", "xml")),
    (rb'\{\s*"', "JSON", ("json", "cyjs")),
    (rb"%%MatrixMarket", "Matrix Market", ("mtx",)),
    (rb"(%.*\s+)*+\*(vertices|network)\b", "Pajek", ("net",)),
    (rb"#.*\s# GMT ", "networkx adjlist", ("adjlist",)),
    (rb"graph\s*\[", "GML", ("gml",)),
    (rb"((//|#).*\s+|/\*[^*]*\*/\s*)*+(strict\s+)?(di)?graph\b[^\n,]*\{", "DOT", ("dot", "gv")),
)


def read_files(files: Sequence[File], choices: Choices) -> RawGraph:
    first_name = files[0][0]
    files = [member for name, data in files for member in _unzipped(name, data)]
    if tu_names := [found[1] for name, _ in files if (found := _tu_indicator(name))]:
        name = first_name if _extension(first_name) == "zip" else tu_names[0]
        with errors_about("Cannot read {file}", file=name):
            return read_tu(files, name)
    files = [_unpacked(name, data) for name, data in files]
    listed = " + ".join(name for name, _ in files)
    if len(files) > (2 if all(_extension(name) in TABLES for name, _ in files) else 1):
        raise GatvizError(
            "Give one graph file, or an edge table and a node table. Cannot combine {file}.",
            file=listed,
        )
    notes = Notes()
    with errors_about("Cannot read {file}", file=listed):
        name, data = files[0]
        if (extension := _extension(name)) in BINARY_READERS:
            raw = BINARY_READERS[extension](data, name)
        elif extension in TEXT_READERS:
            raw = TEXT_READERS[extension](decode(data, name, choices.encoding, notes), name)
        else:
            raw = _read_tables(files, choices, notes)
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
    extension = PurePath(name).suffix.casefold().removeprefix(".")
    is_known = extension in (*KNOWN, "gz", "zip")
    return "konect" if PurePath(name).name.startswith("out.") and not is_known else extension


def _tu_indicator(name: str) -> re.Match[str] | None:
    return TU_FILE.fullmatch(name) if name.casefold().endswith("_graph_indicator.txt") else None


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
            if _extension(short) in KNOWN and not re.match(r"(?i)\.|readme|licen[cs]e", short)
        ]
    if not files:
        raise GatvizError(
            "{file} holds no file that gatviz reads. These work: {formats}.",
            file=name,
            formats=FORMATS,
        )
    return files


def _unpacked(name: str, data: bytes) -> File:
    check_limit("bytes", len(data), name)
    if _extension(name) == "gz":
        with errors_about("Cannot unpack {file}", file=name):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(LIMITS["bytes"] + 1)
        if len(data) > LIMITS["bytes"]:
            raise GatvizError(
                "{file} unpacks past the limit of {limit:,} bytes.",
                file=name,
                limit=LIMITS["bytes"],
            )
        name = name[:-3]
    start = data[:500].removeprefix(codecs.BOM_UTF8).lstrip()
    for pattern, title, extensions in SIGNATURES:
        if re.match(pattern, start, re.IGNORECASE) and _extension(name) not in extensions:
            raise GatvizError(
                "Rename {file} to end in .{extension}: it is {format}.",
                file=name,
                extension=extensions[0],
                format=title,
            )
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


def _read_tables(files: Sequence[File], choices: Choices, notes: Notes) -> RawGraph:
    grids: list[Grid] = []
    for name, data in files:
        with errors_about("Cannot read {file}", file=name):
            if _extension(name) == "xlsx":
                found = read_workbook(data, name)
            else:
                text = decode(data, name, choices.encoding, notes)
                if (
                    text.lstrip()[:14]
                    .casefold()
                    .startswith(("<!doctype", "<html", "%pdf", "╟", "╙"))
                ):
                    raise GatvizError(
                        "{file}, line 1: this is not a table. These work: {formats}.",
                        file=name,
                        formats=FORMATS,
                    )
                found = [read_delimited(text, name)]
        if not found or found[0].cells.empty:
            raise GatvizError("{file} has no rows of data.", file=name)
        grids += [part for grid in found for part in unpacked(grid)]
    if len(files) == 1 and (molecules := molecule_table(grids, choices)):
        return molecules
    by_extension = {_extension(grid.name): grid for grid in grids}
    if "cites" in by_extension and (len(grids) == 1 or "content" in by_extension):
        return read_linqs(by_extension["cites"], by_extension.get("content"))
    if "content" in by_extension:
        raise GatvizError(
            "Add the .cites file that goes with {file}, which holds only nodes.",
            file=by_extension["content"].name,
        )
    return read_grids(grids, choices)
