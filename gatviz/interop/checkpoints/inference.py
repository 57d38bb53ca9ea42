"""Settling what a checkpoint's weights do not record: from the labels, or else by asking."""

import math
from dataclasses import replace
from typing import Any

from gatviz.core.errors import AssumptionNeededError, GatvizError
from gatviz.core.graph import Graph
from gatviz.interop.checkpoints.dialects import DGL_TUTORIAL
from gatviz.interop.checkpoints.fitting import (
    RARE_ACTIVATIONS,
    USUAL_ACTIVATIONS,
    Fit,
    infer_activation,
    measure_fit,
)
from gatviz.interop.checkpoints.inputs import (
    SCALINGS,
    with_direction,
    with_edge_scaling,
    with_scaling,
)
from gatviz.interop.checkpoints.rebuild import Assumptions, Rebuilt, rebuild
from gatviz.interop.checkpoints.tensors import Tensors
from gatviz.messages import Message, listed
from gatviz.messages.notes import Note

Choice = dict[str, Any]  # some of the Assumptions
# Shares of another reading's loss.
CLEARLY_BETTER = 0.9
FAR_BETTER = 0.3
ROUNDING = 1e-4  # in a feature whose standardising has been undone
# These are whole models, whose code has ELU. PyG's and DGL's layers leave it to their user.
DIALECTS_WITH_ELU = ("pyGAT", "pytorch-GAT", DGL_TUTORIAL)
AS_CHOSEN = Message("as chosen")
AS_RECORDED = Message("as the file records")


