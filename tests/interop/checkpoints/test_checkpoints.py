"""Imports against PyG itself, and against other libraries' documented arithmetic."""

import argparse
import datetime
import types
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch.nn.functional import elu, leaky_relu
from torch_geometric.nn import GAT, GATConv, GATv2Conv

import gatviz
from gatviz import GatvizError
from gatviz.core.graph_parts import TEST
from gatviz.interop.checkpoints.inference import USUAL_WIRING
from gatviz.interop.checkpoints.to_pyg import pyg_state_dict
from tests.interop.checkpoints.stacks import answering
from tests.support import awkward_graph, close, dense_of, edge_index, shared

GRAPH = awkward_graph()
X, EDGES = torch.tensor(GRAPH.features), edge_index(GRAPH)
ALLOWED = torch.eye(7, dtype=torch.bool).index_put((EDGES[1], EDGES[0]), torch.tensor(True))


@pytest.fixture
def imported(tmp_path):
    torch.manual_seed(0)

    def load(content, graph=GRAPH, normalize="none", **assumptions):
        torch.save(content, tmp_path / "model.pt")
        assumptions.setdefault("repeated_edges", "merged")  # the peers are given the merged edges
        ask = partial(gatviz.import_checkpoint, tmp_path / "model.pt", graph, normalize)
        run, _ = answering(partial(ask, **assumptions), USUAL_WIRING)
        return run

    return load


def shaken(model):
    for name, tensor in model.state_dict().items():
        if tensor.is_floating_point():
            if "var" in name:
                tensor.copy_(torch.rand_like(tensor) + 0.5)
            else:
                tensor.copy_(torch.randn_like(tensor) / 2)
    return model.eval()


def assert_same(run, model):
    close(run.evaluate().logits, model(X, EDGES).detach())
    captured = gatviz.capture(model, X, EDGES)
    for ours, theirs in zip(run.attention().layers, captured.layers, strict=True):
        close(dense_of(ours), dense_of(theirs))


@pytest.mark.parametrize("v2", [False, True])
@pytest.mark.parametrize(
    ("options", "assume"),
    [
        ({}, {}),
        ({"residual": True, "bias": False}, {}),
        ({"concat": False, "negative_slope": 0.1}, {"slope": 0.1}),
        ({"norm": "batch_norm"}, {}),
        ({"norm": "layer_norm"}, {"layer_norm": "graph"}),
        ({"add_self_loops": False}, {"self_loops": False}),
    ],
)
def test_pyg_models(imported, v2, options, assume):
    model = shaken(GAT(5, 8, 3, 3, heads=2, v2=v2, **options))
    assert_same(imported(model.state_dict(), activation="relu", **assume), model)


class WithReadout(torch.nn.Module):
    def __init__(self, kind=GATConv):
        super().__init__()
        self.head = torch.nn.Linear(6, 3)
        self.second, self.norm = kind(8, 3, heads=2), torch.nn.LayerNorm(8)
        self.first = kind(5, 4, heads=2)

    def forward(self, x, edges):
        return self.head(elu(self.second(elu(self.norm(self.first(x, edges))), edges)))


@pytest.mark.parametrize("kind", [GATConv, GATv2Conv])
def test_a_wrapped_custom_model_with_norm_and_readout(imported, kind):
    model = shaken(WithReadout(kind))
    state = {f"module._orig_mod.{key}": value for key, value in model.state_dict().items()}
    assert_same(imported({"epoch": 3, "model_state_dict": state}, activation="elu"), model)


@pytest.mark.parametrize(
    "renames",
    [
        {"lin.weight": ["lin_src.weight", "lin_dst.weight"]},
        {
            "lin.weight": ["lin_l.weight", "lin_r.weight"],
            "att_src": ["att_l"],
            "att_dst": ["att_r"],
        },
    ],
)
def test_older_pyg_names(imported, renames):
    conv = shaken(GATConv(5, 3, heads=2, concat=False))
    state = {new: w for key, w in conv.state_dict().items() for new in renames.get(key, [key])}
    assert_same(imported(state), conv)


def test_layer_10_follows_layer_9(imported):
    model = shaken(GAT(5, 4, 12, 3, heads=2))
    assert_same(imported(dict(sorted(model.state_dict().items())), activation="relu"), model)


def softmax(scores):
    return scores.masked_fill(~ALLOWED, -torch.inf).softmax(dim=-1)


