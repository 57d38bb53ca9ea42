"""What lessons 4 to 9 tell the class is true at every stop, and their figures are the models'."""

import networkx as nx
import numpy as np
import pytest
import torch

from gatviz.course import experiments
from gatviz.course.experiments import trained
from gatviz.course.results import two_clues_run
from gatviz.model.layers.dense import dense_layer
from tests.course.in_course import in_course, results

# Training again on another processor does not give the very same weights.
RETRAINED = {"abs": 0.05}


@pytest.mark.parametrize("seed", experiments.SEEDS)
def test_4_attention_starts_as_a_plain_average_and_each_head_settles_on_a_witness(seed):
    figures = results(4)["seeds"][seed]
    assert figures["before"] < 0.05
    assert figures["after"] > 0.5
    frame = two_clues_run(seed).attention().to_frame().query("layer == 0")
    frame = frame[frame.receiver.str.startswith("question")]
    roles = frame.sender.str.extract(r"(\D+) ")[0]
    shares = frame.groupby(["head", roles]).alpha.sum() / frame.receiver.nunique()
    favourites = shares[shares > 0.8].index
    assert sorted(role for _, role in favourites) == ["colour witness", "shape witness"]
    assert frame.groupby(["head", "receiver"]).size().unique() == figures["witnesses"] + 1


@pytest.mark.parametrize("merge", experiments.MERGES)
def test_5_heads_divide_the_work_and_each_is_needed(merge):
    figures = results(5)[merge]
    assert sorted(role["name"] for role in figures["roles"]) == ["colour witness", "shape witness"]
    assert max(figures["without"]) < figures["accuracy"] - 0.3


def gains():
    """[crossing, noise, seed]"""
    stops = results(6)["stops"]
    by_stop = [np.subtract(stop["gat"], stop["uniform"]) for stop in stops]
    return np.reshape(by_stop, (len(experiments.CROSSINGS), len(experiments.NOISES), -1))


def test_6_attention_helps_most_when_links_mislead_and_noise_wears_that_away():
    by_stop = gains().mean(axis=2)
    assert by_stop[-1, 0] == by_stop.max()
    assert (gains()[-1, 0] > 0.25).all()
    assert (np.diff(by_stop[:, 0]) >= 0).all()
    assert (np.diff(by_stop[-1]) < 0).all()
    assert (np.abs(by_stop[:2]) < 0.03).all()  # good neighbours
    assert (np.abs(by_stop[:, -1]) < 0.04).all()  # the most noise
    assert results(6)["stops"][0]["uniform"] == [1, 1, 1]


def test_6_a_habit_is_named_only_where_a_head_departs_from_uniform():
    stops = results(6)["stops"]
    leanings = in_course("return given.map((stop) => strongestLeaning(stop.shares))", stops)
    for stop, leaning in zip(stops, leanings, strict=True):
        shares = np.array(stop["shares"])
        assert shares.sum(axis=2) == pytest.approx(1, abs=1e-3)
        excess = shares[:-1] - shares[-1]
        if leaning is None:
            assert np.abs(excess).max() < 0.06
        else:
            cell = leaning["head"], leaning["receiver"], leaning["sender"]
            assert excess[cell] == excess.max() >= 0.05
    assert leanings[:4] == [None] * 4  # with no links across, all heads tie with uniform
    assert leanings[-4] is not None


def test_6_the_uniform_row_and_the_picture_are_of_the_graph_that_was_trained_on():
    labels = np.array(results(6)["nodes"]["labels"])
    for stop in results(6)["stops"]:
        heard = np.eye(len(labels))
        for one, other in stop["links"]:
            heard[one, other] = heard[other, one] = 1
        by_community = (heard / heard.sum(axis=1, keepdims=True)) @ np.eye(3)[labels]
        has_choice = heard.sum(axis=1) > 1
        expected = [by_community[has_choice & (labels == each)].mean(axis=0) for each in range(3)]
        assert np.array(stop["shares"][-1]) == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize("at", [0, -4, -1])
def test_6_the_stored_scores_are_what_training_gives(at):
    stop = results(6)["stops"][at]
    again = experiments.communities_figures(stop["crossing"], stop["noise"])
    assert again["gat"] + again["uniform"] == pytest.approx(
        stop["gat"] + stop["uniform"], **RETRAINED
    )


