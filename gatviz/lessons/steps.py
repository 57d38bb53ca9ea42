"""A worked calculation laid out as steps: each has a table, and what to write on the drawing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.messages import Message, tr
from gatviz.model.probing.worked import Worked

MAX_SENDERS, MAX_ENTRIES, MAX_HEADS = 8, 4, 8
MERGED = {"concat": Message("Concatenated"), "mean": Message("Averaged")}
STEPS = {
    "gat": ["input", "project", "halves", "leaky", "exp", "normalise", "sum"],
    "gatv2": ["input", "project both", "add", "leaky vector", "score", "exp", "normalise", "sum"],
    "uniform": ["input", "project", "equal", "sum"],
}

Column = tuple[str, list[str]]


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


def number(value: float) -> str:
    """Three decimals, or three significant digits if that is more."""
    text = f"{value:.3f}".rstrip("0").rstrip(".") if 0.1 <= abs(value) < 1e5 else f"{value:.3g}"
    return ("0" if text == "-0" else text).replace("-", "−")


def vector(values: Array, entries: int = MAX_ENTRIES, counts_rest: bool = True) -> str:
    rest = f", … +{len(values) - entries:,}" if counts_rest else ", …"
    return f"({', '.join(map(number, values[:entries]))}{rest * (len(values) > entries)})"


def input_row(h: Any, row: int) -> Array:
    return np.asarray(h[[row]].toarray()[0] if sparse.issparse(h) else h[row])


def _input_vector(h: Array, row: int) -> str:
    values = input_row(h, row)
    filled = np.flatnonzero(values)
    if len(values) <= 8 or len(filled) > len(values) / 2:
        return vector(values, 8 if len(values) <= 8 else MAX_ENTRIES)
    listed = [f"#{at}: {number(values[at])}" for at in filled[:3]]
    return f"({', '.join([*listed, '…'])}) {len(filled)} / {len(values):,} ≠ 0"


def step_keys(worked: Worked) -> list[str]:
    """Each head has its own activation only when heads are concatenated and no norm mixes them."""
    spec = worked.spec
    finish = "activate" if spec.activation != "none" else "no activation"
    is_per_head = spec.merge == "concat" and spec.norm in ("none", "batch")
    return STEPS[spec.attention] + ([finish, "concat"] if is_per_head else [spec.merge, finish])


def shown_rows(worked: Worked) -> Array:
    """The strongest senders and the self-loop, in node order."""
    priority = worked.alpha + (worked.senders == worked.node)
    return np.sort(np.argsort(-priority, kind="stable")[:MAX_SENDERS])


def build_step(worked: Worked, key: str, graph: Graph) -> Step:
    if key in STEPS[worked.spec.attention]:
        return _sender_step(worked, key, graph)
    return _vector_step(worked, key)


def _sender_step(w: Worked, key: str, graph: Graph) -> Step:
    shown = shown_rows(w)
    rest = np.setdiff1d(np.arange(len(w.senders)), shown)
    is_v2, messages = w.spec.attention == "gatv2", w.alpha[:, None] * w.z

    def column(title: str, values: Array, is_summed: bool = False) -> Column:
        """Cells for the shown senders, then for the others together, then for the total."""
        write = number if values.ndim == 1 else lambda each: vector(each, 2 if is_v2 else 3, False)
        sums = [
            write(values[rows].sum(axis=0)) if is_summed else "" for rows in (rest, slice(None))
        ]
        return title, [*map(write, values[shown]), *sums]

    h = ("hᵤ", [*(_input_vector(w.h, row) for row in shown), "", ""])
    receiver = column(
        "Wᵣhᵥ" if is_v2 else "aᵣ·zᵥ", np.broadcast_to(w.receiver_part, w.sender_part.shape)
    )
    z, sender, total = (
        column("zᵤ", w.z),
        column("aₛ·zᵤ", w.sender_part),
        column(tr("sum"), w.receiver_part + w.sender_part + w.edge_part),
    )
    activated, score, alpha = (
        column("LeakyReLU", w.activated),
        column("e", w.scores),
        column("α", w.alpha, True),
    )
    exps = column(f"exp(e − {number(w.shift)})" if w.shift else "exp e", w.exps, True)
    edge = [column("Wₑf" if is_v2 else "aₑ·Wₑf", w.edge_part)] * bool(w.spec.edge_inputs)
    # Each step's columns: those carried over, and those that it adds.
    tables: dict[str, tuple[list[Column], list[Column]]] = {
        "input": ([], [h]),
        "project": ([h], [z]),
        "project both": ([], [z, receiver, *edge]),
        "halves": ([z], [receiver, sender, *edge]),
        "add": ([z, receiver, *edge], [total]),
        "leaky": ([receiver, sender, *edge, total], [score]),
        "leaky vector": ([total], [activated]),
        "score": ([activated], [score]),
        "exp": ([score], [exps]),
        "normalise": ([score, exps], [alpha]),
        "equal": ([], [alpha]),
        "sum": ([alpha, z], [column("α zᵤ", messages, True)]),
    }
    old, new = tables[key]
    names = [
        graph.shown.nodes[u] + (f" ({tr('itself')})" if u == w.node else "")
        for u in w.senders[shown]
    ]
    labels = [*names, tr("{count} others", count=f"{len(rest):,}"), "Σ"]
    rows = [list(row) for row in zip(labels, *(cells for _, cells in old + new), strict=True)]
    rows = rows[:-2] + rows[-2:-1] * bool(len(rest)) + rows[-1:] * any(rows[-1][1:])
    header = [tr("Sender"), *(title for title, _ in old + new)]
    lit = list(range(1 + len(old), len(header)))
    return Step(
        key, header, rows, lit, *_on_drawing(w, key, shown), key in ("normalise", "equal", "sum")
    )


def _products(left: Array, right: Array, result: Any, more: Any = 0) -> str:
    """The terms that are not 0. Past a few, the others are given as their sum."""

    def factor(value: float) -> str:
        return f"({number(value)})" if value < 0 else number(value)

    used = np.arange(len(left)) if len(left) <= MAX_ENTRIES else np.flatnonzero(left * right)
    terms = [f"{factor(left[at])} × {factor(right[at])}" for at in used[:MAX_ENTRIES]]
    if len(rest := used[MAX_ENTRIES:]):
        terms.append(f"[… = {number(float(left[rest] @ right[rest]))}]")
    return f"{' + '.join(terms + [factor(more)] * bool(more)) or 0} = {number(result)}"


def written_out(w: Worked, key: str) -> tuple[int, str] | None:
    """One of the step's numbers with its arithmetic, and the sender that it belongs to."""
    if not len(w.senders):
        return None
    row = shown_rows(w)[0]
    if key.startswith("project"):
        bias = w.weights["W_bias"][0] if "W_bias" in w.weights else 0
        text = f"z₀ = {_products(w.weights['W'][0], input_row(w.h, row), w.z[row, 0], bias)}"
    elif key == "halves":
        text = f"aₛ·zᵤ = {_products(w.weights['a_sender'], w.z[row], float(w.sender_part[row]))}"
    elif key == "score":
        text = f"e = {_products(w.weights['a'], w.activated[row], w.scores[row])}"
    elif key == "normalise":
        text = f"α = {number(w.exps[row])} / {number(w.exps.sum())} = {number(w.alpha[row])}"
    elif key == "sum":
        return w.node, f"Σ α z₀ = {_products(w.alpha, w.z[:, 0], w.sums[w.head, 0])}"
    else:
        return None
    return int(w.senders[row]), text