@pytest.mark.parametrize("is_sparse_layer", [False, True])
def test_the_tutorial_and_pygat(imported, is_sparse_layer):
    def head(h, w, a):
        z, width = h @ w, w.shape[1]
        scores = leaky_relu(z @ a.view(-1, 1)[:width] + (z @ a.view(-1, 1)[width:]).T, 0.2)
        alpha = softmax(-scores if is_sparse_layer else scores)
        return alpha, alpha @ z

    state = {}
    for name, inputs, width in [*((f"attention_{k}", 5, 2) for k in range(11)), ("out_att", 22, 3)]:
        a = torch.randn(2 * width, 1)
        state |= {
            f"{name}.W": torch.randn(inputs, width) / 2,
            f"{name}.a": a.T if is_sparse_layer else a,
        }
    heads = [head(X, state[f"attention_{k}.W"], state[f"attention_{k}.a"]) for k in range(11)]
    last = head(elu(torch.cat([h for _, h in heads], 1)), state["out_att.W"], state["out_att.a"])
    run = imported(dict(sorted(state.items())))
    close(dense_of(run.attention().layers[0]), torch.stack([alpha for alpha, _ in heads]))
    close(dense_of(run.attention().layers[1])[0], last[0])
    close(run.evaluate().logits, last[1])


def by_head(matrix):
    return matrix.view(7, 2, 3).transpose(0, 1)


@pytest.mark.parametrize(
    ("names", "settings"),
    [
        (("fc", "attn_l", "attn_r", "res_fc"), {}),
        (("linear_proj", "scoring_fn_source", "scoring_fn_target", "skip_proj"), {}),
        (
            ("linear_proj", "scoring_fn_target", "scoring_fn_source", "skip_proj"),
            {"layer_type": "IMP2"},
        ),
    ],
    ids=["DGL", "pytorch-GAT IMP3", "pytorch-GAT IMP2"],
)
def test_dgl_and_pytorch_gat(imported, names, settings):
    w, skip = torch.randn(2, 6, 5)
    sender, receiver = torch.randn(2, 1, 2, 3)
    bias = torch.randn(2 if names[0] == "fc" else 1, 1, 3)  # DGL has one for each head
    z = by_head(X @ w.T)
    alpha = softmax(leaky_relu(z @ receiver[0, :, :, None] + (z @ sender[0, :, :, None]).mT, 0.2))
    keys = f"{names[0]}.weight", names[1], names[2], f"{names[3]}.weight", "bias"
    values = w, sender, receiver, skip, bias.flatten()
    state = {f"net.0.{key}": value for key, value in zip(keys, values, strict=True)}
    run = imported({"state_dict": state, **settings})
    close(dense_of(run.attention().layers[0]), alpha)
    close(run.evaluate().logits, (alpha @ z + by_head(X @ skip.T) + bias).mean(dim=0))


def test_dgl_gatv2(imported):
    state = {"attn": torch.randn(1, 2, 3)}
    for end in ("src", "dst"):
        state |= {f"fc_{end}.weight": torch.randn(6, 5), f"fc_{end}.bias": torch.randn(6)}
    sent, own = (
        by_head(X @ state[f"fc_{e}.weight"].T + state[f"fc_{e}.bias"]) for e in ("src", "dst")
    )
    pairs = leaky_relu(own[:, :, None] + sent[:, None], 0.2)
    alpha = softmax((pairs * state["attn"][0, :, None, None]).sum(dim=-1))
    run = imported(state)
    close(dense_of(run.attention().layers[0]), alpha)
    close(run.evaluate().logits, (alpha @ sent).mean(dim=0))


@pytest.mark.parametrize("kind", ["gat", "gatv2", "uniform"])
def test_an_exported_run_loads_into_pyg(kind):
    run = gatviz.train(GRAPH, attention=kind, heads=2, width=4, output_heads=2, epochs=5)
    model = GAT(5, 8, 2, 3, heads=2, act="elu", v2=kind == "gatv2").eval()
    model.load_state_dict(pyg_state_dict(run))
    assert_same(run, model)


def test_class_order_is_inferred_without_test_labels(imported):
    graph = gatviz.load_graph("noisy-communities")
    run = gatviz.train(graph)
    shuffled = replace(graph, labels=np.array([2, 0, 1])[graph.labels])
    spoiled = replace(shuffled, labels=np.where(graph.split == TEST, 0, shuffled.labels))
    back, blind = (imported(pyg_state_dict(run), each, None) for each in (shuffled, spoiled))
    assert back.test_accuracy == run.test_accuracy
    assert back.assumptions == blind.assumptions
    assert "classes [2, 0, 1] (inferred" in " ".join(back.assumptions)


def test_an_exported_run_is_imported_with_its_own_activation(imported):
    run = gatviz.train(GRAPH, epochs=5)
    back = imported(pyg_state_dict(run), normalize=run.spec.normalize)
    close(back.evaluate().logits, run.evaluate().logits)
    assert "Hidden layers end in elu (as the file records)." in back.assumptions


def test_an_imported_run_is_exported_with_all_that_it_was_told(imported):
    model = shaken(GAT(5, 8, 2, 3, norm="layer_norm", negative_slope=0.1, add_self_loops=False))
    run = imported(model.state_dict(), activation="relu", slope=0.1, self_loops=False)
    assert_same(imported(pyg_state_dict(run)), model)


