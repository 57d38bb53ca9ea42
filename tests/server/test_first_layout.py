"""The store of gatviz 0.1, in tests/fixtures/store-1."""

import json
import shutil

import pytest

import gatviz
from gatviz.messages import Message, listed, speaking
from gatviz.messages.stored import to_json
from gatviz.server.first_layout import read_run_facts
from gatviz.server.items import Trouble
from gatviz.server.store import Store
from gatviz.server.summary import Architecture, State
from gatviz.server.workspace import SHARED
from gatviz.server.workspaces import Workspaces
from gatviz.ui.wording import changed_settings
from tests.server.support import under_way
from tests.support import ROOT, close

FIXTURES = ROOT / "tests" / "fixtures"
EXPECTED = json.loads((FIXTURES / "store-1.json").read_text("utf-8"))


@pytest.fixture
def workspaces(tmp_path):
    shutil.copytree(FIXTURES / "store-1", tmp_path / "home")
    return Workspaces(Store(tmp_path / "home"))


@pytest.fixture
def workspace(workspaces):
    return workspaces.of(EXPECTED["cookie"])


def test_it_opens_whole(workspaces, workspace):
    named, linked, outdated, cut_off = workspace.runs()
    model = workspace.model(named)
    assert (model.key, model.name) == (EXPECTED["key"], "Orchard trial")
    close(model.run.probabilities, EXPECTED["probabilities"])
    assert model.run.test_accuracy == EXPECTED["test_accuracy"]
    # Its classes are lopsided, but its curves were recorded in accuracy.
    assert model.run.metric == "roc_auc"
    assert gatviz.plot(model.run, "training").layout.yaxis2.title.text == "accuracy"
    assert workspaces.of("a stranger").shared_model(SHARED + EXPECTED["share"]).saved is model.saved
    assert workspace.model(linked).key == "heads:2,width:2,epochs:2"
    # These settings give another model today, so that link must not lead to this one.
    assert workspace.model(outdated).setup is None
    assert cut_off.trouble is Trouble.CUT_OFF
    assert workspace.plan_of(cut_off).graph.name == "orchard"


def test_its_words_are_read_as_data(workspace):
    named, _, uniform, cut_off = (item.facts for item in workspace.runs())
    assert named.changes == {"heads": 2, "width": 2, "epochs": 4, "patience": 0}
    assert uniform.changes == {
        "attention": "uniform",
        "heads": 2,
        "width": 2,
        "epochs": 2,
        "edge_features": True,
    }
    assert uniform.summary.state is State.FINISHED
    assert uniform.summary.architecture == Architecture(["uniform"], [2, 1])
    assert (cut_off.summary.state, cut_off.changes) == (State.IN_TRAINING, {})


def test_it_is_listed_in_both_languages_as_its_own_messages_would_be(workspace):
    _, _, item, cut_off = workspace.runs()

    def row():
        changes = changed_settings(item.facts.changes)
        parts = item.title, changes, item.facts.summary.score, item.say_state(), cut_off.say_state()
        return [str(part) for part in parts]

    assert row() == [
        "Run 3: Uniform, 2 + 1 heads, seed 0",
        "attention uniform, heads 2, width 2, epochs 2, edge features yes",
        "test accuracy 64.3%, ROC AUC 0.80",
        "finished",
        "cut off by a restart",
    ]
    with speaking("ja"):
        assert row() == [
            "学習結果 3: 一様、ヘッド 2 + 1 個、シード 0",
            "アテンション 一様、ヘッドの数 2、ヘッドごとの特徴量 2、エポック数 2、枝の特徴量 あり",
            "テストの正解率 64.3%、ROC AUC 0.80",
            "完了",
            "再起動で中断",
        ]


def test_reading_changes_nothing_and_renaming_keeps_the_other_facts(workspace):
    index = workspace.store.folder / "index.sqlite"
    before = workspace.runs()
    assert index.read_bytes() == (FIXTURES / "store-1" / "index.sqlite").read_bytes()
    for item in before:
        workspace.rename(item, item.facts.name)
    assert b'"layout": 2' in index.read_bytes()
    assert workspace.runs() == before


MIXED = listed([Message("GAT/GATv2"), Message("{heads} heads", heads="8 + 1")])
SINGLE = listed([Message("GATv2"), Message("1 head"), Message("seed {seed}", seed=3)])
STOPPED = Message("stopped at epoch {epoch:,}", epoch=1200)
UNTRAINED = Message("untrained")


@pytest.mark.parametrize(
    ("state", "about"),
    [
        (STOPPED, Message("{about} ({state})", about=SINGLE, state=STOPPED)),
        (UNTRAINED, Message("{about} ({state})", about=SINGLE, state=UNTRAINED)),
        (Message("imported"), listed([MIXED, Message("imported")])),
        (Message("captured"), "MyTransformer"),
        (Message("captured"), Message("captured attention")),
    ],
)
def test_the_states_that_the_fixture_lacks_keep_their_words(state, about):
    stored = {
        "graph": "own-1",
        "changes": "",
        "state": state,
        "about": about,
        "seed": 3,
        "score": "",
    }
    summary = read_run_facts(to_json(stored), "someone").summary
    for code in ("en", "ja"):
        with speaking(code):
            assert str(summary.say_state()) == str(state)
            assert str(summary.describe()) == str(about)


def test_a_graphs_option_loses_the_name_that_it_has_in_links():
    def setting(name, value):
        return Message("{setting} {value}", setting=Message(name), value=value)

    changes = listed([setting("learning rate", 0.5), setting("graph.decoys", 8)])
    stored = {"graph": "two-clues", "changes": changes, "state": Message("in training")}
    facts = read_run_facts(to_json(stored), "someone")
    assert facts.changes == {"learning_rate": 0.5, "graph.decoys": 8}
    assert changed_settings(facts.changes) == "learning rate 0.5, decoys 8"


def test_a_browsers_work_joins_the_owners_and_keeps_its_links(workspaces, workspace, awkward):
    owner = workspaces.of_owner()
    own = owner.add_model(gatviz.train(awkward, epochs=1))
    gate = under_way(workspace, "own-1", gatviz.train(workspace.graph("own-1"), epochs=2))
    assert workspaces.join_owner(EXPECTED["cookie"])
    gate.set()
    assert owner.pending[0].filed.wait(60)

    again = Workspaces(Store(owner.store.folder))
    owner = again.of_owner()
    assert again.of(EXPECTED["cookie"]).items() == []
    assert [item.number for item in owner.runs()] == [1, 2, 3, 4, 5, 6]
    assert list(owner.runs_on("own-1")) == [own.key]
    orchard, trained_meanwhile = map(owner.model, owner.runs_on("own-2").values())
    assert (orchard.key, owner.graph("own-2").name) == (EXPECTED["key"], "orchard")
    assert trained_meanwhile.run.epochs == 2
    assert again.of("a stranger").shared_model(SHARED + EXPECTED["share"])
    assert owner.add_model(gatviz.train(awkward, epochs=3)).key.startswith("7-")