def _on_drawing(w: Worked, key: str, shown: Array) -> tuple[dict[int, str], list[str] | None]:
    def brief(values: Array) -> list[str]:
        return [number(v) if v.ndim == 0 else _glimpse(v) for v in values[shown]]

    senders = w.senders[shown].tolist()
    if key == "input":
        return {
            u: _glimpse(w.h[row]) if w.h.shape[1] <= 2 and not sparse.issparse(w.h) else "h"
            for u, row in zip(senders, shown, strict=True)
        }, None
    if key.startswith("project"):
        return dict(zip(senders, brief(w.z), strict=True)), None
    if key == "halves":
        return {w.node: number(float(w.receiver_part))}, brief(w.sender_part)
    on_edges = {
        "add": w.receiver_part + w.sender_part + w.edge_part,
        "leaky vector": w.activated,
        "leaky": w.scores,
        "score": w.scores,
        "exp": w.exps,
    }
    return {w.node: _glimpse(w.sums[w.head])} if key == "sum" else {}, brief(
        on_edges.get(key, w.alpha)
    )


def _glimpse(values: Sequence[float] | Array) -> str:
    shown = ", ".join(number(round(float(value), 2)) for value in values[:2])
    return f"({shown}{', …' * (len(values) > 2)})"


def _vector_step(w: Worked, key: str) -> Step:
    keys, spec = step_keys(w), w.spec
    is_last = key == keys[-1]
    is_per_head = keys[-1] == "concat"
    if key in ("concat", "mean"):
        parts = w.output.reshape(spec.heads, -1) if is_last else w.sums
        heads = sorted({w.head, *range(min(spec.heads, MAX_HEADS - 1))})
        rows = [(tr("Head {number}", number=head), parts[head]) for head in heads]
        rows.append((str(MERGED[key]), w.output if is_last else w.merged))
    else:
        own = slice(w.head * spec.width, (w.head + 1) * spec.width) if is_per_head else slice(None)
        rows = [("Σ α zᵤ" if is_per_head else str(MERGED[spec.merge]), w.merged[own])]
        if spec.bias or spec.residual:
            rows.append(
                (
                    " + ".join(["", *[tr("bias")] * spec.bias, *[tr("residual")] * spec.residual]),
                    w.offset[own],
                )
            )
        if spec.norm != "none":
            rows.append((tr("after the norm"), w.normed[own]))
        rows.append(("h′" if spec.activation == "none" else spec.activation.upper(), w.output[own]))
    result = rows[-1][1]
    if is_last:
        rows.append((tr("The model's own output"), w.model_output))
    cells = [[label, vector(values, 6)] for label, values in rows]
    return Step(key, ["", tr("Value")], cells, [1], {w.node: _glimpse(result)}, shows_alpha=True)
