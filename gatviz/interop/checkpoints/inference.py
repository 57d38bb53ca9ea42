"""Settling what a checkpoint's weights do not record: from the labels, or else by asking."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.spec import ACTIVATIONS
from gatviz.interop.checkpoints import questions
from gatviz.interop.checkpoints.dialects import DGL_TUTORIAL
from gatviz.interop.checkpoints.inputs import (
    DIRECTIONS,
    SCALINGS,
    with_direction,
    with_edge_scaling,
    with_scaling,
)
from gatviz.interop.checkpoints.rebuild import Assumptions, Rebuilt, rebuild
from gatviz.interop.checkpoints.tensors import Tensors
from gatviz.interop.checkpoints.trials import Network, Trial, try_reading
from gatviz.interop.checkpoints.verdicts import Verdict, judge_activations, judge_preparations
from gatviz.interop.checkpoints.wirings import (
    ACTIVATION_FIRST,
    Wiring,
    batch_norm_follows_activation,
    lead_needed,
    open_wirings,
)
from gatviz.messages import Message
from gatviz.messages.notes import Note
from gatviz.model.layers.network import forward

Choice = dict[str, Any]  # some of the Assumptions
COMMON_PREPARATIONS = ("standard", "numeric", "listed")
# Only these are ever inferred. A lead for a rarer one may mean one that gatviz lacks, such as SiLU.
USUAL_ACTIVATIONS = ("elu", "relu")
ROUNDING = 1e-4  # in a feature whose standardising has been undone
# These are whole models, whose code has ELU. PyG's and DGL's layers leave it to their user.
DIALECTS_WITH_ELU = ("pyGAT", "pytorch-GAT", DGL_TUTORIAL)
USUAL_WIRING: Choice = {"self_loops": True, "identity_residual": False, "wiring": "plain"}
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

    def trial(self, assumed: Assumptions, network: Network = forward) -> Trial:
        """Under the best answer to each later question that is still open."""
        if assumed.activation is None:
            return _best(self.trial(replace(assumed, activation=how)) for how in USUAL_ACTIVATIONS)
        if assumed.direction is None and self._has_added_reverses():
            return _best(self.trial(replace(assumed, direction=how)) for how in DIRECTIONS)
        graph = self.inputs(assumed)
        normalize = assumed.normalize or "none"
        return try_reading(self.model(assumed), graph, normalize, assumed.class_order, network)

    def settle(self) -> dict[str, Note]:
        """Returns a note on each decision, by the name of its assumption."""
        model = self.model(self.assumed)
        notes = self._repeated_edges(model)
        notes |= self._features()
        notes |= self._direction()
        notes |= self._edge_scaling(model)
        fit = self.trial(self.assumed)
        self.assumed = replace(self.assumed, class_order=fit.order)
        notes["class_order"] = self._order_note(fit)
        if model.hidden_layers:
            why = self._activation(model)
            notes["activation"] = Note("activation", activation=self.assumed.activation, why=why)
        self._wiring()
        if not fit.is_convincing and not math.isnan(fit.accuracy):
            notes["warning"] = Note("poor_fit", share=f"{fit.accuracy:.0%}")
        return notes

    def _repeated_edges(self, model: Rebuilt) -> dict[str, Note]:
        """A repeated edge is a softmax term of its own, except where the layer masks a matrix."""
        repeats = [note for note in self.graph.notes if note.id == "merged_edges"]
        if not repeats or self.graph.catalogue_name or model.layers[0].dialect == "pyGAT":
            return {}
        if self.assumed.repeated_edges != "merged":
            raise questions.about_repeats(self.graph.name, repeats[0].arguments["count"])
        return {"repeated_edges": Note("trained_merged")}

    def _features(self) -> dict[str, Note]:
        is_from_table = any(note.id == "scaled" for note in self.graph.notes)
        if is_from_table and self.graph.feature_scaling is None and not self.assumed.scaling:
            raise GatvizError(
                "Open the files of {file} again under Your graph: this copy has only"
                " standardised features, and the model may need the file's own values.",
                file=self.graph.name,
            )
        choices = {how: {"scaling": "none", "normalize": how} for how in ("none", "row")}
        if is_from_table:
            choices |= {how: {"scaling": how, "normalize": "none"} for how in SCALINGS}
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
        if not self._has_added_reverses():
            return {}
        why = self._decide({how: {"direction": how} for how in DIRECTIONS})
        return {"direction": Note(f"direction_{self.assumed.direction}", why=why)}

    def _has_added_reverses(self) -> bool:
        return self.graph.listed_edges is not None and not self.graph.listed_edges.all()

    def _edge_scaling(self, model: Rebuilt) -> dict[str, Note]:
        uses_edges = any(layer.edge_inputs for layer in model.spec.layers)
        if self.graph.edge_scaling is None or not uses_edges:
            return {}
        why = self._decide({how: {"edge_scaling": how} for how in SCALINGS})
        scaled = Note(f"scaling_{self.assumed.edge_scaling}", why=why)
        return {"edge_scaling": Note("of_edges", note=scaled)}

    def _decide(self, choices: dict[str, Choice]) -> str:
        """Settle on one of the choices, which all answer the same assumptions. Says why.

        The first is the plainest, and stands where there are no labels to go by.
        """
        plainest = next(iter(choices.values()))
        answers = {key: getattr(self.assumed, key) for key in plainest}
        known = {key: answer for key, answer in answers.items() if answer is not None}
        agreeing = {name: each for name, each in choices.items() if known.items() <= each.items()}
        if len(agreeing) > 1:
            return self._decide_by_fit(agreeing)
        only = next(iter(agreeing.values()), plainest)
        self.assumed = replace(self.assumed, **(only | known))
        is_chosen = any(getattr(self.chosen, key) for key in plainest)
        return AS_CHOSEN if is_chosen else AS_RECORDED

    def _decide_by_fit(self, choices: dict[str, Choice]) -> str:
        plainest = next(iter(choices))
        trials = {name: self.trial(replace(self.assumed, **each)) for name, each in choices.items()}
        verdict = judge_preparations(trials, plainest, self._common_preparations())
        if verdict is None:
            self.assumed = replace(self.assumed, **choices[plainest])
            return Message("the labels did not decide it")
        favoured = choices[verdict.favoured]
        if verdict.is_contested:
            disputed = next(
                key
                for key, answer in favoured.items()
                if any(choices[name][key] != answer for name in verdict.standing)
            )
            raise questions.about_readings(disputed, self.name, verdict)
        self.assumed = replace(self.assumed, **favoured)
        return _why_certain(verdict)

    def _common_preparations(self) -> tuple[str, ...]:
        """Word counts are never negative, and are often normalised by row."""
        may_be_counts = with_scaling(self.graph, "none").features.min() > -ROUNDING
        return (*COMMON_PREPARATIONS, "row") if may_be_counts else COMMON_PREPARATIONS

    def _order_note(self, fit: Trial) -> Note:
        if list(fit.order) == sorted(fit.order):
            return Note("in_order")
        inferred = Message("inferred from training and validation labels")
        why = AS_CHOSEN if self.chosen.class_order else inferred
        return Note("reordered", order=list(fit.order), why=why)

    def _activation(self, model: Rebuilt) -> str:
        if self.assumed.activation:
            return AS_CHOSEN if self.chosen.activation else AS_RECORDED
        trials = {name: self.trial(replace(self.assumed, activation=name)) for name in ACTIVATIONS}
        verdict = judge_activations(trials)
        if verdict and not verdict.is_contested and verdict.favoured in USUAL_ACTIVATIONS:
            self.assumed = replace(self.assumed, activation=verdict.favoured)
            return _why_certain(verdict)
        dialect = model.layers[0].dialect
        if dialect in DIALECTS_WITH_ELU and (verdict is None or "elu" in verdict.standing):
            self.assumed = replace(self.assumed, activation="elu")
            return Message("as in {dialect}", dialect=Message(dialect))
        raise questions.about_readings("activation", self.name, verdict)

    def _wiring(self) -> None:
        """The usual wiring stands if it fits clearly best. Otherwise the owner must say."""
        if self.assumed.wiring == "other":
            raise questions.refusal_of_other_wiring(self.name)
        rival = self._rival_wiring()
        if rival:
            raise questions.about_wiring(self.name, rival)
        unsettled = {
            key: value for key, value in USUAL_WIRING.items() if getattr(self.assumed, key) is None
        }
        self.assumed = replace(self.assumed, **unsettled)

    def _rival_wiring(self) -> Wiring | None:
        assumed = self.assumed
        model = self.model(assumed)
        normalize = assumed.normalize or "none"
        is_open = assumed.wiring is None
        if is_open and batch_norm_follows_activation(model, self.inputs(assumed), normalize):
            return ACTIVATION_FIRST
        wirings = list(open_wirings(model, assumed))
        if not wirings:
            return None
        usual = self.trial(assumed)
        if not usual.is_convincing or math.isnan(usual.misfit):  # the labels can rule out none
            return wirings[0]
        for wiring in wirings:
            other = self.trial(replace(assumed, **wiring.changes), wiring.network)
            lead = other.misfit - usual.misfit
            if lead < lead_needed(self.graph):
                return wiring
        return None


def _best(trials: Iterable[Trial]) -> Trial:
    return min(trials, key=lambda trial: (not trial.is_evidence, trial.misfit))


def _why_certain(verdict: Verdict) -> str:
    if not verdict.alpha_doubt:
        return Message("inferred from the fit to the training labels")
    return Message(
        "inferred from the fit to the training labels; no other that fits would move an α by"
        " more than {change:.3f}",
        change=math.ceil(verdict.alpha_doubt * 1000) / 1000,
    )