def test_a_lone_norm_goes_with_the_layer_of_its_number_or_where_it_is_put(imported):
    model = GAT(5, 8, 3, 3, heads=2, norm="batch_norm")
    model.norms[0] = torch.nn.Identity()
    state = shaken(model).state_dict()
    imported = partial(imported, activation="relu")
    assert_same(imported(state), model)
    unnumbered = {key.replace("norms.1", "norm"): value for key, value in state.items()}
    assert "Only the layers [0] are followed by a norm." in imported(unnumbered).assumptions
    assert_same(imported(unnumbered, norm_after=[1]), model)
    with pytest.raises(GatvizError, match="norm_after"):
        imported(state, norm_after=[2])


def test_a_score_on_a_made_up_split_says_so(imported, write):
    graph = gatviz.load_graph(write("edges.csv", "a,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\n"))
    run = imported(GATConv(6, 2).state_dict(), graph)
    assert "may include the model's training nodes" in " ".join(run.assumptions)
    assert run.describe_score().endswith("perhaps on nodes that it was trained on")


def test_refusals_say_what_to_do(imported, tmp_path):
    state = GATConv(5, 3).state_dict()
    for content, message in [
        (GATConv(5, 3), r"^Save only.*model\.state_dict\(\).*pickled object"),
        (GATConv(9, 3).state_dict(), "expects 9 features for each node, but awkward has 5"),
        (GATConv(5, 4).state_dict(), "gives 4 outputs, but awkward has 3 classes"),
        (GATConv(5, 3, edge_dim=2).state_dict(), r"gatviz\.capture.*2 edge features"),
        (state | {"temperature": torch.ones(1)}, "'temperature'"),
        (state | {"loss.weight": torch.ones(3)}, "'loss.weight'"),
        (torch.nn.Linear(5, 3).state_dict(), "no attention layer"),
        ([1, 2], "no dictionary of weights"),
    ]:
        with pytest.raises(GatvizError, match=message):
            imported(content)

    class Trap:
        def __reduce__(self):
            return exec, (f"open({str(tmp_path / 'sprung')!r}, 'w')",)

    with pytest.raises(GatvizError, match="could run code"):
        imported(state | {"trap": Trap()})
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("file", "graph", "normalize", "accuracy"),
    [
        ("pytorch-gat_cora.pth", "cora", "row", 0.822),
        ("pygat_cora.pkl", "cora", "row", 0.816),
        ("dgl_citeseer.pt", "citeseer", "row", 0.718),
        ("pyg_cora_layernorm.pt", "cora", "none", 0.762),
    ],
)
def test_other_peoples_checkpoints(datasets, file, graph, normalize, accuracy, tmp_path):
    load = partial(gatviz.import_checkpoint, shared("checkpoints", file), gatviz.load_graph(graph))
    run, asked = answering(load, {"activation": "elu", "wiring": "plain"})
    # That one fits its labels as well with tanh, which would move an α by 0.33, or with act_first.
    assert asked == (["activation", "wiring"] if file == "pyg_cora_layernorm.pt" else [])
    assert (run.spec.normalize, run.test_accuracy) == (normalize, accuracy)
    run.save(tmp_path / "run.gatviz")
    assert gatviz.load_run(tmp_path / "run.gatviz").test_accuracy == accuracy


def test_a_graph_regressor_is_refused_with_its_keys():
    with pytest.raises(GatvizError, match=r"gatviz\.capture.*not part of a plain stack.*\.weight"):
        gatviz.import_checkpoint(shared("checkpoints", "pyg_gatv2_esol.pt"), GRAPH)


def test_old_pyg_and_the_dgl_tutorial_beside_a_scripts_own_objects(imported):
    conv = shaken(GATConv(5, 3, heads=2, concat=False, bias=False))
    joined = {"weight": conv.lin.weight.T, "att": torch.cat([conv.att_dst, conv.att_src], -1)}
    extras = {"best": np.float64(0.8), "args": argparse.Namespace(lr=0.1), "curve": np.ones(3)}
    extras |= {"when": datetime.datetime(2020, 1, 2), "options": types.SimpleNamespace(seed=1)}
    assert_same(imported({"state_dict": joined, **extras}), conv)
    conv.negative_slope = 0.01
    state = {}
    for head, matrix in enumerate(conv.lin.weight.chunk(2)):
        state[f"layer1.heads.{head}.fc.weight"] = matrix
        state[f"layer1.heads.{head}.attn_fc.weight"] = torch.hstack(
            [conv.att_src[:, head], conv.att_dst[:, head]]
        )
    assert_same(imported(state), conv)


def test_pygs_layer_norm_needs_no_assumption_and_what_leaves_no_trace_is_listed(imported):
    model = shaken(GAT(5, 8, 3, 3, heads=2, norm="layer_norm"))
    run = imported(model.state_dict(), activation="relu")
    assert_same(run, model)
    assert "act_first" in " ".join(run.assumptions)


def test_a_newer_pickle_protocol_is_named(awkward, tmp_path):
    torch.save({"w": torch.ones(2, 2)}, tmp_path / "w.pt", pickle_protocol=4)
    with pytest.raises(gatviz.GatvizError, match="without pickle_protocol"):
        gatviz.import_checkpoint(tmp_path / "w.pt", awkward)
