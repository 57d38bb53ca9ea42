import re

import numpy as np
import torch
from playwright.sync_api import expect

import gatviz
from gatviz.interop.checkpoints.to_pyg import pyg_state_dict
from tests.support import HOSTILE_NAMES, ROOT, alpha_into

NAMES = [*HOSTILE_NAMES, "佐藤", "![x](http://127.0.0.1:0/x.png)"]
EDGES = "from,to\n" + "".join(f"00{at},00{(at + 1) % 8}\n" for at in range(8))
NODES = "id,label,class,<i>team</i>\n" + "".join(
    f"00{at},{name},{'ab'[at % 2]},{NAMES[at % 3]}\n" for at, name in enumerate(NAMES)
)


def test_train_reload_stop_download_and_reopen(visitor, visit, server, tmp_path):
    visitor.open("/train?graph=karate", "text=Press Train").press("Training", "tab")
    visitor.type_into(visitor.page.get_by_label("Epochs", exact=True), "10000")
    visitor.settle().press("Train")
    visitor.page.wait_for_selector(".st-key-live-curves")
    visitor.page.reload()
    visitor.press("Stop")
    run = gatviz.load_run(path := visitor.download("Download run", tmp_path))
    assert 0 < run.epochs < 10_000
    assert run.best_epoch == np.flatnonzero(run.history[:, 2] == run.history[:, 2].min())[-1] + 1
    other = visit(server.url).open("/train?graph=two-clues", "text=Press Train")
    other.page.get_by_text("Open a saved run").click()
    other.upload("graph files", path)  # the wrong tab
    other.page.wait_for_selector(".gv-senders")
    other.search("16")
    other.is_focused_on("16")
    assert other.listed_alpha() == alpha_into(run, "16")


def test_a_diverging_loss_is_a_message(visitor):
    visitor.open("/train?graph=karate", "text=Press Train").press("Training", "tab")
    visitor.type_into(visitor.page.get_by_label("Learning rate", exact=True), "1000000000")
    visitor.settle().press("Train")
    expect(visitor.page.get_by_role("alert")).to_contain_text("Lower the learning rate")


def test_two_tables_become_a_private_model_whose_names_stay_text(visitor, visit, server, write):
    visitor.open("/open", "text=Drop one graph file")
    visitor.upload(
        "graph files", write("secret-nodes.csv", NODES), write("secret-edges.csv", EDGES)
    )
    visitor.sees("8 nodes, 8 links, 3 features, 2 classes")
    visitor.settle().choose("choice label", "<i>team</i>")
    visitor.sees("2 features, 3 classes")
    visitor.settle().press("Train and explore")
    visitor.page.wait_for_selector(".gv-senders")
    for at, name in enumerate(NAMES):
        visitor.search(name)
        visitor.is_focused_on(f"00{at}")
        expect(visitor.page.locator(".gv-name strong")).to_have_text(name)
    expect(visitor.page).to_have_url(re.compile("node=007"))
    link = visitor.page.url.removeprefix(server.url)
    visitor.open("/compare?node=000")
    for tab in ("Matrices", "Embeddings", "Does it matter?", "For and against"):
        visitor.open_tab(tab)
        visitor.settle().sees("<b>x</b>")
    assert not visitor.page.get_by_test_id("stMain").locator("img").count()

    stranger = visit(server.url).open(link)
    expect(stranger.page).to_have_url(re.compile("graph=sentences"))
    stranger.page.locator(".st-key-graph input").click()
    expect(stranger.page.get_by_role("option", name="Two clues")).to_be_visible()
    assert "secret" not in stranger.page.content()

    visitor.open(link).press("Export")
    page = visitor.download("Interactive page for handing out (HTML)", write("x", "").parent)
    reader = visit(offline=True).open(page.as_uri())
    reader.search("003")
    reader.is_focused_on("003")
    expect(reader.page.locator(".gv-name strong")).to_have_text("</script>")


def test_a_bad_file_is_one_message_and_loses_nothing(visitor, write):
    visitor.open("/?graph=karate&node=5").press("Open", "link")
    visitor.upload("graph files", write("<b>.json", '{"nodes": ['))
    expect(visitor.page.get_by_role("alert")).to_have_text(
        re.compile("^Cannot read <b>.json.*line 1")
    )
    visitor.press("Explore", "link")
    visitor.is_focused_on("5")


def test_a_checkpoint_is_imported_with_editable_assumptions(visitor, karate_run, tmp_path):
    torch.save(pyg_state_dict(karate_run), tmp_path / "weights.pt")
    visitor.open("/open", "text=Your model").upload("graph files", tmp_path / "weights.pt")
    visitor.sees("Choose the graph that it was trained on")
    visitor.settle().choose("import graph", "Karate")
    visitor.sees(f"test accuracy {karate_run.test_accuracy:.1%}")
    visitor.settle().choose("assume activation", "tanh")
    visitor.sees("Hidden layers end in tanh")
    visitor.settle().page.reload()
    visitor.settle().press("Your model", "tab").sees("Hidden layers end in tanh")
    visitor.settle().press("Explore this model")
    visitor.page.wait_for_selector(".gv-senders")
    visitor.search("16")
    visitor.is_focused_on("16")
    assert visitor.listed_alpha() == alpha_into(karate_run, "16")


def test_an_uploaded_treebank_is_previewed_and_trained(visitor):
    visitor.open("/open", "text=Drop one graph file")
    visitor.upload("graph files", ROOT / "scripts/examples/english.conllu")
    visitor.sees("12 sentences, 123 words")
    visitor.page.wait_for_selector(".gv-viewer[data-ready]")
    assert visitor.panels("scene.names")[0][:3] == ["The", "old", "fisherman"]
    visitor.settle().press("Choose settings").sees("Ready to train")
    visitor.settle().choose("train preset", "general")
    visitor.sees("GAT attention")
    visitor.settle().choose("train preset", "inductive")
    visitor.sees("GATv2 attention")
    visitor.settle().press("Train").press("Explore this run")
    expect(visitor.page.locator(".gatviz-sentence")).to_have_count(12)


def test_a_graph_that_is_all_test_examples_cannot_be_trained(visitor, write):
    nodes = "id,class,x,split\n" + "".join(f"00{at},{'ab'[at % 2]},{at},test\n" for at in range(8))
    visitor.open("/open", "text=Drop one graph file")
    visitor.upload("graph files", write("nodes.csv", nodes), write("edges.csv", EDGES))
    visitor.sees("Nothing here is for training")
    expect(visitor.page.get_by_role("button", name="Train and explore")).to_be_disabled()
