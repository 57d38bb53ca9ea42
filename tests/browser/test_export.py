"""Every item of the Export menu, for every kind of model; and the questions that Open asks."""

import re
import xml.etree.ElementTree as ET

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from playwright.sync_api import expect
from torch_geometric.nn import GAT, AttentionalAggregation

import gatviz
from gatviz.core.graph_parts import TRAIN
from tests.browser.driver import VIEWER
from tests.interop.checkpoints.stacks import Stack
from tests.support import ROOT, awkward_graph, close, edge_index

CHAINS = [f"{'C' * size}{group}" for size in range(1, 11) for group in ("O", "N", "Cl")]
PANEL = pd.DataFrame(
    {
        "smiles": CHAINS,
        "logP": np.arange(30) / 7,
        "alcohol": [1, 0, 0] * 10,
        "long": [0] * 15 + [1] * 15,
        "rare": [1] + [0] * 29,
    }
)
WITH_WEIGHTS = {"Weights (PyG state_dict)", "Predictions and split (CSV)", "All coefficients (CSV)"}
ALWAYS = {
    "Run file, to open again",
    "Interactive page for handing out (HTML)",
    "Head report (CSV)",
    "Graph with α, for Gephi or Cytoscape (GraphML)",
}
READ_OUT = {"Read-out coefficients (CSV)"}


def molecules(write, label):
    path = write("panel.csv", PANEL.to_csv(index=False))
    return gatviz.train(gatviz.load_graph(path, label=label), epochs=3, layers=1, heads=2)


def node_numbers(write):
    edges = write("e.csv", "source,target,weight\na,b,1\nb,c,\nc,d,3\nd,a,2\n")
    return gatviz.train(
        gatviz.load_graph(edges, write("n.csv", "id,y\na,.5\nb,\nc,2\nd,1\n")), epochs=3
    )


def captured(_write):
    graph = awkward_graph()
    return gatviz.capture(GAT(5, 4, 2, 3, heads=2), torch.tensor(graph.features), edge_index(graph))


def read_out_alone(_write):
    pool = AttentionalAggregation(torch.nn.Linear(3, 1))
    return gatviz.capture(pool, torch.rand(7, 3), torch.tensor([0, 0, 0, 1, 1, 1, 1]))


KINDS = {
    "nodes": (lambda _: gatviz.train(awkward_graph(), epochs=3), WITH_WEIGHTS),
    "node numbers": (node_numbers, WITH_WEIGHTS),
    "set": (lambda write: molecules(write, "long"), WITH_WEIGHTS | READ_OUT),
    "numbers": (lambda write: molecules(write, "logP"), WITH_WEIGHTS | READ_OUT),
    "labels": (lambda write: molecules(write, "alcohol,long,rare"), WITH_WEIGHTS | READ_OUT),
    "capture": (captured, {"All coefficients (CSV)"}),
    "typed capture": (
        lambda _: gatviz.load_attention(ROOT / "tests" / "fixtures" / "format-2-capture.gatviz"),
        {"All coefficients (CSV)"},
    ),
    "read-out alone": (read_out_alone, READ_OUT),
}


def opened(visitor, saved, folder):
    saved.save(folder / "model.gatviz")
    visitor.open("/open", "text=Your graph").upload("graph files", folder / "model.gatviz")
    visitor.page.wait_for_selector(VIEWER)
    return visitor.settle()


@pytest.mark.parametrize("kind", KINDS)
def test_every_export_of_every_kind_of_model_opens(kind, visitor, visit, write, tmp_path):
    make, own_items = KINDS[kind]
    saved = make(write)
    attention = saved.attention() if isinstance(saved, gatviz.Run) else saved
    opened(visitor, saved, tmp_path).page.get_by_role("button", name="Export").click()
    buttons = visitor.page.get_by_test_id("stDownloadButton").get_by_role("button")
    expect(buttons).to_have_count(len(ALWAYS | own_items))
    paths = [visitor.download(label, tmp_path) for label in [*ALWAYS, *own_items, "SVG", "PNG"]]
    files = {re.search(r"(-\w+\.csv|\.\w+)$", path.name)[0]: path for path in paths}

    close(gatviz.load_attention(files[".gatviz"]).layer(0).alpha, attention.layer(0).alpha)
    assert len(pd.read_csv(files["-heads.csv"])) == sum(each.heads for each in attention.softmaxes)
    assert len(nx.read_graphml(files[".graphml"])) == attention.graph.num_nodes
    assert ">nan<" not in files[".graphml"].read_text("utf-8")
    assert ET.parse(files[".svg"]).getroot().tag.endswith("svg")
    assert Image.open(files[".png"]).width > 500
    assert visit(offline=True).open(files[".html"].as_uri()).panels("scene.ids")
    if attention.layers:
        close(pd.read_csv(files["-attention.csv"]).alpha, attention.to_frame().alpha)
    if attention.readout:
        close(pd.read_csv(files["-readout.csv"]).alpha, attention.readout_frame().alpha)
    if isinstance(saved, gatviz.Run):
        assert list(pd.read_csv(files["-predictions.csv"]).split) == list(
            saved.prediction_frame().split
        )
        close(torch.load(files[".pt"])["convs.0.bias"], saved.weights["0.bias"])


