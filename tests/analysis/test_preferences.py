"""Shares by relation and by the user's groups. Only a and b have a choice of senders."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import gatviz
from gatviz import GatvizError
from tests.by_hand import ORIGINS, paper_attention, paper_layer
from tests.support import close

ATTENTION = paper_attention(paper_layer(**ORIGINS))


def shares(report, name):
    return report[f"{name}_share"][0], report[f"{name}_share_uniform"][0]


def test_relations_add_up_to_one_with_the_edges_that_have_none():
    report = gatviz.head_report(ATTENTION)
    close(shares(report, "relation_cites"), [(0.2 + 0.4) / 2, 0.5 / 2])
    close(shares(report, "relation_likes"), [(0.3 + 0.75) / 2, (0.25 + 0.5) / 2])
    close(shares(report, "no_relation"), [(0.1 + 0.25) / 2, (0.25 + 0.5) / 2])


def test_types_add_up_to_one_although_not_every_receiver_hears_each():
    typed = replace(ATTENTION.graph, kinds=np.array([0, 0, 1, 1]), kind_names=("user", "item"))
    report = gatviz.head_report(replace(ATTENTION, graph=typed))
    close(shares(report, "type_user"), [(0.6 + 1) / 2, (0.75 + 1) / 2])
    close(shares(report, "type_item"), [0.4 / 2, 0.25 / 2])


@pytest.mark.parametrize(
    "groups",
    [
        ["p", None, "q", "q"],
        ["p", np.nan, "q", "q"],
        {"d": "q", "c": "q", "b": "", "a": "p"},
        pd.Series(["q", "q", None, "p"], index=list("dcba")),
    ],
)
def test_node_groups_are_those_of_the_senders(groups):
    report = gatviz.head_report(ATTENTION, node_groups=groups)
    close(shares(report, "node_group_p"), [(0.1 + 0.75) / 2, (0.25 + 0.5) / 2])
    close(shares(report, "node_group_q"), [0.4 / 2, 0.25 / 2])
    close(shares(report, "no_node_group"), [(0.5 + 0.25) / 2, (0.5 + 0.5) / 2])


def test_edge_groups_by_column_tell_the_copies_of_an_edge_apart():
    report = gatviz.head_report(ATTENTION, edge_groups=torch.tensor([7, 8, 8, 8, 7, 7]))
    close(shares(report, "edge_group_7"), [(0.2 + 0.1) / 2, 0.5 / 2])
    close(shares(report, "edge_group_8"), [(0.7 + 0.75) / 2, (0.5 + 0.5) / 2])
    close(shares(report, "no_edge_group"), [0.25 / 2, 0.5 / 2])


def test_edge_groups_by_ends_cover_every_copy():
    report = gatviz.head_report(ATTENTION, edge_groups={("b", "a"): "back"})
    close(shares(report, "edge_group_back"), [0.5 / 2, 0.5 / 2])


def test_arrays_are_matched_in_the_order_in_which_they_were_given():
    attention = gatviz.from_arrays([1, 1, 0], [1, 0, 0], [1, 0.75, 0.25])
    report = gatviz.head_report(attention, edge_groups=["x", "y", "x"])
    close(shares(report, "edge_group_y"), [0.75, 0.5])


def test_a_group_that_only_some_receivers_hear_can_be_favoured():
    attention = paper_attention(paper_layer([0.1, 0.1, 0.1, 0.7, 0.5, 0.5, 1]))
    report = gatviz.head_report(attention, edge_groups={("c", "a"): "rare"})
    assert report.verdict[0] == (
        "favours rare edges: 35% of its attention, against 12% for a plain average"
    )


def test_the_chart_has_the_reports_numbers():
    figure = gatviz.plot(ATTENTION, "preferences", node_groups=list("ppqq"))
    assert figure.layout.xaxis.ticktext == ("cites", "likes", "no relation", "p", "q")
    assert [figure.data[0].text[0][at] for at in (0, 3, 4)] == ["0.30", "0.80", "0.20"]
    assert figure.layout.xaxis.title.text == "each block of a row adds up to 1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node_groups": ["p"]}, "each of the 4 nodes"),
        ({"node_groups": np.zeros((4, 2))}, "must be one value"),
        ({"edge_groups": list("abcdefg")}, "each of the 6 columns"),
        ({"edge_groups": "abcdef"}, "each of the 6 columns"),
        ({"edge_groups": {("a", "c"): "x"}}, "no such edge"),
        ({"edge_groups": {("a", "z"): "x"}}, "no node"),
        ({"edge_groups": {0: "x"}}, r"must be \(sender, receiver\)"),
    ],
)
def test_groups_that_do_not_fit_are_refused(options, message):
    with pytest.raises(GatvizError, match=message):
        gatviz.head_report(ATTENTION, **options)


@pytest.mark.parametrize(
    "layers",
    [
        [paper_layer()],
        [paper_layer(relation=name, input_edges=np.arange(7)) for name in "pq"],
        [paper_layer(**ORIGINS | {"input_edges": np.array([-1, 0, 0, 1, 1, -1, 2])})],
    ],
)
def test_columns_are_refused_where_there_is_no_single_edge_index(layers):
    with pytest.raises(GatvizError, match="as a dictionary"):
        gatviz.head_report(paper_attention(*layers), edge_groups=list("abcdefg"))
