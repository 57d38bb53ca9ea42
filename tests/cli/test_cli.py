import inspect
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gatviz
from gatviz.model.training.loop import Trainer
from tests.support import ROOT

SAMPLE = [ROOT / "sample_graphs" / f"karate-{part}.csv" for part in ("nodes", "edges")]


def test_import_and_help_need_neither_torch_nor_streamlit():
    script = (
        "import sys, gatviz.cli; gatviz.cli.main(['--help']);"
        "sys.exit(bool({'torch', 'streamlit', 'pandas'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, "sweep" in result.stdout) == (0, True)


def test_the_public_interface_keeps_its_names_and_leading_arguments():
    promised = {
        "load_graph": "sources label",
        "train": "graph preset attention heads epochs seed",
        "load_run": "path",
        "load_attention": "path",
        "import_checkpoint": "path graph normalize",
        "capture": "model forward_args node_names node_labels class_names graph_index",
        "from_arrays": "senders receivers alpha",
        "head_report": "attention",
        "reliance": "run",
        "faithfulness": "run examples",
        "most_heard": "attention layer",
        "draw": "attention layer heads node",
        "plot": "source view",
        "show": "attention layer node",
        "export_file": "source path",
        "timeline": "epochs",
        "stability": "attentions",
    }
    assert set(gatviz.__all__) == {*promised, "Attention", "GatvizError", "Graph", "Run"}
    manual = (ROOT / "docs" / "api.md").read_text("utf-8")
    for name, leading in promised.items():
        assert " ".join(inspect.signature(getattr(gatviz, name)).parameters).startswith(leading)
        assert f"`{name}(" in manual


def test_info(cli):
    status, out, _ = cli("info", *SAMPLE, "--json")
    facts = json.loads(out)
    assert (status, facts["nodes"], facts["links"], facts["class_sizes"]) == (0, 34, 78, [17, 17])
    assert "60 nodes" in cli("info", "noisy-communities", "--set", "nodes=60")[1]


def test_train_report_export_and_import_again(cli, tmp_path):
    def facts_of(*arguments):
        status, out, _ = cli(*arguments, "--json")
        assert status == 0
        return json.loads(out)

    run = tmp_path / "run.gatviz"
    trained = facts_of("train", *SAMPLE, "--epochs", 150, "--heads", 3, "-o", run)
    assert trained["epochs"] == 150
    assert trained["test_accuracy"] == gatviz.load_run(run).test_accuracy

    heads = facts_of("heads", run)["heads"]
    assert [(row["layer"], row["head"]) for row in heads] == [(0, 0), (0, 1), (0, 2), (1, 0)]
    assert cli("export", run, "-o", tmp_path / "heads.csv", "--report")[0] == 0
    exported = pd.read_csv(tmp_path / "heads.csv")
    assert list(exported.unevenness) == pytest.approx([row["unevenness"] for row in heads])

    assert cli("export", run, "-o", tmp_path / "w.pt")[0] == 0
    nodes, edges = SAMPLE
    imported = facts_of("import", tmp_path / "w.pt", "--graph", nodes, "--graph", edges)
    assert imported["test_accuracy"] == trained["test_accuracy"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["info", "missing.csv"], "Cannot read missing.csv"),
        (["train", "karate", "--heads", "0"], "heads must be"),
        (["train", "karate", "--heads", "many"], "not a valid integer"),
        (["train", "karate", "-o", "no/such/run.gatviz"], "folder does not exist"),
        (["heads", SAMPLE[0]], "is not a gatviz file"),
        (["missing.gatviz"], "Cannot read missing.gatviz"),
        (["trian"], "No such command"),
    ],
)
def test_a_mistake_is_one_line_and_a_failure(cli, arguments, message):
    status, out, errors = cli(*arguments)
    assert status in (1, 2)
    assert out == ""
    assert errors.count("\n") == 1
    assert message in errors


def test_ctrl_c_keeps_the_best_weights_and_a_bad_output_is_found_first(cli, tmp_path, monkeypatch):
    epoch = Trainer.epoch
    calls = []

    def interrupted(trainer):
        calls.append(None)
        if len(calls) > 3:
            raise KeyboardInterrupt
        return epoch(trainer)

    monkeypatch.setattr(Trainer, "epoch", interrupted)
    assert "it is a folder" in cli("train", "karate", "-o", tmp_path)[2]
    assert not calls
    status, _, errors = cli("train", "karate", "-o", tmp_path / "run.gatviz")
    assert status == 130
    assert "Stopped after 3 epochs" in errors
    assert gatviz.load_run(tmp_path / "run.gatviz").epochs == 3


def test_a_change_that_rounds_to_zero_has_no_sign(cli, tmp_path):
    attention = gatviz.from_arrays([[0.3, 0.7], [0, 1]])
    layer = replace(attention.layers[0], changes=np.array([[-0.0001, -0.25]], np.float32))
    replace(attention, layers=(layer,)).save(tmp_path / "a.gatviz")
    _, out, _ = cli("heads", tmp_path / "a.gatviz")
    row = out.splitlines()[3]
    assert row.split()[-2:] == ["0.000", "-0.250"]


def test_output_redirected_under_a_windows_code_page_is_utf8():
    command = [sys.executable, "-m", "gatviz", "info", *map(str, SAMPLE)]
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "α" in subprocess.check_output(command, env=variables).decode()


def test_the_commands_take_sentences(cli, tmp_path):
    sentences = ROOT / "scripts/examples/english.conllu"
    facts = json.loads(cli("info", sentences, "--json")[1])
    assert (facts["graphs"], facts["targets_on"]) == (12, "nodes")
    assert sum(facts["split"].values()) == facts["nodes"]
    run = tmp_path / "run.gatviz"
    trained = cli("train", sentences, "--preset", "inductive", "--epochs", 30, "-o", run)[1]
    assert "GATv2, 4 + 4 heads; test accuracy" in trained
    assert "nouns listen to" in cli("heads", run)[1]
    cli("export", run, "--predictions", "-o", tmp_path / "p.csv")
    assert (tmp_path / "p.csv").read_text("utf-8-sig").count("\n") == 1 + facts["nodes"]
    assert (
        "each word's part of speech" not in cli("info", sentences, "--label", "part of speech")[1]
    )
