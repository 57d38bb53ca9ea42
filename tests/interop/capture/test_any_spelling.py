"""One attention, written in random ways. Each is read rightly or refused, and most are read."""

import random
import warnings
from dataclasses import dataclass

import numpy as np
import torch

import gatviz
from tests.support import dense_of

CASES = 150


@dataclass
class Case:
    rng: random.Random
    nodes: int
    heads: int
    width: int

    def projected(self, x, weights):
        """Each receiver's and sender's half of the score as [node, head], and the messages."""
        z = (x @ weights["W"]).view(self.nodes, self.heads, self.width)
        return (z * weights["receiver"]).sum(-1), (z * weights["sender"]).sum(-1), z


def shuffled(rng, letters):
    return "".join(rng.sample(letters, len(letters)))


def arranged(tensor, now, wanted):
    return tensor.permute([now.index(letter) for letter in wanted])


def dense(case, halves, z, adjacency):
    """h is the head, r the receiver, s the sender and c the channel."""
    rng = case.rng
    order = shuffled(rng, "hrs")
    scores = arranged((halves[0][:, None] + halves[1][None]).tanh(), "rsh", order)
    allowed = arranged(adjacency[None], "hrs", order)
    axis = order.index("s")
    masking = rng.choice(["fill", "where", "add", "weak", "multiply"])
    if masking == "multiply":
        alpha = scores.exp() * allowed
        alpha = alpha / alpha.sum(axis, keepdim=True)
    else:
        masked = {
            "fill": lambda: scores.masked_fill(allowed == 0, -torch.inf),
            "where": lambda: torch.where(allowed > 0, scores, -9e15),
            "add": lambda: scores + allowed.log(),
            "weak": lambda: scores - 40 * (1 - allowed),
        }
        alpha = masked[masking]().softmax(axis)
    way = rng.choice(["matmul", "from the right", "einsum", "multiply", "loop", "merged"])
    if way == "einsum":
        values, result = shuffled(rng, "shc"), shuffled(rng, "rhc")
        return torch.einsum(f"{order},{values}->{result}", alpha, arranged(z, "shc", values))
    if way == "merged":
        return torch.einsum(f"{order},shc->rc", alpha, z)
    if way == "multiply":
        terms = shuffled(rng, "hrsc")
        weights = arranged(alpha[..., None], order + "c", terms)
        return (weights * arranged(z[None], "rshc", terms)).sum(terms.index("s"))
    alpha = arranged(alpha, order, "hrs")
    if way == "loop":
        return torch.cat([alpha[head] @ z[:, head] for head in range(case.heads)], dim=1)
    if way == "matmul":
        return alpha @ z.transpose(0, 1)
    return z.permute(1, 2, 0) @ alpha.mT


def sparse(case, halves, z, edges):
    rng = case.rng
    senders, receivers = edges
    exps = (halves[0][receivers] + halves[1].index_select(0, senders)).tanh().exp()
    totals = torch.zeros(case.nodes, case.heads).index_add(0, receivers, exps)
    is_late = rng.random() < 0.4
    alpha = exps if is_late else exps / totals[receivers]
    way = rng.choice(["index_add", "scatter", "index_put", "heads first", "flat", "matrix"])
    terms = alpha[..., None] * z[senders]
    sums = torch.zeros_like(z)
    if way == "index_add":
        sums.index_add_(0, receivers, terms)
    elif way == "scatter":
        sums = sums.scatter_add(0, receivers.view(-1, 1, 1).expand_as(terms), terms)
    elif way == "index_put":
        sums.index_put_((receivers,), terms, accumulate=True)
    elif way == "heads first":
        sums = sums.transpose(0, 1).index_add(1, receivers, terms.transpose(0, 1)).transpose(0, 1)
    elif way == "flat":
        flat = alpha.repeat_interleave(case.width, dim=1) * z.flatten(1)[senders]
        sums = sums.flatten(1).index_add(0, receivers, flat).view_as(z)
    else:
        size = case.nodes, case.nodes
        matrices = [torch.sparse_coo_tensor(edges.flip(0), each, size) for each in alpha.T]
        sums = torch.stack([torch.sparse.mm(m, z[:, k]) for k, m in enumerate(matrices)], dim=1)
    return sums / totals[..., None] if is_late else sums


def gathered(case, halves, z, table):
    """The table has a row of senders for each receiver, filled up with −1."""
    scores = (halves[0][:, None] + halves[1][table]).tanh()
    alpha = scores.masked_fill((table < 0)[..., None], -1e9).softmax(1)
    if case.rng.random() < 0.5:
        return (alpha[..., None] * z[table]).sum(1)
    return torch.einsum(f"rkh,rkhc->{shuffled(case.rng, 'rhc')}", alpha, z[table])


def outcome(seed):
    rng = random.Random(seed)
    torch.manual_seed(seed)
    sizes = [rng.randint(4, 7), rng.randint(1, 3), rng.randint(1, 4)]
    if rng.random() < 0.3:
        sizes = [sizes[0]] * 3
    case = Case(rng, *sizes)
    nodes, heads, width = sizes
    x = torch.randn(nodes, rng.choice([3, nodes]))
    shapes = {
        "W": (x.shape[1], heads * width),
        "receiver": (heads, width),
        "sender": (heads, width),
    }
    weights = {name: torch.nn.Parameter(torch.randn(shape) / 2) for name, shape in shapes.items()}
    adjacency = ((torch.rand(nodes, nodes) < 0.4) | torch.eye(nodes).bool()).float()
    adjacency[0, 1], adjacency[1, 0] = 1, 0
    adjacency[-1, :-1] = adjacency[:-1, -1] = 0  # an isolated node
    edges = adjacency.nonzero().T.flip(0)
    rows = [row.nonzero().flatten().tolist() for row in adjacency]
    structures = {
        dense: adjacency,
        sparse: edges[:, torch.randperm(edges.shape[1])],
        gathered: torch.tensor([row + [-1] * (nodes - len(row)) for row in rows]),
    }
    way = rng.choice([dense, dense, sparse, sparse, gathered])

    def model(x, structure):
        *halves, z = case.projected(x, weights)
        return way(case, halves, z, structure)

    try:
        attention = gatviz.capture(model, x, structures[way])
    except gatviz.GatvizError as refusal:
        return f"refused: {refusal}"
    receiver, sender, _ = (each.detach().numpy() for each in case.projected(x, weights))
    exps = np.exp(np.tanh(receiver.T[:, :, None] + sender.T[:, None])) * adjacency.numpy()
    expected = exps / exps.sum(axis=2, keepdims=True)
    layer = attention.layers[0]
    is_right = (
        len(attention.softmaxes) == 1
        and (layer.heads, len(layer.senders)) == (heads, edges.shape[1])
        and np.allclose(dense_of(layer), expected, atol=1e-5)
    )
    return "right" if is_right else f"wrong: {way.__name__}"


def test_every_spelling_is_read_rightly_or_refused():
    with warnings.catch_warnings(action="ignore"):
        outcomes = {seed: outcome(seed) for seed in range(CASES)}
    assert {seed: each for seed, each in outcomes.items() if each.startswith("wrong")} == {}
    assert list(outcomes.values()).count("right") >= 0.9 * CASES, outcomes
