"""A worked calculation laid out as steps: each has a table, and what to write on the drawing."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array, Features
from gatviz.core.graph import Graph
from gatviz.lessons.formulas import ACTIVATION_NAMES, activates_each_head
from gatviz.lessons.notation import (
    GLIMPSED_ENTRIES,
    glimpse,
    input_vector,
    number,
    sum_of_products,
    vector,
)
from gatviz.messages import Message, tr
from gatviz.model.probing.worked import Worked

MAX_SENDERS = 8
MAX_HEADS = 8
MAX_OUTPUT_ENTRIES = 6
MERGED = {"concat": Message("Concatenated"), "mean": Message("Averaged")}
STEPS = {
    "gat": ["input", "project", "halves", "leaky", "exp", "normalise", "sum"],
    "gatv2": ["input", "project both", "add", "leaky vector", "score", "exp", "normalise", "sum"],
    "uniform": ["input", "project", "equal", "sum"],
    "gcn": ["input", "project", "degrees", "sum"],
}
STEPS_WITH_ALPHA = ("normalise", "equal", "degrees", "sum")


@dataclass(frozen=True)
class Step:
    """`key` names the section of calculation.md that holds its formula and words."""

    key: str
    header: list[str]
    rows: list[list[str]]
    lit: list[int]  # the table's new columns
    on_nodes: dict[int, str] = field(default_factory=dict)
    on_edges: list[str] | None = None
    shows_alpha: bool = False


class Column(NamedTuple):
    title: str
    cells: list[str]  # for the shown senders
    of_others: str = ""  # for the other senders together
    total: str = ""


def input_row(h: Features, row: int) -> Array:
    return np.asarray(h[[row]].toarray()[0] if sparse.issparse(h) else h[row])


def step_keys(worked: Worked) -> list[str]:
    spec = worked.spec
    activation = "no activation" if spec.activation == "none" else "activate"
    if activates_each_head(spec):
        return [*STEPS[spec.attention], activation, "concat"]
    return [*STEPS[spec.attention], spec.merge, activation]


def shown_rows(worked: Worked) -> Array:
    """The strongest senders and the self-loop, in node order."""
    is_self_loop = worked.senders == worked.node
    priority = np.where(is_self_loop, np.inf, worked.alpha)
    return np.sort(np.argsort(-priority, kind="stable")[:MAX_SENDERS])


def build_step(worked: Worked, key: str, graph: Graph) -> Step:
    if key in STEPS[worked.spec.attention]:
        return _sender_step(worked, key, graph)
    return _vector_step(worked, key)


def _sender_step(worked: Worked, key: str, graph: Graph) -> Step:
    """A step whose table has a row for each sender."""
    shown = shown_rows(worked)
    carried, added = _columns(worked, key, shown)
    columns = carried + added
    rows = []
    for row, sender in enumerate(worked.senders[shown]):
        name = graph.shown.nodes[sender]
        if sender == worked.node:
            name += f" ({tr('itself')})"
        rows.append([name, *(column.cells[row] for column in columns)])
    others = len(worked.senders) - len(shown)
    if others:
        label = tr("{count} others", count=f"{others:,}")
        rows.append([label, *(column.of_others for column in columns)])
    if any(column.total for column in columns):
        rows.append(["Σ", *(column.total for column in columns)])
    header = [tr("Sender"), *(column.title for column in columns)]
    return Step(
        key,
        header,
        rows,
        lit=list(range(1 + len(carried), len(header))),
        on_nodes=_on_nodes(worked, key, shown),
        on_edges=_on_edges(worked, key, shown),
        shows_alpha=key in STEPS_WITH_ALPHA,
    )


def _columns(worked: Worked, key: str, shown: Array) -> tuple[list[Column], list[Column]]:
    """The columns that a step carries over from earlier ones, and those that it adds."""
    is_v2 = worked.spec.attention == "gatv2"
    entries = 2 if is_v2 else 3  # GATv2's tables have several vectors side by side

    def cell(value: Array) -> str:
        return vector(value, entries, counts_rest=False) if value.ndim else number(float(value))

    def column(title: str, values: Array) -> Column:
        return Column(title, [cell(value) for value in values[shown]])

    def summed(title: str, values: Array) -> Column:
        others = np.delete(values, shown, axis=0)
        cells = column(title, values).cells
        return Column(title, cells, cell(others.sum(axis=0)), cell(values.sum(axis=0)))

    h = Column("hᵤ", [input_vector(input_row(worked.h, row)) for row in shown])
    z = column("zᵤ", worked.z)
    receiver_in_each_row = np.broadcast_to(worked.receiver_part, worked.sender_part.shape)
    receiver = column(_receivers_term(worked), receiver_in_each_row)
    sender = column("aₛ·zᵤ", worked.sender_part)
    edge = []
    if worked.spec.edge_inputs:
        edge.append(column("Wₑf" if is_v2 else "aₑ·Wₑf", worked.edge_part))
    projections = [z, receiver, *edge]
    if "W_bias" in worked.weights:  # the receiver's terms are then written out under the table
        bias = np.broadcast_to(worked.weights["W_bias"], worked.z.shape)
        projections = [column("Wₛhᵤ", worked.z - bias), column("bₛ", bias), z, *edge]
    total = column(tr("sum"), _sum_of_parts(worked))
    activated = column("LeakyReLU", worked.activated)
    score = column("e", worked.scores)
    exps = summed(f"exp(e − {number(worked.shift)})" if worked.shift else "exp e", worked.exps)
    receiver_degree = column("dᵥ", np.full(len(worked.senders), len(worked.senders)))
    sender_degree = column("dᵤ", worked.degrees)
    alpha = summed("α", worked.alpha)
    messages = summed("α zᵤ", worked.alpha[:, None] * worked.z)
    tables: dict[str, tuple[list[Column], list[Column]]] = {
        "input": ([], [h]),
        "project": ([h], [z]),
        "project both": ([], projections),
        "halves": ([z], [receiver, sender, *edge]),
        "add": ([z, receiver, *edge], [total]),
        "leaky": ([receiver, sender, *edge, total], [score]),
        "leaky vector": ([total], [activated]),
        "score": ([activated], [score]),
        "exp": ([score], [exps]),
        "normalise": ([score, exps], [alpha]),
        "equal": ([], [alpha]),
        "degrees": ([receiver_degree, sender_degree], [alpha]),
        "sum": ([alpha, z], [messages]),
    }
    return tables[key]


def _receivers_term(worked: Worked) -> str:
    if worked.spec.attention != "gatv2":
        return "aᵣ·zᵥ"
    return "Wᵣhᵥ + bᵣ" if worked.spec.bias else "Wᵣhᵥ"


def _sum_of_parts(worked: Worked) -> Array:
    """What goes into the LeakyReLU."""
    return worked.receiver_part + worked.sender_part + worked.edge_part


def _on_nodes(worked: Worked, key: str, shown: Array) -> dict[int, str]:
    senders = worked.senders.tolist()
    if key == "input":
        fits = worked.h.shape[1] <= GLIMPSED_ENTRIES and not sparse.issparse(worked.h)
        return {senders[row]: glimpse(worked.h[row]) if fits else "h" for row in shown}
    if key in ("project", "project both"):
        return {senders[row]: glimpse(worked.z[row]) for row in shown}
    if key == "halves":
        return {worked.node: number(float(worked.receiver_part))}
    if key == "sum":
        return {worked.node: glimpse(worked.sums[worked.head])}
    return {}


def _on_edges(worked: Worked, key: str, shown: Array) -> list[str] | None:
    by_step = {
        "halves": worked.sender_part,
        "add": _sum_of_parts(worked),
        "leaky vector": worked.activated,
        "leaky": worked.scores,
        "score": worked.scores,
        "exp": worked.exps,
        "normalise": worked.alpha,
        "equal": worked.alpha,
        "degrees": worked.alpha,
        "sum": worked.alpha,
    }
    if key not in by_step:
        return None
    return [glimpse(value) if value.ndim else number(value) for value in by_step[key][shown]]


def _vector_step(worked: Worked, key: str) -> Step:
    """A step after the sum over senders, whose table has a named vector in each row."""
    is_last = key == step_keys(worked)[-1]
    vectors = _merging(worked, key, is_last) if key in MERGED else _activating(worked)
    _, result = vectors[-1]
    if is_last:
        vectors.append((tr("The model's own output"), worked.model_output))
    return Step(
        key,
        header=["", tr("Value")],
        rows=[[label, vector(values, MAX_OUTPUT_ENTRIES)] for label, values in vectors],
        lit=[1],
        on_nodes={worked.node: glimpse(result)},
        shows_alpha=True,
    )


def _merging(worked: Worked, merge: str, is_activated: bool) -> list[tuple[str, Array]]:
    """The first heads and the chosen one, then all of them merged."""
    heads = worked.spec.heads
    if is_activated:
        by_head = worked.output.reshape(heads, -1)
        merged = worked.output
    else:
        by_head = worked.sums
        merged = worked.merged
    shown = sorted({worked.head, *range(min(heads, MAX_HEADS - 1))})
    vectors = [(tr("Head {number}", number=head), by_head[head]) for head in shown]
    return [*vectors, (str(MERGED[merge]), merged)]


def _activating(worked: Worked) -> list[tuple[str, Array]]:
    """From the sum to the output: for the chosen head if it stands alone, else for the layer."""
    spec = worked.spec
    if activates_each_head(spec):
        part = slice(worked.head * spec.width, (worked.head + 1) * spec.width)
        vectors = [("x = Σ α zᵤ", worked.merged[part])]
    else:
        part = slice(None)
        vectors = [(f"x ({MERGED[spec.merge]!s})", worked.merged)]
    if spec.bias:
        vectors.append((f"+ b ({tr('bias')})", worked.bias[part]))
    if spec.residual:
        vectors.append((f"+ R hᵥ ({tr('residual')})", worked.residual[part]))
    if spec.norm != "none":
        vectors.append((tr("after the norm"), worked.normed[part]))
    activation = ACTIVATION_NAMES[spec.activation] or "h′"
    return [*vectors, (activation, worked.output[part])]


def receivers_sum(worked: Worked) -> str:
    """Of a GATv2 layer with a bias: the receiver's projection, and its bias as a term."""
    bias = worked.weights["W_receiver_bias"]
    product = worked.receiver_part - bias
    terms = f"{vector(product)} + {vector(bias)}"
    return f"{_receivers_term(worked)} = {terms} = {vector(worked.receiver_part)}"


