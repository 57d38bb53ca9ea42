"""Several captures of one graph: through a training's epochs, or across its seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gatviz.analysis import measures
from gatviz.core.attention import Attention, HasAttention, attention_of, stored_timeline
from gatviz.core.errors import GatvizError, require_range


def _check_alike(named: Mapping[str, Attention]) -> None:
    (first_name, first), *others = named.items()
    for name, other in others:
        shapes = [[layer.heads for layer in each.softmaxes] for each in (first, other)]
        if shapes[0] != shapes[1]:
            raise GatvizError(
                f"{name} has layers of {shapes[1]} heads, but {first_name} has {shapes[0]}."
            )
        if first.graph.ids != other.graph.ids or not all(
            map(measures.have_same_edges, first.softmaxes, other.softmaxes)
        ):
            raise GatvizError(
                f"{name} has other nodes or edges than {first_name}. Capture each on the same"
                " graph."
            )


def timeline(epochs: Mapping[int, Attention | HasAttention]) -> Attention:
    """Put several `epochs`, a dictionary from number to attention, on the viewer's epoch slider.

    Returns the last one's `Attention`, which holds the others.

    >>> gatviz.timeline({0: run.attention(0), 100: attention}).timeline.epochs
    (0, 100)
    """
    if not isinstance(epochs, Mapping) or len(epochs) < 2:
        raise GatvizError("timeline needs a dictionary of two or more: {epoch: attention}.")
    for epoch in epochs:
        require_range("An epoch", epoch, 0, 10**9)
    frames = {
        int(epoch): replace(attention_of(epochs[epoch]), timeline=None) for epoch in sorted(epochs)
    }
    _check_alike({f"Epoch {epoch}": frame for epoch, frame in frames.items()})
    return stored_timeline(frames)


def stability(attentions: Sequence[Attention | HasAttention]) -> pd.DataFrame:
    """Tell whether heads recur across `attentions`, a list with one for each seed.

    For each head of the first, `to_match` is its mean distance to its best match in the others, and
    `to_uniform` that to a plain average. It recurs when the first is well below the second.

    >>> other = gatviz.train(graph, epochs=20, seed=1)
    >>> list(gatviz.stability([run, other]))
    ['layer', 'head', 'to_match', 'to_uniform']
    """
    if not isinstance(attentions, Sequence) or len(attentions) < 2:
        raise GatvizError("stability needs a list of two or more, one for each seed.")
    first, *others = every = [attention_of(each) for each in attentions]
    _check_alike({f"Item {at}": each for at, each in enumerate(every)})
    tables = []
    for index, layer in enumerate(first.softmaxes):
        matched = [
            [apart for *_, apart in measures.match_heads(layer, each.layer(index))]
            for each in others
        ]
        plain = [
            measures.average(layer, measures.distance_by_node(layer, head, layer.uniform))
            for head in layer.alpha.T
        ]
        place = {"layer": "readout" if layer.is_readout else index, "head": range(layer.heads)}
        tables.append(
            pd.DataFrame(
                place | {"to_match": np.mean(matched, axis=0), "to_uniform": np.array(plain, float)}
            )
        )
    return pd.concat(tables, ignore_index=True)
