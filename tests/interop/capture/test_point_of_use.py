"""Weights are those that multiply the messages, whatever happened after the softmax."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GAT, GATConv, RGATConv
from torch_geometric.utils import softmax

import gatviz
from gatviz import GatvizError
from gatviz.interop.capture import flow
from tests.interop.capture.models import EDGES, Net, X
from tests.support import close, dense_of, shared

QUERY = torch.randn(8, 8, generator=torch.Generator().manual_seed(1)) / 4
# [receiver, sender], with self-loops; node 6 has nothing else.
ADJACENCY = torch.eye(7).index_put(tuple(EDGES.flip(0)), torch.tensor(1.0))


def scores(x):
    return x @ QUERY @ x.mT


def masked(x, adjacency):
    return scores(x).masked_fill(adjacency == 0, -1e9).softmax(-1)


def spread(output):
    return output.square().mean()


def plain_average(adjacency):
    return adjacency / adjacency.sum(-1, keepdim=True)


# Each gives the matrix that is used, as [receiver, sender].
MATRICES = {
    "transposed": lambda x, adjacency: masked(x, adjacency.T).T,
    "masked late": lambda x, adjacency: scores(x).softmax(-1) * adjacency,
    "weak mask": lambda x, adjacency: (scores(x) - 60 * (1 - adjacency)).softmax(-1),
    "mixture": lambda x, adjacency: 0.7 * masked(x, adjacency) + 0.3 * plain_average(adjacency),
}


@pytest.mark.parametrize("name", MATRICES)
def test_the_matrix_that_is_used_is_read_and_edited(name, tmp_path):
    attention = gatviz.capture(
        lambda x, adjacency: MATRICES[name](x, adjacency) @ x,
        X,
        ADJACENCY,
        metric=spread,
        explain=lambda out: out[0, 0],
    )
    (layer,) = attention.layers
    used = MATRICES[name](X, ADJACENCY)
    close(dense_of(layer)[0], used)
    assert len(layer.senders) == ADJACENCY.sum()
    assert layer.is_normalised == (name in ("weak mask", "mixture"))

    totals = used.sum(-1, keepdim=True)
    uniform = plain_average(ADJACENCY) * totals
    close(layer.changes[0], [spread(each @ X) - spread(used @ X) for each in (uniform, 0 * used)])
    cut = used[0].index_fill(0, torch.tensor(3), 0)
    lost = (used[0] - cut * totals[0] / cut.sum()) @ X[:, 0]
    close(attention.to_frame().query("sender == '3' and receiver == '0'").effect, [lost])

    attention.save(tmp_path / "a.gatviz")
    assert gatviz.load_attention(tmp_path / "a.gatviz").to_frame().equals(attention.to_frame())


def test_an_edge_whose_weight_underflows_is_still_an_edge():
    (layer,) = gatviz.capture(lambda x, adj: masked(x, adj) @ x, 30 * X, ADJACENCY).layers
    assert (layer.alpha == 0).any()
    assert len(layer.senders) == ADJACENCY.sum()


def divided_late(x, edges):
    senders, receivers = edges
    exps = scores(x)[receivers, senders].exp()[:, None]
    sums = torch.zeros(7, 8).index_add(0, receivers, exps * x[senders])
    return sums / (torch.zeros(7, 1).index_add(0, receivers, exps) + 1e-12)


def test_a_division_after_the_sum_with_a_repeated_edge_and_an_isolated_node():
    attention = gatviz.capture(divided_late, X, EDGES, metric=spread)
    frame = attention.to_frame().sort_values("edge")
    assert frame.edge.tolist() == list(range(10))
    close(frame.alpha, softmax(scores(X)[EDGES[1], EDGES[0]], EDGES[1]))
    means = torch.zeros(7, 8).index_reduce(0, EDGES[1], X[EDGES[0]], "mean", include_self=False)
    close(attention.measured.score_if_uniform, spread(means))


def test_a_gate_after_the_product_is_part_of_the_weight():
    gate = torch.linspace(0.1, 1, 10)[:, None]

    def model(x, edges):
        alpha = softmax(scores(x)[edges[1], edges[0]], edges[1])[:, None]
        return torch.zeros(7, 8).index_add(0, edges[1], alpha * x[edges[0]] * gate)

    frame = gatviz.capture(model, X, EDGES).to_frame().sort_values("edge")
    close(frame.alpha, softmax(scores(X)[EDGES[1], EDGES[0]], EDGES[1]) * gate[:, 0])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda table: replace(table, senders=table.receivers, receivers=table.senders),
        lambda table: replace(table, alpha=table.alpha[:, ::-1].copy()),
        lambda table: replace(table, alpha=np.roll(table.alpha, 1, axis=0)),
        lambda table: table.only(np.arange(len(table.senders)) != 1),
    ],
    ids=["ends swapped", "heads swapped", "weights shifted", "an edge lost"],
)
def test_the_probe_catches_a_spoiled_reading(spoil, monkeypatch):
    conv = GATConv(8, 3, heads=2)
    assert gatviz.capture(conv, X, EDGES).skipped == ()
    table_of = flow.table_of
    monkeypatch.setattr(flow, "table_of", lambda *args: spoil(table_of(*args)))
    with pytest.raises(GatvizError, match="GATConv, which does not add up as its weights would"):
        gatviz.capture(conv, X, EDGES)


def padded():
    """Graphs of 7 and 4 nodes."""
    mask = torch.arange(7) < torch.tensor([[7], [4]])
    return torch.stack([X, X.flip(0)]) * mask[..., None], mask


@pytest.mark.parametrize("gives_weights", [False, True])
def test_torchs_attention_on_a_padded_batch_counts_no_padding_and_reruns(gives_weights):
    def forward(net, x, mask):
        allowed = (mask[:, None] & mask[:, :, None]) | (gives_weights & torch.eye(7).bool())
        forbidden = ~allowed.repeat_interleave(2, dim=0)  # a padded row is masked throughout
        return net.attention(x, x, x, attn_mask=forbidden, need_weights=gives_weights)[0][mask]

    model = Net(forward, attention=nn.MultiheadAttention(8, 2, batch_first=True))
    x, mask = padded()
    attention = gatviz.capture(model, x, mask, metric=spread, explain=lambda out: out[8].sum())
    assert [each.graph.num_nodes for each in attention.graphs] == [7, 4]
    _, weights = model.attention(*[x[1, :4]] * 3, average_attn_weights=False)
    close(dense_of(attention.graphs[1].layers[0]), weights.detach())
    layer = attention.layers[0]
    assert np.isfinite(layer.changes).all() and layer.changes.all()
    assert set(layer.receivers[layer.effect.any(axis=1)]) == {8}


def test_a_table_of_neighbours_and_a_readout_in_a_padded_batch():
    x, mask = padded()
    table = torch.tensor([[[1, 2], [0, -1], [3, 1], [2, -1], [5, 6], [4, -1], [4, 0]]] * 2)
    table[1, 4:] = -1

    def hidden(x, table):
        near = torch.stack([rows[each] for rows, each in zip(x, table, strict=True)])
        score = (x[:, :, None] * near).sum(-1).masked_fill(table < 0, -1e9)
        alpha = score.softmax(-1) * (table >= 0)
        return alpha, (alpha[..., None] * near).sum(2)

    def pooling(h, mask):
        return h[..., :1].masked_fill(~mask[..., None], -1e9).softmax(1)

    def model(x, table, mask):
        h = hidden(x, table)[1]
        return (pooling(h, mask) * h).sum(1)

    attention = gatviz.capture(model, x, table, mask, node_names=[list("abcdefg"), list("hijk???")])
    alpha, h = hidden(x, table)
    small = attention.graphs[1]
    assert small.graph.names == tuple("hijk")
    assert len(small.layers[0].senders) == 6
    close(dense_of(small.layers[0])[0, 2, [3, 1]], alpha[1, 2])
    close(attention.readout.alpha, pooling(h, mask)[mask])


def over_time_then_nodes(x):
    """x is [batch, time, node, feature]."""
    by_node = x.transpose(1, 2)
    x = x + (scores(by_node).softmax(-1) @ by_node).transpose(1, 2)
    return scores(x).softmax(-1), x


def test_time_is_never_taken_for_the_nodes_and_steps_go_on_the_timeline():
    def model(x):
        alpha, h = over_time_then_nodes(x)
        return alpha @ h

    x = torch.randn(1, 5, 5, 8)
    with pytest.raises(GatvizError, match=r"Give node_axis.*axis 1 and 2"):
        gatviz.capture(model, x)
    with pytest.warns(UserWarning, match="5 things that are not the nodes"):
        attention = gatviz.capture(model, x, node_axis=2, metric=spread)
    alpha = over_time_then_nodes(x)[0][0]
    close(dense_of(attention.layers[0])[0], alpha.mean(0))
    assert attention.timeline.unit == "step"
    for step in range(5):
        close(dense_of(attention.at(step).layers[0])[0], alpha[step])


def test_an_adjacency_tells_the_nodes_axis_and_attention_over_time_alone_is_refused():
    def model(x, adjacency):
        by_node = (adjacency @ x).transpose(1, 2)
        return scores(by_node).softmax(-1) @ by_node

    with pytest.raises(GatvizError, match="3 things that are not the nodes"):
        gatviz.capture(model, torch.randn(1, 3, 7, 8), ADJACENCY)


def test_a_layer_that_is_called_at_each_step_has_a_timeline():
    conv, x = GATConv(8, 2, heads=2), torch.randn(7, 8, 3)
    attention = gatviz.capture(
        lambda x, edges: sum(conv(x[..., step], edges) for step in range(3)), x, EDGES
    )
    alone = gatviz.capture(conv, x[..., 1], EDGES)
    close(attention.at(1).layers[0].alpha, alone.layers[0].alpha)
    assert conv.training


def test_a_loaders_batches_are_one_set_with_one_metric():
    model = Net(lambda net, data: net.conv(data.x, data.edge_index), conv=GATConv(8, 2, heads=2))
    graphs = [
        Data(X[:size] + size, EDGES[:, EDGES.amax(0) < size], y=torch.tensor([size % 2]))
        for size in (7, 3, 4)
    ]
    options = {"metric": spread, "explain": lambda out: out[7:11].sum()}
    ours = gatviz.capture(model, DataLoader(graphs, batch_size=2), **options)
    whole = gatviz.capture(model, Batch.from_data_list(graphs), **options)
    assert ours.graph.labels.tolist() == [1, 1, 0]
    numbers = ["alpha", "effect"]
    assert ours.to_frame().drop(columns=numbers).equals(whole.to_frame().drop(columns=numbers))
    close(ours.to_frame()[numbers], whole.to_frame()[numbers])
    close(ours.layers[0].changes, whole.layers[0].changes)


def test_edges_keep_their_positions_and_relations_and_nodes_their_types():
    model = Net(
        lambda net, data: net.conv(data.x, data.edge_index, data.edge_type),
        conv=RGATConv(8, 2, num_relations=3),
    )
    types = torch.arange(10) % 3
    data = Data(X, EDGES, edge_type=types, node_type=torch.arange(7) % 2)
    attention = gatviz.capture(model, data)
    frame = attention.to_frame().sort_values("edge")
    assert frame.sender.astype(int).tolist() == EDGES[0].tolist()
    assert frame.relation.astype(int).tolist() == types.tolist()
    assert attention.graph.kinds.tolist() == data.node_type.tolist()
    # PyG drops the self-loop in column 0, and adds its own.
    positions = gatviz.capture(GATConv(8, 2), X, EDGES).layers[0].input_edges
    assert sorted(positions) == [-1] * 7 + list(range(1, 10))


def test_a_refusal_names_the_module_and_the_true_reason():
    def through_numpy(net, x, adjacency):
        return torch.from_numpy(masked(x, adjacency).cumsum(1).numpy() @ x.numpy())

    with pytest.raises(GatvizError, match="Net, which passes its weights to 'cumsum'"):
        gatviz.capture(Net(through_numpy), X, ADJACENCY)
    with pytest.raises(GatvizError, match="never normalises"):
        gatviz.capture(lambda x, adjacency: (scores(x).exp() * adjacency) @ x, X, ADJACENCY)


@pytest.mark.filterwarnings("ignore")
def test_the_reported_models():
    cases = runpy.run_path(str(shared("failing-models", "models.py")))
    names = list(cases["CASES"])
    results = {name: cases["judge"](cases["build"](name)) for name in names}
    assert results == dict.fromkeys(names, ("right", ""))


def test_what_is_not_kept_is_computed_again_to_the_same_numbers(monkeypatch):
    options = {"metric": spread, "explain": lambda out: out[0].sum()}
    model = GAT(8, 4, 2, heads=2)
    kept = gatviz.capture(model, X, EDGES, **options).to_frame()
    monkeypatch.setattr("gatviz.interop.capture.tape.LARGE", 1)
    assert gatviz.capture(model, X, EDGES, **options).to_frame().equals(kept)


def test_a_loop_over_nodes_is_one_layer_and_is_edited_as_one():
    def model(x, adjacency):
        rows = [
            scores(x)[node, row > 0].softmax(0) @ x[row > 0]
            for node, row in enumerate(adjacency[:6])
        ]
        return torch.stack(rows[::-1])

    attention = gatviz.capture(model, X, 1 - torch.eye(7), metric=spread)
    (layer,) = attention.layers
    close(dense_of(layer)[0, :6], masked(X, 1 - torch.eye(7))[:6])
    close(attention.measured.score_if_uniform, spread((plain_average(1 - torch.eye(7)) @ X)[:6]))


def test_two_sums_that_share_one_total_keep_their_true_weights():
    def model(x, adjacency):
        near, far = scores(x).exp() * adjacency, (-scores(x)).exp() * (1 - adjacency)
        return (near @ x + far @ x) / (near.sum(1, keepdim=True) + far.sum(1, keepdim=True))

    near, far = map(dense_of, gatviz.capture(model, X, ADJACENCY).layers)
    close((near + far)[0], (scores(X) * (2 * ADJACENCY - 1)).softmax(1))


def test_two_graphs_of_tokens_are_no_edge_list_and_a_graph_token_is_no_node():
    def forward(net, tokens):
        x = torch.cat([net.table.weight[-1].expand(2, 1, 8), net.table(tokens)], dim=1)
        is_padding = torch.cat([torch.zeros(2, 1).bool(), tokens == 0], dim=1)
        return net.attention(x, x, x, key_padding_mask=is_padding)

    model = Net(
        forward, table=nn.Embedding(6, 8), attention=nn.MultiheadAttention(8, 1, batch_first=True)
    )
    tokens = torch.tensor([[1, 2, 3, 4], [3, 1, 0, 0]])
    with pytest.warns(UserWarning, match="no node, such as a graph token"):
        attention = gatviz.capture(model, tokens)
    assert [each.graph.num_nodes for each in attention.graphs] == [4, 2]
    close(dense_of(attention.graphs[1].layers[0])[0], model(tokens)[1][1, 1:3, 1:3].detach())


@pytest.mark.parametrize("gives_weights", [False, True])
def test_what_torchs_attention_masks_is_no_edge(gives_weights):
    layer = nn.MultiheadAttention(8, 2)
    attention = gatviz.capture(
        lambda x, adj: layer(x, x, x, attn_mask=adj == 0, need_weights=gives_weights), X, ADJACENCY
    )
    assert len(attention.layers[0].senders) == ADJACENCY.sum()
