"""What a prediction loses when the edges that a ranking puts first are really cut."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, attention_of
from gatviz.core.errors import GatvizError, require_range
from gatviz.core.graph_parts import TEST
from gatviz.model.layers.edges import Edges, softmax_by_receiver
from gatviz.model.layers.layer import Normaliser
from gatviz.model.layers.network import Edit, forward
from gatviz.model.layers.receptive_field import Block, Field
from gatviz.model.probing.resampling import interval, resamples
from gatviz.model.saved import Saved
from gatviz.model.training.effects import Effects, effects_in, outputs_from
from gatviz.model.training.passes import as_tensors
from gatviz.model.training.run import Run

RANKINGS = ("alpha", "effect", "random")
SHARES_CUT = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
MOST_EXAMPLES = 100_000
MOST_CUT_COEFFICIENTS = 1_000_000  # a larger capture is not run again for every cut


def faithfulness(run: Saved, examples: int = 100) -> pd.DataFrame:
    """Cut the top edges by α, by effect and at random, and measure what predictions lose.

    A row has a `ranking`, the `share_cut` of each example's edges, the mean that was `lost`, and
    its 95% interval from `low` to `high`. docs/measures.md has the method.

    Args:
        run: A trained or imported model; or attention captured with `explain`, whose one output
            is the only example.
        examples: How many test examples to draw; all, if there are fewer.

    >>> table = gatviz.faithfulness(run, examples=5)
    >>> lost = table.groupby("ranking").lost.mean()
    >>> bool(lost["effect"] > lost["random"])
    True
    """
    require_range("examples", examples, 1, MOST_EXAMPLES)
    attention = attention_of(run)
    if (model := run.run) is None:
        return curves_of(captured_losses(attention))
    return curves_of(np.array(list(losses_by_example(model, chosen_examples(model, examples)))))


def captured_losses(attention: Attention) -> Array:
    """What a capture's explained output lost, as [random order, ranking, share]."""
    losses = np.array(attention.measured.losses)
    if not losses.size or losses.size % (len(RANKINGS) * len(SHARES_CUT)):
        raise GatvizError(
            "No edges were cut. Capture the model with explain=, which picks one output that"
            " edges reach, on at most {most:,} coefficients.",
            most=MOST_CUT_COEFFICIENTS,
        )
    return losses.reshape(-1, len(RANKINGS), len(SHARES_CUT))


def chosen_examples(run: Run, count: int) -> Array:
    """Some of the `cuttable_examples`, in a seeded order."""
    candidates = cuttable_examples(run)
    if not len(candidates):
        raise GatvizError("Faithfulness needs a test example that has an edge.")
    return np.random.default_rng(0).permutation(candidates)[:count]


def cuttable_examples(run: Run) -> Array:
    """Test examples that have an edge. Cuts need no target, so on an unseen graph all count."""
    graph = run.graph
    has_edge = np.zeros(len(graph.split), bool)
    has_edge[graph.example_of[graph.receivers]] = True
    return np.flatnonzero(has_edge if run.trained_on else has_edge & (graph.split == TEST))


def losses_by_example(run: Run, examples: Array) -> Iterator[Array]:
    """For each example in turn, what it loses as [ranking, share]."""
    weights = as_tensors(run.weights)
    task = run.graph.task
    for example in examples.tolist():
        field = run.field(np.array([example]))
        found = effects_in(field, run.spec, weights, task)
        links = Links(field, run.graph.num_nodes)
        losses = np.empty((len(RANKINGS), len(SHARES_CUT)))
        for row, order in enumerate(links.rankings(found, np.random.default_rng(example))):
            for column, share in enumerate(SHARES_CUT):
                edit = links.cutting(order[: math.ceil(share * len(order))])
                with torch.no_grad():
                    logits = forward(run.spec, weights, field, edit=edit).logits
                after = outputs_from(logits[0], run.spec, task)[found.followed]
                losses[row, column] = found.output - float(after)
        yield losses


class Links:
    """The distinct edges of one receptive field. Self-loops are not among them, and never cut."""

    def __init__(self, field: Field, num_nodes: int) -> None:
        keys = [block.receivers * num_nodes + block.senders for block in field.blocks]
        distinct, inverse = np.unique(np.concatenate(keys), return_inverse=True)
        self.of_block = np.split(inverse, np.cumsum([len(each) for each in keys])[:-1])
        self.size = len(distinct)
        self.candidates = np.flatnonzero(distinct // num_nodes != distinct % num_nodes)

    def _summed(self, by_layer: list[Array]) -> Array:
        parts = zip(self.of_block, by_layer, strict=False)  # which leaves out a read-out
        totals = sum(np.bincount(links, values, self.size) for links, values in parts)
        return np.asarray(totals)[self.candidates]

    def rankings(self, found: Effects, rng: np.random.Generator) -> list[Array]:
        """In the order of RANKINGS. Ties fall at random, or a uniform α would rank by node."""
        shuffled = rng.permutation(len(self.candidates))
        alpha = self._summed([each.mean(axis=1) for each in found.alpha])
        effect = self._summed([each.sum(axis=1) for each in found.effects])
        orders = [np.argsort(-values[shuffled], kind="stable") for values in (alpha, effect)]
        return [self.candidates[shuffled[order]] for order in orders] + [
            rng.permutation(self.candidates)
        ]

    def cutting(self, links: Array) -> Edit:
        is_cut = np.zeros(self.size, bool)
        is_cut[links] = True

        def edit(layer: int, _block: Block) -> Normaliser:
            if layer == len(self.of_block):  # the read-out
                return softmax_by_receiver
            gone = torch.from_numpy(is_cut[self.of_block[layer]])[:, None]

            def normalise(scores: Tensor, edges: Edges) -> Tensor:
                masked = scores.masked_fill(gone, torch.finfo(scores.dtype).min)
                return softmax_by_receiver(masked, edges).masked_fill_(gone, 0)

            return normalise

        return edit


def curves_of(losses: Array) -> pd.DataFrame:
    """`losses` is [example, ranking, share]."""
    low, high = interval(resampled_means(losses))
    return pd.DataFrame(
        {
            "ranking": np.repeat(RANKINGS, len(SHARES_CUT)),
            "share_cut": np.tile(SHARES_CUT, len(RANKINGS)),
            "lost": losses.mean(axis=0).ravel(),
            "low": low.ravel(),
            "high": high.ravel(),
        }
    )


def resampled_means(by_example: Array) -> Array:
    return np.array([by_example[drawn].mean(axis=0) for drawn in resamples(len(by_example))])
