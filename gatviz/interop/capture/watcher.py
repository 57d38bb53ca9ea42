"""One forward pass, watched: every softmax, what it came from, and whether it weights anything."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import or_
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from gatviz.core.limits import LIMITS, check_limit
from gatviz.interop.capture import fused
from gatviz.interop.capture.inputs import Call, tensors_in

# Given a softmax's number in the pass and its result, what the model gets instead.
Edit = Callable[[int, Tensor], Tensor]

# A score this far below its row's best is a mask, and not an edge whose α has underflowed.
MASKED_BELOW = 5000
_RESHAPING = {
    "view", "reshape", "unsqueeze", "squeeze", "contiguous", "to", "float", "half", "type_as",
    "clone", "expand", "expand_as", "dropout", "masked_fill", "nan_to_num", "detach", "flatten",
}  # fmt: skip
_TURNING = {"transpose", "permute", "t", "__get__", "movedim", "mean"}
_PRODUCTS = {"matmul", "mm", "bmm", "spmm", "_sparse_mm", "einsum", "mul", "addmm", "baddbmm"}
_DIVISIONS = {"div", "truediv", "true_divide"}
_PATCHING = threading.RLock()


@dataclass(frozen=True)
class Gather:
    """Rows of node features picked out for each edge."""

    index: Tensor
    rows: int
    origins: int


@dataclass
class Softmax:
    """`origins` are sets of bits: one for each input, then one for each earlier softmax."""

    number: int
    module: str
    alpha: Tensor | None
    axis: int
    origins: int
    is_used: bool = True  # as weights; a classifier's is not
    problem: str = ""
    # Over a list of edges:
    receivers: Tensor | None = None
    senders: Tensor | None = None
    edge_origins: int = 0
    sides: tuple[Gather, Gather] | None = None  # of the senders and the receivers
    relation: tuple[str, str, str] | None = None
    # Over a matrix:
    allowed: Tensor | None = None
    has_batch_axis: bool = False


@dataclass
class _Scope:
    """A module that is running."""

    name: str
    first_argument: Any = None
    ends: tuple[Tensor, Tensor] | None = None  # the senders and receivers that it last passed along
    gathers: deque[Gather] = field(default_factory=lambda: deque(maxlen=12))


class Watcher(TorchFunctionMode):
    def __init__(
        self, call: Call, is_wanted: Callable[[str], bool], edit: Edit | None = None
    ) -> None:
        super().__init__()
        self.call, self.is_wanted, self.edit = call, is_wanted, edit
        self.softmaxes: list[Softmax] = []
        self.ran: dict[str, nn.Module] = {}
        self.passed_messages: set[str] = set()
        self._thread, self._is_busy = threading.get_ident(), False
        self._scopes = [_Scope(type(call.model).__name__)]
        self._origins, self._made_by = WeakIdKeyDictionary(), WeakIdKeyDictionary()
        for at, each in enumerate(call.inputs):
            self._origins[each.tensor] = self.origins(each.tensor) | 1 << at

    def run(self) -> Any:
        with _PATCHING, ExitStack() as undo:
            self._hook_modules(undo)
            self._patch_libraries(undo)
            # Compiled code skips hooks that were added after it was traced.
            with torch.compiler.set_stance("force_eager"), self:
                return self.call()

    def origins(self, value: Any) -> int:
        return reduce(or_, (self._origins.get(each, 0) for each in tensors_in(value)), 0)

    def bit_of(self, softmax: Softmax) -> int:
        return 1 << len(self.call.inputs) + softmax.number

    @contextmanager
    def _unwatched(self) -> Iterator[None]:
        was, self._is_busy = self._is_busy, True
        try:
            yield
        finally:
            self._is_busy = was

    def _hook_modules(self, undo: ExitStack) -> None:
        for path, module in self.call.model.named_modules():
            if isinstance(module, nn.Softmax | torch.jit.ScriptModule):
                continue
            name = path.replace("_orig_mod.", "").replace("_orig_mod", "") or type(module).__name__
            hooks = [
                module.register_forward_pre_hook(partial(self._enter, name), with_kwargs=True),
                module.register_forward_hook(partial(self._leave, name), always_call=True),
            ]
            for step in ("propagate", "edge_update") * hasattr(module, "propagate"):
                if register := getattr(module, f"register_{step}_forward_pre_hook", None):
                    hooks.append(register(partial(self._see_edges, name)))
            for hook in hooks:
                undo.callback(hook.remove)

    def _enter(self, name: str, module: nn.Module, args: Any, kwargs: dict[str, Any]) -> None:
        if threading.get_ident() == self._thread:
            self.ran[name] = module
            self._scopes.append(_Scope(name, args[0] if args else kwargs.get("x")))

    def _leave(self, name: str, *_: Any) -> None:
        if threading.get_ident() == self._thread:
            names = [scope.name for scope in self._scopes]
            del self._scopes[
                max(1, len(names) - 1 - names[::-1].index(name)) if name in names else len(names) :
            ]

    def _see_edges(self, name: str, module: Any, inputs: tuple[Any, ...]) -> None:
        """PyG's edges, which are not the input's: it drops self-loops and appends its own."""
        if threading.get_ident() != self._thread:
            return
        if self._scopes[-1].name != name:  # `forward` was called directly, which skips its hooks
            self._scopes.append(_Scope(name))
        edges = inputs[0]
        self.passed_messages.add(name)
        if isinstance(edges, Tensor) and edges.layout == torch.strided:
            first, second = edges.as_tensor() if hasattr(edges, "as_tensor") else edges
            ends = (first, second) if module.flow == "source_to_target" else (second, first)
        else:  # a sparse adjacency has its receivers in rows
            ends = tuple(sys.modules["torch_geometric.utils"].to_edge_index(edges)[0])[::-1]
        for end in ends:
            self._origins[end] = self.origins(edges)
        self._scopes[-1].ends = ends

    def _patch_libraries(self, undo: ExitStack) -> None:
        """Their softmaxes are plain functions, so every module that has imported one is patched."""
        readers: dict[tuple[str, str], Callable[..., Any]] = {
            ("torch_geometric.utils", "softmax"): self._pyg_softmax,
            ("torch_scatter", "scatter_softmax"): self._scatter_softmax,
            ("dgl.ops", "edge_softmax"): self._dgl_softmax,
        }
        originals = {
            getattr(sys.modules.get(home), name, None): read
            for (home, name), read in readers.items()
        }
        stand_ins = {
            id(function): self._stand_in(function, read)
            for function, read in originals.items()
            if function
        }
        for module in list(sys.modules.values()) if stand_ins else ():
            held = getattr(module, "__dict__", {})
            if not stand_ins.keys().isdisjoint(map(id, list(held.values()))):
                for name, value in list(held.items()):
                    if id(value) in stand_ins:
                        undo.callback(held.__setitem__, name, value)
                        held[name] = stand_ins[id(value)]

    def _stand_in(
        self, original: Callable[..., Any], read: Callable[..., Any]
    ) -> Callable[..., Any]:
        def softmax(*args: Any, **kwargs: Any) -> Any:
            if threading.get_ident() != self._thread or self._is_busy:
                return original(*args, **kwargs)
            with self._unwatched():
                return read(original(*args, **kwargs), *args, **kwargs)

        return softmax

    def _pyg_softmax(
        self,
        alpha: Tensor,
        src: Tensor,
        index: Any = None,
        ptr: Any = None,
        num_nodes: Any = None,
        dim: int = 0,
    ) -> Tensor:
        if index is None:
            index = torch.repeat_interleave(ptr.diff())
            self._origins[index] = self.origins(ptr)
        return self._over_edges(alpha, src, index, dim, num_nodes)

    def _scatter_softmax(
        self, alpha: Tensor, src: Tensor, index: Tensor, dim: int = -1, dim_size: Any = None
    ) -> Tensor:
        return self._over_edges(alpha, src, index, dim, dim_size)

    def _dgl_softmax(
        self, alpha: Any, graph: Any, logits: Any, eids: Any = "__ALL__", norm_by: str = "dst"
    ) -> Any:
        if not isinstance(alpha, Tensor) or not isinstance(eids, str):
            self._record(
                None, 0, logits, problem="normalises several relations, or some edges, at once"
            )
            return alpha
        order = 1 if norm_by == "dst" else -1
        ends, sizes = (
            graph.edges()[::order],
            (graph.num_src_nodes(), graph.num_dst_nodes())[::order],
        )
        sender_side, receiver_side = (
            Gather(end, rows, 0) for end, rows in zip(ends, sizes, strict=True)
        )
        relation = graph.canonical_etypes[0][::order]
        more = {
            "sides": (sender_side, receiver_side),
            "relation": None if relation[0] == "_N" else relation,
        }
        return self._record(alpha, 0, logits, senders=ends[0], receivers=ends[1], **more)

    def _over_edges(
        self, alpha: Tensor, scores: Tensor, index: Tensor, axis: int, size: Any
    ) -> Tensor:
        if index.ndim != 1:
            return self._record(alpha, axis, scores, problem="has a matrix of indices")
        senders = self._senders_of(index)
        more = {"senders": senders, "receivers": index, "edge_origins": self.origins(index)}
        sides = None if senders is None else self._sides(senders, index, size)
        return self._record(alpha, axis, scores, sides=sides, **more)

    def _senders_of(self, index: Tensor) -> Tensor | None:
        """The other end of the edges whose receivers are `index`; None if there is none."""
        base, how = index._base, self._made_by.get(index, ("",))
        pairs = [scope.ends for scope in self._scopes[::-1] if scope.ends]
        if base is not None and base.shape in ((2, len(index)), (len(index), 2)):
            pairs.append(tuple(base if base.shape[1] == len(index) else base.T))
        for ends in pairs:
            for other, own in (ends, ends[::-1]):
                if torch.equal(own, index):
                    return other
        if how[0] == "masked" and (whole := self._senders_of(how[1])) is not None:
            return whole[how[2]]
        others = [
            each.index
            for each in self._scopes[-1].gathers
            if each.index.shape == index.shape and not torch.equal(each.index, index)
        ]
        is_clear = others and all(torch.equal(each, others[0]) for each in others)
        return others[0] if is_clear else None

    def _sides(self, senders: Tensor, receivers: Tensor, size: Any) -> tuple[Gather, Gather]:
        """How many nodes each end has, and which inputs their features came from."""
        scope = next((each for each in self._scopes[::-1] if each.ends), self._scopes[-1])
        given = scope.first_argument
        if (
            scope.ends
            and isinstance(given, Tensor | tuple | list)
            and isinstance(first := tensors_in(given)[0], Tensor)
        ):
            sent, received = (given, None) if isinstance(given, Tensor) else given
            # Neighbour sampling passes the receivers as the first rows of the senders.
            is_one_set = received is None or (
                (self.origins(sent) & self.origins(received) or not self.origins(sent))
                and torch.equal(sent[: len(received)], received)
            )
            rows = [
                each.shape[-2 if each.ndim == 3 else 0]
                for each in (first, first if received is None else received)
            ]
            marks = (
                (0, 0) if is_one_set else (self.origins(sent) or -1, self.origins(received) or -1)
            )
            return Gather(senders, rows[0], marks[0]), Gather(receivers, rows[1], marks[1])
        found = [
            next((each for each in scope.gathers if torch.equal(each.index, end)), None)
            for end in (senders, receivers)
        ]
        least = 1 + int(torch.cat([senders, receivers]).max()) if len(senders) else 0
        sent, received = (
            each or found[0] or found[1] or Gather(senders, max(size or 0, least), 0)
            for each in found
        )
        is_apart = sent.rows != received.rows or (
            sent.origins and received.origins and not sent.origins & received.origins
        )
        marks = (sent.origins or -1, received.origins or -1) if is_apart else (0, 0)
        return Gather(senders, sent.rows, marks[0]), Gather(receivers, received.rows, marks[1])

    def _over_matrix(self, alpha: Tensor, scores: Tensor, axis: int, **more: Any) -> Tensor:
        name, width = self._scopes[-1].name, alpha.shape[axis] if alpha.ndim else 1
        if alpha.shape.count(width) > 1 and self.is_wanted(name):
            advice = f"Leave {name} out with `layers`, or use a smaller graph: its dense attention"
            check_limit("nodes in a dense matrix", width, advice)
        allowed = None
        if (
            alpha.ndim
            and not self.edit
            and width <= LIMITS["nodes in a dense matrix"]
            and self.is_wanted(name)
        ):
            allowed = (alpha > 0) | (scores - scores.amax(axis, keepdim=True) > -MASKED_BELOW)
        result = self._record(alpha, axis, scores, allowed=allowed, **{"is_used": False} | more)
        self._made_by[result] = "weights", self.softmaxes[-1], False
        return result

    def _record(self, alpha: Any, axis: int, scores: Any, **more: Any) -> Any:
        name = self._scopes[-1].name
        is_kept = alpha is not None and not self.edit and self.is_wanted(name)
        axis %= max(1, getattr(alpha, "ndim", 1))
        origins = self.origins(scores) | more.pop("origins", 0)
        softmax = Softmax(
            len(self.softmaxes),
            name,
            alpha.detach().clone() if is_kept else None,
            axis,
            origins,
            **more,
        )
        self.softmaxes.append(softmax)
        self._scopes[-1].gathers.clear()
        if alpha is not None:
            alpha = self.edit(softmax.number, alpha) if self.edit else alpha
            self._origins[alpha] = origins | softmax.edge_origins | self.bit_of(softmax)
        return alpha

    def __torch_function__(
        self, function: Any, _types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if self._is_busy:
            return function(*args, **kwargs)
        name = getattr(function, "__name__", "")
        name = name if name == "__get__" else name.strip("_")
        with self._unwatched():
            origins = self.origins((args, kwargs))
            if name in fused.ATTENTIONS:
                watch = partial(self._over_matrix, axis=-1, is_used=True, origins=origins)
                result = fused.ATTENTIONS[name](function, args, kwargs, watch, bool(self.edit))
                origins |= self.bit_of(self.softmaxes[-1])
            else:
                result = self._follow(name, function(*args, **kwargs), args, kwargs)
            if not (name.startswith("new_") or name.endswith("_like")):
                for each in tensors_in(args[0] if name == "setitem" else result):
                    self._origins[each] = self._origins.get(each, 0) | origins
        return result

    def _follow(self, name: str, result: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """Note what an operation says about attention, and return what the model gets."""
        operands = tensors_in((args, kwargs)) if isinstance(result, Tensor) else []
        if not operands:
            return result
        first, how = operands[0], self._made_by.get(operands[0], ("",))
        if name in ("softmax", "special_softmax", "sparse_softmax"):
            axis = kwargs.get("dim", args[1] if len(args) > 1 else None)
            if result.layout != torch.strided:
                return self._over_sparse(result, first, axis or 0)
            return self._over_matrix(
                result, first, int(result.ndim not in (0, 1, 3)) if axis is None else axis
            )
        if name in _PRODUCTS and len(operands) > 1:
            for at, operand in enumerate(operands):
                if (made := self._made_by.get(operand, ("",)))[0] == "weights":
                    # As a product's right side, a softmax along its rows is what gets weighted.
                    is_summed = (
                        made[2]
                        or not at
                        or name in ("mul", "einsum")
                        or made[1].axis != operand.ndim - 1
                    )
                    made[1].is_used |= is_summed
        elif name == "exp":
            self._made_by[result] = ("exp",)
        elif name in ("getitem", "index_select") and len(operands) == 2 and operands[1].ndim == 1:
            index = operands[1]
            if index.dtype == torch.bool:
                self._made_by[result] = "masked", first, index
            elif first.is_floating_point() and result.shape[0] == len(index):
                self._made_by[result] = "gathered", index, len(first)
                if not isinstance(first, nn.Parameter):
                    self._scopes[-1].gathers.append(Gather(index, len(first), self.origins(first)))
        elif name in _DIVISIONS and how[0] == "exp" and len(operands) == 2:
            return self._by_hand(result, first, self._made_by.get(operands[1], ("",)))
        elif (
            name in _RESHAPING
            or name in _TURNING
            or (name in ("add", "clamp", "clamp_min", "getitem") and len(operands) == 1)
        ):
            self._made_by[result] = (
                (*how[:2], how[2] or name in _TURNING) if how[0] == "weights" else how
            )
        return result

    def _by_hand(self, alpha: Tensor, exps: Tensor, divisor: tuple[Any, ...]) -> Tensor:
        """exp(e) / total[index] is a softmax if it sums to 1, which is left to be checked."""
        if divisor[0] != "gathered" or alpha.shape[:1] != divisor[1].shape:
            return alpha
        return self._over_edges(alpha, exps, divisor[1], 0, divisor[2])

    def _over_sparse(self, result: Tensor, scores: Tensor, axis: int) -> Tensor:
        result = result.coalesce()
        if result.sparse_dim() != 2:
            self._record(None, 0, scores, problem="is over a sparse tensor that is no matrix")
            return result
        order = -1 if axis % result.ndim else 1
        ends, sizes = tuple(result.indices())[::order], result.shape[:2][::order]
        sides = tuple(
            Gather(end, rows, -(sizes[0] != sizes[1]))
            for end, rows in zip(ends, sizes, strict=True)
        )
        alpha = self._record(
            result.values(), 0, scores, senders=ends[0], receivers=ends[1], sides=sides
        )
        result = torch.sparse_coo_tensor(
            result.indices(), alpha, result.shape, check_invariants=False
        ).coalesce()
        self._origins[result] = self.origins(alpha)
        return result
