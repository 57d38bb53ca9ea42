"""What `metric` and `explain` measure, and captures over epochs and seeds."""

import copy

import pytest
import torch
from scipy.spatial.distance import jensenshannon
from torch_geometric.nn import GAT, GATConv

import gatviz
from gatviz import GatvizError
from tests.interop.capture.models import EDGES, X
from tests.support import close


def spread(output):
    return output.square().mean()


def test_a_heads_changes_are_those_of_editing_its_weights_by_hand():
    model = GAT(8, 6, 2, 4, heads=2).eval()
    report = gatviz.head_report(gatviz.capture(model, X, EDGES, metric=spread))
    before = spread(model(X, EDGES)).item()
    for row in report.itertuples():
        uniform, silenced = copy.deepcopy(model), copy.deepcopy(model)
        with torch.no_grad():
            uniform.convs[row.layer].att_src[0, row.head] = 0
            uniform.convs[row.layer].att_dst[0, row.head] = 0
            silenced.convs[row.layer].lin.weight.view(2, -1)[row.head] = 0
        changes = [spread(each(X, EDGES)).item() - before for each in (uniform, silenced)]
        assert [row.change_if_uniform, row.change_if_silenced] == pytest.approx(changes, abs=1e-6)
        assert abs(row.change_if_uniform) > 1e-5


def test_an_effect_is_what_a_links_score_loses_when_the_edge_is_cut():
    conv = GATConv(8, 3, heads=2)
    explain = lambda out: out[0] @ torch.arange(6.0)  # noqa: E731 (linear, so first order is exact)
    frame = gatviz.capture(conv, X, EDGES, explain=explain).to_frame()
    kept = EDGES[:, (EDGES[0] != 3) | (EDGES[1] != 0)]
    lost = explain(conv(X, EDGES)) - explain(conv(X, kept))
    assert frame.query("sender == '3'").effect.sum() == pytest.approx(lost.item(), abs=1e-5)
    assert all(each.grad is None for each in conv.parameters())


def test_an_effect_is_exactly_zero_out_of_reach_and_the_file_keeps_the_numbers(tmp_path):
    attention = gatviz.capture(
        GAT(8, 4, 2), X, EDGES, explain=lambda out: out[2] @ out[6], metric=spread
    )
    frame = attention.to_frame()
    reached = frame[frame.effect != 0]
    assert reached.groupby("layer").receiver.agg(set).tolist() == [set("246"), set("26")]
    attention.save(tmp_path / "a.gatviz")
    back = gatviz.load_attention(tmp_path / "a.gatviz")
    assert back.to_frame().equals(frame)
    assert gatviz.head_report(back).equals(gatviz.head_report(attention))
    for view in ("changes", "effects", "top_effects"):
        assert gatviz.plot(back, view).data


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": lambda out: out}, r"one number .* shape \(7, 3\)"),
        ({"explain": lambda out: out.argmax()}, "has a gradient"),
        ({"metric": "accuracy"}, "a function of the model's output"),
    ],
)
def test_a_function_that_cannot_be_used_says_why(options, cause):
    with pytest.raises(GatvizError, match=cause):
        gatviz.capture(GATConv(8, 3), X, EDGES, **options)


def test_a_timeline_is_saved_with_every_epoch(tmp_path):
    epochs = {epoch: gatviz.capture(GATConv(8, 3, heads=2), X, EDGES) for epoch in (10, 0, 5)}
    gatviz.timeline(epochs).save(tmp_path / "t.gatviz")
    back = gatviz.load_attention(tmp_path / "t.gatviz")
    assert back.timeline.epochs == (0, 5, 10)
    for epoch, frame in epochs.items():
        close(back.timeline.at(epoch).layers[0].alpha, frame.layers[0].alpha)
    with pytest.raises(GatvizError, match="Epoch 20 has other nodes or edges"):
        gatviz.timeline(epochs | {20: gatviz.capture(GATConv(8, 3, heads=2), X, EDGES[:, :4])})


def test_stability_finds_heads_that_have_swapped_places():
    def two_heads(*shares):
        return gatviz.from_arrays([0, 1], [0, 0], [[shares, [1 - each for each in shares]]])

    table = gatviz.stability([two_heads(0.9, 0.2), two_heads(0.2, 0.8)])
    close(table.to_match, [jensenshannon([0.9, 0.1], [0.8, 0.2], 2), 0])
    close(table.to_uniform, [jensenshannon([share, 1 - share], [1, 1], 2) for share in (0.9, 0.2)])
