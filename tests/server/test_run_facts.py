import json
from dataclasses import replace

import pytest

import gatviz
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.datasets.setups import Setup
from gatviz.messages import speaking
from gatviz.readers.files import read_files
from gatviz.readers.raw import Choices
from gatviz.server.plans import OwnSetup
from gatviz.server.run_facts import Process, RunFacts
from gatviz.server.summary import Architecture, State, summarise


def through_the_index(facts):
    return RunFacts.from_json(json.loads(json.dumps(facts.to_json())))


def test_a_runs_state_is_told_from_its_history(awkward):
    early = gatviz.train(awkward, epochs=500, patience=3)
    assert early.epochs < 500
    assert summarise(early).state is State.FINISHED
    assert summarise(gatviz.train(awkward, epochs=0)).state is State.UNTRAINED
    assert summarise(replace(early, recipe=None)).state is State.IMPORTED
    assert summarise(early.attention()).state is State.CAPTURED
    stopped = summarise(replace(early, history=early.history[:2]))
    assert (stopped.state, stopped.stopped_at) == (State.STOPPED, 2)
    assert stopped.describe() == "GAT, 4 + 1 heads, seed 0 (stopped at epoch 2)"


def test_a_model_on_another_graph_says_where_it_was_trained(molecules_run):
    run = molecules_run.on_unseen(read_files([("new.csv", b"smiles\nCCO\nCC(=O)O\n")], Choices()))
    summary = through_the_index(RunFacts.of_opened(run, "own-1")).summary
    assert summary.describe() == "GATv2, 4 + 4 heads, trained on molecules"
    assert not summary.has_recipe


@pytest.mark.parametrize(
    "settings",
    [{"layers": 1, "heads": 1}, {"attention": "uniform"}, {"attention": "gatv2", "layers": 3}],
)
def test_an_architecture_is_worded_as_the_model_words_it(awkward, settings):
    spec = gatviz.train(awkward, epochs=0, **settings).spec
    for code in ("en", "ja"):
        with speaking(code):
            assert str(Architecture.of(spec).describe()) == str(spec.describe())


def test_the_index_gives_back_the_facts_and_has_no_words_but_the_score(karate_run):
    recipe = CATALOGUE["two-clues"].recipe.changed(bias=False)
    linked = RunFacts.of_planned(Setup("two-clues", recipe, (("decoys", 7),)), "two-clues", "")
    own = RunFacts.of_planned(OwnSetup(karate_run.graph, karate_run.recipe), "karate", "mine")
    opened = RunFacts.of_opened(karate_run, "karate")
    for facts in (linked, own, opened):
        assert through_the_index(facts) == facts
    assert linked.to_json()["changes"] == {"bias": False, "graph.decoys": 7}
    assert through_the_index(linked).process.is_running()

    stored = opened.to_json()
    del stored["summary"]["score"]
    assert "template" not in json.dumps(stored)
    with speaking("ja"):
        score = str(through_the_index(opened).summary.score)
        assert score == str(karate_run.describe_score())
    assert "test" not in score


def test_a_process_with_a_reused_id_is_not_running():
    current = Process.current()
    assert current.is_running()
    assert not Process(current.id, current.started - 60).is_running()
