"""Input that is wrong, or that would grow without bound, is refused before it is allocated."""

import gzip
import io
import pickle
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pytest

import gatviz
from gatviz import GatvizError
from gatviz.core.limits import LIMITS
from tests.support import ROOT

LAUGHS = '<!DOCTYPE g [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;&a;">]><graphml>&b;</graphml>'
BANNER = "%%MatrixMarket matrix coordinate pattern general\n"


def npz(**arrays):
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def lying_npz():
    with (
        zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive,
        archive.open("edges.npy", "w") as f,
    ):
        header = {"descr": "<i8", "fortran_order": False, "shape": (10**9, 2)}
        np.lib.format.write_array_header_1_0(f, header)
    return buffer.getvalue()


def far_cell():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", "b"
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


REFUSED = {
    "billion.mtx": (BANNER + "1000000000 1000000000 1\n1 2\n", "1,000,000,000 nodes; the limit"),
    "entries.mtx": (BANNER + "9 9 9000000000\n1 2\n", "edges; the limit"),
    "short.mtx": (BANNER + "9 9 3\n1 2\n", "declares 3 entries but holds 1"),
    "far.npz": (npz(edges=[[0, 10**9]]), "nodes; the limit"),
    "lying.npz": (lying_npz(), "declares the shape"),
    "far.xlsx": (far_cell(), "spreadsheet cells; the limit"),
    "laughs.graphml": (LAUGHS, "entities"),
    "deep.gexf": ("<gexf>" + "<a>" * 10_000, "levels of nesting; the limit"),
    "deep.json": ("[" * 200_000, "levels of nesting"),
    "deep.gml": ("graph [ " + "a [ " * 10_000, "levels of nesting"),
    "cut.json": ('{"nodes": [\n{"id": 1},', "line 2"),
    "cut.graphml": ("<graphml>\n<graph>", "line 2"),
    "list.json": ("[1, 2]", "JSON, but not a graph"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\xff", "is not text"),
    "page.csv": ("<!DOCTYPE html><p>404", "not a table"),
    "graph.pkl": (pickle.dumps({}), r"These work: .*\.graphml"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_by_name_in_little_memory(name, write):
    content, message = REFUSED[name]
    gatviz.load_graph(write("warm.csv", "a,b\nb,c\n"))
    tracemalloc.start()
    try:
        with pytest.raises(GatvizError, match=message) as raised:
            gatviz.load_graph(write(name, content))
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
    assert name in str(raised.value)


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("bytes", "g.csv", "a,b\n" * 5000),
        ("bytes", "g.csv.gz", gzip.compress(b"a,b\n" * 5000)),
        ("unpacked bytes", "g.npz", npz(edges=np.zeros((5000, 2), int))),
        ("edges", "g.csv", "a,b\n" * 5000),
        ("nodes", "g.csv", "".join(f"{at},{at + 1}\n" for at in range(5000))),
        ("features", "g.npz", npz(edges=[[0, 1]], x=np.ones((2, 5000)))),
        ("classes", "g.npz", npz(edges=[[0, 1]], y=np.arange(5000) % 1001)),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_each_limit_is_enforced(limit, name, content, write, monkeypatch):
    monkeypatch.setitem(LIMITS, limit, 1000)
    with pytest.raises(GatvizError, match=r"limit (is|of) 1,000"):
        gatviz.load_graph(write(name, content))


def test_a_pickle_inside_an_archive_is_never_opened(write, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    graph = gatviz.load_graph(write("g.npz", npz(edges=[[0, 1]], extra=np.array([Trap()]))))
    assert "Left out pickled arrays, which are never opened: 'extra'." in graph.notes
    assert not (tmp_path / "sprung").exists()


def test_the_manual_states_the_limits():
    manual = (ROOT / "docs" / "graphs.md").read_text("utf-8").casefold()
    for what, limit in LIMITS.items():
        assert f"| {what.casefold()} | {limit:,} |" in manual