class Inference:
    """`assumed` starts as what is known, and `settle` fills in the rest, one question at a time."""

    def __init__(self, tensors: Tensors, graph: Graph, known: Assumptions, name: str) -> None:
        self.tensors = tensors
        self.graph = graph
        self.name = name
        self.chosen = known
        recorded = {
            key: value for key, value in tensors.recorded.items() if getattr(known, key) is None
        }
        self.assumed = replace(known, **recorded)

    def model(self, assumed: Assumptions) -> Rebuilt:
        return rebuild(self.tensors, self.graph, assumed, self.name)

    def inputs(self, assumed: Assumptions) -> Graph:
        graph = with_direction(self.graph, assumed.direction or "both")
        graph = with_scaling(graph, assumed.scaling or "none")
        uses_edges = any(key.endswith("lin_edge.weight") for key in self.tensors.unused)
        return with_edge_scaling(graph, assumed.edge_scaling or "none") if uses_edges else graph

    def fit(self, assumed: Assumptions) -> Fit:
        """Under the better of the two usual activations, while that question is open."""
        graph = self.inputs(assumed)
        normalize = assumed.normalize or "none"
        activations = [assumed.activation] if assumed.activation else USUAL_ACTIVATIONS
        fits = []
        for activation in activations:
            model = self.model(replace(assumed, activation=activation))
            fits.append(measure_fit(model, graph, normalize, self.chosen.class_order))
        convincing = [fit for fit in fits if fit.is_convincing]
        return min(convincing or fits, key=lambda fit: fit.loss)

    def settle(self) -> dict[str, Note]:
        """Returns a note on each decision, by the name of its assumption."""
        model = self.model(self.assumed)
        notes = self._repeated_edges(model)
        notes |= self._features()
        notes |= self._direction()
        notes |= self._edge_scaling(model)
        fit = self.fit(self.assumed)
        self.assumed = replace(self.assumed, class_order=fit.order)
        notes["class_order"] = self._order_note(fit)
        if model.hidden_layers:
            why = self._activation(model, fit)
            notes["activation"] = Note("activation", activation=self.assumed.activation, why=why)
        if not fit.is_convincing and not math.isnan(fit.accuracy):
            notes["warning"] = Note("poor_fit", share=f"{fit.accuracy:.0%}")
        return notes

    def _repeated_edges(self, model: Rebuilt) -> dict[str, Note]:
        """A repeated edge is a softmax term of its own, except where the layer masks a matrix."""
        repeats = [note for note in self.graph.notes if note.id == "merged_edges"]
        if not repeats or self.graph.catalogue_name or model.layers[0].dialect == "pyGAT":
            return {}
        if self.assumed.repeated_edges != "merged":
            count = repeats[0].arguments["count"]
            raise self._ask(
                "repeated_edges",
                GatvizError(
                    "If the model was trained without repeats, set Repeated edges"
                    " (`repeated_edges`) to merged; otherwise call gatviz.capture(model, x,"
                    " edge_index). {file} lists {count:edge|edges} again, which gatviz merges"
                    " and PyG and DGL count twice.",
                    file=self.graph.name,
                    count=count,
                ),
            )
        return {"repeated_edges": Note("trained_merged")}

    def _features(self) -> dict[str, Note]:
        is_from_table = any(note.id == "scaled" for note in self.graph.notes)
        if is_from_table and self.graph.feature_scaling is None and not self.assumed.scaling:
            raise GatvizError(
                "Open the files of {file} again under Your graph: this copy has only"
                " standardised features, and the model may need the file's own values.",
                file=self.graph.name,
            )
        choices = {how: {"normalize": how, "scaling": "none"} for how in ("none", "row")}
        if is_from_table:
            choices |= {how: {"normalize": "none", "scaling": how} for how in SCALINGS}
        why = self._decide(choices)
        notes = {}
        if is_from_table or self.assumed.scaling not in ("none", "numeric"):
            notes["scaling"] = Note(f"scaling_{self.assumed.scaling}", why=why)
        if self.assumed.normalize == "row":
            notes["normalize"] = Note("normalize_row", why=why)
        elif "scaling" in notes:  # which has said why
            notes["normalize"] = Note("no_row_normalize")
        else:
            notes["normalize"] = Note("normalize_none", why=why)
        return notes

    def _direction(self) -> dict[str, Note]:
        """It matters only where loading added the reverse of some edge."""
        if self.graph.listed_edges is None or self.graph.listed_edges.all():
            return {}
        why = self._decide({how: {"direction": how} for how in ("both", "listed")})
        return {"direction": Note(f"direction_{self.assumed.direction}", why=why)}

    def _edge_scaling(self, model: Rebuilt) -> dict[str, Note]:
        uses_edges = any(layer.edge_inputs for layer in model.spec.layers)
        if self.graph.edge_scaling is None or not uses_edges:
            return {}
        why = self._decide({how: {"edge_scaling": how} for how in SCALINGS})
        scaled = Note(f"scaling_{self.assumed.edge_scaling}", why=why)
        return {"edge_scaling": Note("of_edges", note=scaled)}

    def _decide(self, choices: dict[str, Choice]) -> str:
        """Settle on one of the choices, which all answer the same assumptions. Says why.

        The first is the plainest, and stands unless what is known or the labels speak against it.
        """
        plainest = next(iter(choices.values()))
        answers = {key: getattr(self.assumed, key) for key in plainest}
        known = {key: answer for key, answer in answers.items() if answer is not None}
        agreeing = {name: each for name, each in choices.items() if known.items() <= each.items()}
        if len(agreeing) > 1:
            return self._decide_by_loss(agreeing)
        only = next(iter(agreeing.values()), plainest)
        self.assumed = replace(self.assumed, **(only | known))
        is_chosen = any(getattr(self.chosen, key) for key in plainest)
        return AS_CHOSEN if is_chosen else AS_RECORDED

    def _decide_by_loss(self, choices: dict[str, Choice]) -> str:
        fits = {name: self.fit(replace(self.assumed, **each)) for name, each in choices.items()}
        plainest = next(iter(fits))
        handicapped = {
            name: fit.loss / self._share_needed(name, fit, fits[plainest])
            for name, fit in fits.items()
            if fit.is_convincing
        }
        best = min(handicapped, key=lambda name: handicapped[name], default=plainest)
        self.assumed = replace(self.assumed, **choices[best])
        if not handicapped:
            return Message("the labels did not decide it")
        losses = listed(
            Message("{loss:.2f} with {how}", loss=fit.loss, how=Message(name))
            for name, fit in fits.items()
        )
        return Message(
            "inferred from the loss on training and validation nodes: {losses}", losses=losses
        )

    def _share_needed(self, name: str, fit: Fit, plainest: Fit) -> float:
        """The share of the plainest reading's loss that this one must stay below.

        Smaller inputs make an overconfident model less sure, which lowers its loss on new nodes.
        """
        if fit is plainest or (name == "row" and self._may_be_word_counts()):
            return 1
        return CLEARLY_BETTER if fit.accuracy >= plainest.accuracy else FAR_BETTER

    def _may_be_word_counts(self) -> bool:
        """Word counts are never negative, and are often normalised by row."""
        return with_scaling(self.graph, "none").features.min() > -ROUNDING

    def _order_note(self, fit: Fit) -> Note:
        if list(fit.order) == sorted(fit.order):
            return Note("in_order")
        inferred = Message("inferred from training and validation labels")
        why = AS_CHOSEN if self.chosen.class_order else inferred
        return Note("reordered", order=list(fit.order), why=why)

    def _activation(self, model: Rebuilt, fit: Fit) -> str:
        if self.assumed.activation:
            return AS_CHOSEN if self.chosen.activation else AS_RECORDED
        names = (*USUAL_ACTIVATIONS, *RARE_ACTIVATIONS)
        models = {name: self.model(replace(self.assumed, activation=name)) for name in names}
        normalize = self.assumed.normalize or "none"
        activation = infer_activation(models, self.inputs(self.assumed), normalize, fit)
        why = Message("inferred from the fit to the training labels")
        dialect = model.layers[0].dialect
        if activation is None and dialect in DIALECTS_WITH_ELU:
            activation = "elu"
            why = Message("as in {dialect}", dialect=Message(dialect))
        if activation is None:
            raise self._ask(
                "activation",
                GatvizError(
                    "Choose the Activation (`activation`) between the layers of {file}, such as"
                    " relu or elu: weights do not record it, and the training labels cannot tell.",
                    file=self.name,
                ),
            )
        self.assumed = replace(self.assumed, activation=activation)
        return why

    @staticmethod
    def _ask(assumption: str, why: Exception) -> AssumptionNeededError:
        error = AssumptionNeededError(*why.args)
        error.assumption = assumption
        return error
