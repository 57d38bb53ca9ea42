"""The models that the app opens on."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import gatviz
from gatviz.analysis.verdicts import head_spoken_of, model_verdict
from gatviz.model.shipped import FOLDER, SHIPPED, file_names, shipped_run
from scripts.train_shipped import EXAMPLES
from tests.support import close


@pytest.mark.parametrize("name", SHIPPED)
def test_the_stored_attention_is_what_the_weights_give_on_our_examples(name):
    shipped = shipped_run(name)
    run = gatviz.load_run(FOLDER / file_names(name)[0])
    afresh = run.predict(EXAMPLES[name])
    assert (afresh.graph.labels == shipped.graph.labels).all()
    assert afresh.graph.graph_names == shipped.graph.graph_names
    for stored, computed in [
        (shipped.attention(), afresh),
        (shipped.one_graph(3).attention(), afresh.graphs[3]),
    ]:
        close(stored.outputs, computed.outputs, tolerance=1e-4)
        for ours, theirs in zip(stored.softmaxes, computed.softmaxes, strict=True):
            close(ours.alpha, theirs.alpha, tolerance=1e-4)
    assert sum(len((FOLDER / file).read_bytes()) for file in file_names(name)) < 1_000_000


@pytest.mark.parametrize("name", SHIPPED)
def test_the_stated_score_is_that_of_the_weights_on_their_datasets_test_set(name, datasets):
    shipped = shipped_run(name)
    graph = gatviz.load_graph(SHIPPED[name])
    task = shipped.on(graph).task
    score = task.score(shipped.predict(graph).outputs)
    assert f" {task.say_score(score)} (random split)" in shipped.describe_score()
    if graph.is_text:
        assert not set(shipped.graph.graph_names) & set(graph.graph_names)


@pytest.mark.parametrize("name", SHIPPED)
def test_the_headline_names_the_head_that_is_opened(name):
    attention = shipped_run(name).attention()
    layer, head = head_spoken_of(attention)
    is_readout = attention.layer(layer).is_readout
    assert (
        f"read-out head {head}" if is_readout else f"head {head} of layer {layer}"
    ) in model_verdict(attention)


def test_the_first_screen_needs_neither_torch_nor_rdkit():
    program = """
import sys
import gatviz.ui.serving, gatviz.ui.keeping, gatviz.ui.explore.page
from gatviz.drawing.drawing_data import overview_pack
from gatviz.model.shipped import SHIPPED, shipped_run
for name in SHIPPED:
    overview_pack(shipped_run(name).one_graph(0).attention())
print(*{"torch", "rdkit"} & set(sys.modules))
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert loaded.stdout.split() == []


def test_visitors_who_come_together_get_one_model(monkeypatch):
    """A drawing's data lives only as long as its model, so a second copy's would vanish."""
    from gatviz.model import shipped

    read = shipped._read
    monkeypatch.setattr(shipped, "_read", lambda file: (time.sleep(0.05), read(file))[1])
    shipped.shipped_run.cache_clear()
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(shipped.shipped_run, ["sentences"] * 4))
    assert len(set(map(id, runs))) == 1