def written_out(worked: Worked, key: str) -> tuple[int, str] | None:
    """The node that one of the step's numbers belongs to, and that number's arithmetic."""
    if not len(worked.senders):
        return None
    weights = worked.weights
    row = shown_rows(worked)[0]
    sender = int(worked.senders[row])
    if key in ("project", "project both"):
        bias = weights["W_bias"][0] if "W_bias" in weights else 0
        terms = sum_of_products(weights["W"][0], input_row(worked.h, row), plus=bias)
        return sender, f"z₀ = {terms} = {number(worked.z[row, 0])}"
    if key == "halves":
        terms = sum_of_products(weights["a_sender"], worked.z[row])
        return sender, f"aₛ·zᵤ = {terms} = {number(worked.sender_part[row])}"
    if key == "score":
        terms = sum_of_products(weights["a"], worked.activated[row])
        return sender, f"e = {terms} = {number(worked.scores[row])}"
    if key == "normalise":
        fraction = f"{number(worked.exps[row])} / {number(worked.exps.sum())}"
        return sender, f"α = {fraction} = {number(worked.alpha[row])}"
    if key == "degrees":
        product = f"{len(worked.senders)} × {worked.degrees[row]}"
        return sender, f"α = 1 / √({product}) = {number(worked.alpha[row])}"
    if key == "sum":
        terms = sum_of_products(worked.alpha, worked.z[:, 0])
        return worked.node, f"Σ α z₀ = {terms} = {number(worked.sums[worked.head, 0])}"
    return None
