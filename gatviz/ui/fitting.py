"""Fitting the view to its model, with a notice for each part of a link that does not fit."""

from gatviz.analysis.habits import keenest_listener
from gatviz.analysis.measures import most_telling_node
from gatviz.analysis.verdicts import head_spoken_of
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.drawing.drawing_data import frame_epochs
from gatviz.messages import tr
from gatviz.ui import state

_head_spoken_of = cached_per_object()(head_spoken_of)


def choose_head(entire: Attention) -> None:
    """A set opens on the head that its headline speaks of, and any other graph on the first."""
    view = state.view()
    if entire.graph.is_set and view["layer"] is None and view["head"] is None:
        view["layer"], view["head"] = _head_spoken_of(entire)
    view["layer"] = view["layer"] or 0
    view["head"] = view["head"] or 0


def fit_view_to(attention: Attention) -> None:
    view = state.view()
    layers = len(attention.softmaxes)
    heads = max(layer.heads for layer in attention.softmaxes)
    if state.take_new_link():
        _say_what_the_model_lacks(layers, heads)
    view["layer"] = min(view["layer"], layers - 1)
    if view["head"] != "mean" and view["head"] >= heads:
        view["head"] = 0
    if view["scope"] is None:
        view["scope"] = "graph" if attention.graph.is_set else "node"
    view["epoch"] = _fitted_epoch(attention, view["epoch"])
    view["node"] = _fitted_node(attention, view["node"], view["layer"])


def _say_what_the_model_lacks(layers: int, heads: int) -> None:
    view = state.view()
    if view["layer"] >= layers:
        state.notice(
            tr("This model has no layer {layer}, so this is its last.", layer=view["layer"])
        )
    asked = [view["head"], *(view["heads"] or ()), *(view["pair"] or ())]
    highest = max((head for head in asked if isinstance(head, int)), default=0)
    if highest >= heads:
        state.notice(
            tr(
                "This model has no head {heads}, so that part of the link is left out.",
                heads=highest,
            )
        )


def _fitted_epoch(attention: Attention, epoch: int | None) -> int | None:
    """None stands for the epoch whose weights were kept."""
    if epoch is None:
        return None
    if epoch not in frame_epochs(attention):
        state.notice(_no_such_epoch(attention, epoch))
        return None
    if attention.timeline and epoch == attention.timeline.kept:
        return None
    return epoch


def _no_such_epoch(attention: Attention, epoch: int) -> str:
    if attention.time_unit == "step":
        return tr("This model has no step {step}, so this is the mean of all.", step=epoch)
    return tr("This model has no snapshot of epoch {epoch}, so this is the kept one.", epoch=epoch)


def _fitted_node(attention: Attention, node: str | None, layer: int) -> str:
    """A link may give a node's name in place of its id."""
    graph = attention.graph
    view_head = single_head(attention)
    if node is None:
        return _opening_node(attention, layer, view_head)
    if node in graph.index_of:
        return node
    if graph.names.count(node) == 1:
        return graph.ids[graph.find(node)]
    state.notice(tr("The link's node is not here, or its name fits several, so this is another."))
    return _opening_node(attention, layer, view_head)


@cached_per_object(4)
def _opening_node(attention: Attention, layer: int, head: int) -> str:
    """In a sentence, the word that shows this head's habit best."""
    source = attention.edge_layer(layer)
    if attention.graph.is_text and head < source.heads:
        return attention.graph.ids[keenest_listener(attention.graph, source, head)]
    return attention.graph.ids[most_telling_node(source)]


def shown_head(attention: Attention) -> int | str:
    """The view's head, which outlasts a visit to a layer that lacks it."""
    view = state.view()
    heads = attention.layer(view["layer"]).heads
    if view["head"] == "mean" or view["head"] in range(heads):
        return view["head"]
    return 0


def single_head(attention: Attention) -> int:
    """For what cannot be done with the mean of the heads."""
    head = shown_head(attention)
    return head if isinstance(head, int) else 0
