"""The TU format for sets of graphs."""

import io
import zipfile

import numpy as np
import pytest

import gatviz
from gatviz import GatvizError
from gatviz.datasets.loading import read_uploads
from gatviz.readers.raw import Choices
from tests.support import close

TU = {
    "A": "1, 2\n2, 1\n3, 4\n4, 3\n4, 5\n5, 4\n",
    "graph_indicator": "1\n1\n2\n2\n2\n",
    "graph_labels": "-1\n1\n",
    "node_labels": "0\n1\n2\n1\n0\n",
    "edge_labels": "0\n0\n1\n1\n0\n0\n",
}


def test_the_tu_format_as_a_folder_and_a_zip(tmp_path):
    folder = tmp_path / "TOY"
    folder.mkdir()
    with zipfile.ZipFile(tmp_path / "TOY.zip", "w") as archive:
        for part, text in TU.items():
            (folder / f"TOY_{part}.txt").write_text(text)
            archive.writestr(f"TOY/TOY_{part}.txt", text)
    for graph in map(gatviz.load_graph, (folder, tmp_path / "TOY.zip")):
        assert (graph.name, graph.num_links, graph.class_names) == ("TOY", 3, ("-1", "1"))
        assert graph.members.tolist() == [0, 0, 1, 1, 1]
        close(graph.features, np.eye(3)[[0, 1, 2, 1, 0]])
        close(graph.edge_features[:, 1], [0, 0, 1, 1, 0, 0])
    (folder / "TOY_node_labels.txt").write_text("0\n1\n")
    with pytest.raises(GatvizError, match="2 lines for 5 nodes"):
        gatviz.load_graph(folder)


def test_a_tu_set_keeps_many_types_and_names_a_ragged_line():
    def load(**more):
        parts = {"A": "1, 2\n2, 1\n", "graph_indicator": "1\n" * 2 + "2\n" * 148} | more
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for part, text in (parts | {"graph_labels": "0\n1\n"}).items():
                archive.writestr(f"T/T_{part}.txt", text)
        return read_uploads([("t.zip", buffer.getvalue())], Choices()).graph

    assert load(node_labels="".join(f"{at % 120}\n" for at in range(150))).num_features == 120
    for odd_line in ("1.5\n", "1.5, 2, 3\n", "1.5, x\n"):
        with pytest.raises(GatvizError, match=r"T_node_attributes\.txt, line 3"):
            load(node_attributes="1.5, 2\n" * 2 + odd_line + "1.5, 2\n" * 147)
