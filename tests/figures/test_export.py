import csv
import io
from xml.etree import ElementTree

import nbclient
import nbformat
import networkx as nx
import pandas as pd
import pypdf
import pytest
from PIL import Image

import gatviz
from gatviz import GatvizError
from gatviz.drawing import theme
from gatviz.figures.export import coefficients_csv
from tests.chromium import find_chromium
from tests.support import HOSTILE_NAMES, ROOT, attention_from_rows, close, share_of_colour


def test_every_receivers_alpha_sums_to_one_in_the_csv(karate_run, tmp_path):
    gatviz.export_file(karate_run, tmp_path / "alpha.CSV")
    table = pd.read_csv(tmp_path / "alpha.CSV")
    assert ",".join(table.columns) == "layer,head,sender,receiver,alpha,sender_name,receiver_name"
    assert len(table) == (2 * 78 + 34) * (4 + 1)
    close(table.groupby(["layer", "head", "receiver"]).alpha.sum(), 1)


def test_names_cannot_become_formulas():
    names = ["=1+1", "@SUM(A1)", "+A1", "-5", "東京"]
    data = coefficients_csv(
        attention_from_rows([[0.2] * 5] + [[1, 0, 0, 0, 0]] * 4, node_names=names)
    )
    senders = [row["sender"] for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))]
    assert senders[:5] == ["'=1+1", "'@SUM(A1)", "'+A1", "-5", "東京"]


def test_graphml_has_each_heads_alpha_on_directed_edges(tmp_path):
    heads = [[0.25, 0.75], [0, 1]], [[0.5, 0.5], [0, 1]]
    gatviz.export_file(
        attention_from_rows(*heads, node_names=HOSTILE_NAMES[:2]), tmp_path / "g.graphml"
    )
    edges = nx.read_graphml(tmp_path / "g.graphml").edges
    assert edges["$a$", "<b>x</b>"] == {"alpha_L0_H0": 0.75, "alpha_L0_H1": 0.5}
    assert ("<b>x</b>", "$a$") not in edges


@pytest.mark.parametrize("extension", ["svg", "png", "pdf"])
def test_pictures(two_clues_run, extension, tmp_path, monkeypatch):
    if not find_chromium():
        pytest.skip("Kaleido needs a Chrome or Chromium that is installed for the whole system")
    monkeypatch.setenv("BROWSER_PATH", find_chromium())
    path = tmp_path / f"p.{extension}"
    gatviz.export_file(two_clues_run, path, node="question 1", width=700, height=400, font_size=19)
    if extension == "svg":
        root = ElementTree.parse(path).getroot()
        assert all(part in "".join(root.itertext()) for part in ("equal", "1.00", "decoy"))
        assert (root.get("width"), root.get("height")) == ("700", "400")
        assert "font-size: 19px" in path.read_text("utf-8")
        assert root.findall(".//{*}path[@class='js-fill']")
        assert not root.findall(".//{*}image")
    elif extension == "pdf":
        assert "colour witness" in pypdf.PdfReader(path).pages[0].extract_text()
    else:
        assert Image.open(path).size == (1400, 800)
        assert 0.001 < share_of_colour(path.read_bytes(), theme.ORANGE) < 0.1


def test_a_failed_export_leaves_the_old_file(karate_run, write):
    document = write("out.docx", "old")
    weights = write("out.pt", "old")
    with pytest.raises(GatvizError, match="Choose from: csv, html"):
        gatviz.export_file(karate_run, document)
    with pytest.raises(GatvizError, match="no weights"):
        gatviz.export_file(karate_run.attention(), weights)
    assert document.read_text() == weights.read_text() == "old"


def test_the_example_notebook_runs_and_shows_its_viewers(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    assert sum('<iframe title="gatviz"' in data.get("text/html", "") for data in outputs) == 2


def test_a_sets_head_report_is_a_csv(molecules_run, tmp_path):
    gatviz.export_file(molecules_run, tmp_path / "heads.csv", report=True)
    layers = pd.read_csv(tmp_path / "heads.csv").layer
    assert layers.unique().tolist() == ["0", "1", "readout"]


def test_graphml_leaves_out_what_is_missing(write, tmp_path):
    edges = write("e.csv", "source,target,weight\na,b,2\nb,c,\nc,a,4\n")
    nodes = write("n.csv", "id,y\na,0.5\nb,\nc,1.5\n")
    gatviz.export_file(
        gatviz.train(gatviz.load_graph(edges, nodes), epochs=1), tmp_path / "g.graphml"
    )
    assert "nan" not in (tmp_path / "g.graphml").read_text().lower()
    back = nx.read_graphml(tmp_path / "g.graphml")
    assert (back.edges["a", "b"]["weight"], back.edges["b", "c"].get("weight")) == (2, None)
    assert (back.nodes["a"]["target"], back.nodes["b"].get("target")) == ("0.5", None)