def test_6_the_stored_scores_on_cora_are_what_training_gives(datasets):
    assert experiments.cora_figures() == pytest.approx(results(6)["cora"], abs=0.015)


@pytest.mark.parametrize("keys", experiments.KEYS)
def test_7_only_gatv2_sends_each_query_to_its_own_entry(keys):
    book = results(7)["books"][str(keys)]
    gat, gatv2 = (np.array(book[kind]["alpha"]) for kind in ("gat", "gatv2"))
    assert np.hstack([gat.sum(axis=1), gatv2.sum(axis=1)]) == pytest.approx(1, abs=1e-3)
    assert len(set(gat[:, :-1].argmax(axis=1))) == 1
    assert gatv2.argmax(axis=1).tolist() == list(range(keys))
    assert [entry[0] for entry in book["gatv2"]["entries"]] == [
        query[0] for query in book["gatv2"]["queries"]
    ]
    assert book["gat"]["accuracy"] < 0.4 < 0.95 < book["gatv2"]["accuracy"]


def test_7_the_stored_scores_are_what_training_gives():
    stored = results(7)["books"]["6"]["gatv2"]
    again = experiments.lookup_figures("gatv2", 6)
    assert again["entries"] == stored["entries"]
    assert again["accuracy"] == pytest.approx(stored["accuracy"], **RETRAINED)


@pytest.mark.parametrize("layers", experiments.DEPTHS)
def test_8_the_field_is_the_graphs_and_some_top_edges_mislead_by_more_than_rounding(layers):
    by_node = results(8)["byLayers"][str(layers)]
    found = in_course(
        """
        return given.map((rows, node) => {
          const edges = rows.map(([sender, receiver, attribution, effect]) =>
            ({ sender, receiver, attribution, effect }));
          return { field: ringsAround(node, edges).flat(), isMisleading: isMisleading(edges) };
        });
        """,
        by_node,
    )
    club = nx.karate_club_graph()
    for node, (rows, said) in enumerate(zip(by_node, found, strict=True)):
        assert set(said["field"]) == set(nx.ego_graph(club, node, layers))
        _, _, attribution, effect = np.array(rows).T
        lead = effect.max() - effect[attribution == attribution.max()].max()
        assert said["isMisleading"] == (lead > 0.009)
        assert np.abs(effect).max() > 0.1  # also where the model is sure
    assert 0 < sum(said["isMisleading"] for said in found) < len(found)
    assert min(rows[0][3] for rows in by_node) < -0.2  # "can even oppose the prediction"


def test_8_an_effect_is_what_the_dense_reference_loses_without_the_edge():
    run = trained(experiments.karate(1))
    graph, (layer,) = run.graph, run.spec.layers
    weights = {name.removeprefix("0."): torch.tensor(each) for name, each in run.weights.items()}
    features = torch.eye(graph.num_nodes)

    def second_less_first(adjacency):
        sums, _ = dense_layer(features, adjacency, weights, layer.heads)
        scores = sums.mean(dim=0) + weights["bias"]
        return (scores[:, 1] - scores[:, 0]).numpy()

    whole = torch.zeros(graph.num_nodes, graph.num_nodes, dtype=torch.bool)
    whole[graph.receivers, graph.senders] = True
    before = second_less_first(whole)
    figures = experiments.explanation_figures(run)
    for node in (0, 8, 24):
        for sender, receiver, _, effect in figures[node]:
            cut = whole.clone()
            cut[receiver, sender] = False
            lost = np.sign(before[node]) * (before[node] - second_less_first(cut)[node])
            assert effect == pytest.approx(lost, abs=0.006)
    stored = results(8)["byLayers"]["1"][24]
    assert np.array(figures[24]) == pytest.approx(np.array(stored), **RETRAINED)


def test_9_the_heads_find_the_acid_and_only_removing_it_changes_the_prediction(molecules_run):
    figures = results(9)
    assert tuple(figures["packs"]["nothing"]["ids"][experiments.ACID_ATOMS]) == (
        "C11",
        "O12",
        "O13",
    )
    assert figures["equal"] == pytest.approx(3 / 13)
    assert figures["share"] > 0.75
    for removed, smiles in experiments.ASPIRIN.items():
        chance = molecules_run.predict(smiles).outputs[0, 0]
        assert figures["chances"][removed] == pytest.approx(chance, **RETRAINED)
        assert abs(chance - (removed != "acid")) < 0.1
