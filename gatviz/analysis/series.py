"""Several captures of one graph: through a training's epochs or a series' steps, or by seed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gatviz.analysis import measures
from gatviz.core.attention import Attention, HasAttention, attention_of, stored_timeline
from gatviz.core.errors import GatvizError, require_range

MAX_EPOCH = 10**9


def _check_alike(named: Mapping[str, Attention]) -> None:
    (first_name, first), *others = named.items()
    first_heads = [layer.heads for layer in first.softmaxes]
    for name, other in others:
        heads = [layer.heads for layer in other.softmaxes]
        if heads != first_heads:
            raise GatvizError(
                f"{name} has layers of {heads} heads, but {first_name} has {first_heads}."
            )
        same_edges = all(map(measures.have_same_edges, first.softmaxes, other.softmaxes))
        if first.graph.ids != other.graph.ids or not same_edges:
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
        require_range("An epoch", epoch, 0, MAX_EPOCH)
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
    by_seed = [attention_of(each) for each in attentions]
    _check_alike({f"Item {at}": each for at, each in enumerate(by_seed)})
    first, *others = by_seed
    tables = []
    for index, layer in enumerate(first.softmaxes):
        to_match = []
        for other in others:
            matches = measures.match_heads(layer, other.layer(index))
            to_match.append([match.distance for match in matches])
        columns = {
            "layer": "readout" if layer.is_readout else index,
            "head": range(layer.heads),
            "to_match": np.mean(to_match, axis=0),
            "to_uniform": measures.distances_to_uniform(layer),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
