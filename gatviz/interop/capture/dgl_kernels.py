"""DGL's three kernels in plain torch, since its own cannot be seen into.

While a model is watched these take their place. Each result is compared with the real kernel's.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes

from gatviz.core.errors import GatvizError

_COMBINE: dict[str, Callable[[Any, Any], Tensor]] = {
    "add": torch.add,
    "sub": torch.sub,
    "mul": torch.mul,
    "div": torch.div,
    "dot": lambda left, right: (left * right).sum(-1, keepdim=True),
    "copy_lhs": lambda left, _: left,
    "copy_rhs": lambda _, right: right,
}
_REDUCTIONS = {"sum": "sum", "max": "amax", "min": "amin"}


def _ends(graph: Any) -> dict[str, Tensor]:
    """The senders, which DGL calls u, and the receivers v, in the order of the edges' ids."""
    senders, receivers, _ = graph.edges(0, "eid")
    return {"u": senders.long(), "v": receivers.long()}


def _reduced(graph: Any, terms: Tensor, end: str, how: str) -> Tensor:
    sender_type, receiver_type = graph.metagraph.find_edge(0)
    size = graph.num_nodes(sender_type if end == "u" else receiver_type)
    index = _ends(graph)[end].view(-1, *[1] * (terms.ndim - 1)).expand_as(terms)
    empty = terms.new_zeros(size, *terms.shape[1:])
    return empty.scatter_reduce(0, index, terms, _REDUCTIONS[how], include_self=False)


def _on_edges(
    graph: Any, op: str, left: Any, right: Any, left_end: str = "u", right_end: str = "v"
) -> Tensor:
    ends = _ends(graph)

    def by_edge(data: Tensor | None, end: str) -> Tensor | None:
        return data if data is None or end == "e" else data[ends[end]]

    return _COMBINE[op](by_edge(left, left_end), by_edge(right, right_end))


def _aggregate(graph: Any, op: str, how: str, of_senders: Any, of_edges: Any) -> Tensor:
    return _reduced(graph, _on_edges(graph, op, of_senders, of_edges, "u", "e"), "v", how)


def _softmax(graph: Any, scores: Tensor, eids: Any, norm_by: str) -> Tensor:
    if not isinstance(eids, str):
        raise GatvizError("DGL's edge_softmax over only some edges (`eids`) cannot be read.")
    end = "v" if norm_by == "dst" else "u"
    nodes = _ends(graph)[end]
    exps = (scores - _reduced(graph, scores, end, "max")[nodes]).exp()
    return exps / _reduced(graph, exps, end, "sum")[nodes]


_KERNELS: dict[tuple[str, str], Callable[..., Tensor]] = {
    ("dgl.ops.sddmm", "gsddmm_internal"): _on_edges,
    ("dgl.ops.spmm", "gspmm_internal"): _aggregate,
    ("dgl.ops.edge_softmax", "edge_softmax_internal"): _softmax,
}


def _stand_in(
    ours: Callable[..., Tensor], theirs: Callable[..., Tensor], is_compared: bool
) -> Callable[..., Tensor]:
    def kernel(*args: Any, **kwargs: Any) -> Tensor:
        if torch._C._len_torch_dispatch_stack() == 0:  # another thread's call
            return theirs(*args, **kwargs)
        result = ours(*args, **kwargs)
        if not is_compared:
            return result
        with _disable_current_modes():
            expected = theirs(*args, **kwargs)
            # DGL's maximum of no edges is infinite, which its caller then replaces by 0.
            agrees = torch.isclose(result, expected, rtol=1e-3, atol=1e-4) | expected.isinf()
            if not agrees.all():
                raise GatvizError("This version of DGL computes in a way that cannot be read.")
        return result

    return kernel


@contextmanager
def dgl_in_torch(is_compared: bool) -> Iterator[None]:
    """A run with edited weights is not compared, since it ought to differ."""
    with ExitStack() as undo:
        for (home, name), ours in _KERNELS.items():
            if module := sys.modules.get(home):
                theirs = getattr(module, name)
                undo.callback(setattr, module, name, theirs)
                setattr(module, name, _stand_in(ours, theirs, is_compared))
        yield