def test_each_label_has_its_score_and_can_be_viewed_alone(visitor, write, tmp_path):
    run = molecules(write, "alcohol,long,rare")
    opened(visitor, run, tmp_path).sees("over 2 of 3 labels")
    visitor.choose("label", "alcohol")
    expect(visitor.page).to_have_url(re.compile("label=alcohol"))
    visitor.sees(f"Test ROC AUC {run.label_scores['alcohol']:.3f}")
    link = re.sub(r"item=\d+", "item=4", visitor.page.url.removeprefix(visitor.base))
    visitor.open(link).sees(f"(alcohol: {run.outputs[4, 0]:.0%})")
    for tab in ("report", "matter", "why", "embeddings", "two-runs"):
        visitor.open(f"/compare{link[1:]}&tab={tab}")
        assert not visitor.page.get_by_role("alert").count()
    visitor.press("Train the uniform twin").sees("given the mean of its edges' features")
    visitor.settle().press("Train", "link")
    expect(visitor.page.locator(".gatviz-table tbody tr").last).to_have_text("rareno score")


def test_open_asks_between_equal_targets_and_takes_labels_after_a_number(visitor, write):
    visitor.open("/open", "text=Your graph")
    visitor.upload("graph files", write("panel.csv", PANEL.to_csv(index=False)))
    visitor.sees("Which column should the model learn?")
    assert not visitor.page.get_by_role("button", name="Train and explore").count()
    visitor.settle().choose("asked target", "logP")
    visitor.sees("a numeric target")
    visitor.settle().choose("choice task", "labels")
    visitor.sees("must each be yes/no")
    visitor.settle().choose("choice labels", "alcohol")
    visitor.settle().sees("“logP” holds something else")
    visitor.page.keyboard.press("Escape")
    visitor.page.locator(".st-key-choice-labels").get_by_role("button", name="logP").last.click()
    visitor.settle().choose("choice labels", "long")
    visitor.sees("2 yes/no labels")


def test_open_asks_about_a_wiring_that_fits_better(visitor, tmp_path):
    graph = gatviz.load_graph("noisy-communities")
    inputs = torch.tensor(graph.features), edge_index(graph)
    torch.manual_seed(0)
    model = Stack(graph.num_features, graph.num_classes, "elu", "three layers, residual")
    model.fit(inputs, torch.tensor(graph.labels), graph.examples_in(TRAIN))
    torch.save(model.state_dict(), tmp_path / "weights.pt")
    visitor.open("/?graph=noisy-communities").press("Open", "link")
    visitor.upload("graph files", tmp_path / "weights.pt")
    visitor.sees("they also fit with each layer's input added to its output")
    visitor.settle().choose("assume identity_residual", "yes")
    visitor.sees("A layer as wide as its input adds that input to its output.")
    visitor.sees("Hidden layers end in elu (inferred from the fit")


def test_open_asks_for_all_that_nothing_tells(visitor, tmp_path):
    torch.manual_seed(0)
    torch.save(GAT(2, 4, 2, 2, heads=2).state_dict(), tmp_path / "weights.pt")
    visitor.open("/?graph=five-nodes").press("Open", "link")
    visitor.upload("graph files", tmp_path / "weights.pt")
    visitor.sees("Choose the Activation")
    assert not visitor.page.get_by_role("button", name="Explore this model").count()
    visitor.settle().choose("assume activation", "tanh")
    visitor.sees("Say whether the model has Self-loops")
    visitor.settle().choose("assume self_loops", "yes")
    visitor.sees("Say whether the model has an Identity residual")
    visitor.settle().choose("assume identity_residual", "no")
    visitor.sees("If the model is a plain stack of layers")
    visitor.settle().choose("assume wiring", "plain")
    visitor.sees("Hidden layers end in tanh (as chosen)")
