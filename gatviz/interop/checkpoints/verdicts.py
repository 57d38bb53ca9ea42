"""Which of several readings of a checkpoint the labels leave standing."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

from gatviz.interop.checkpoints.trials import Trial

DECISIVE_LEAD = 0.8  # in misfit; `make bench ARGS=imports` tries it on models that PyG trains
# What is added to the misfit of a common and of a rare way to prepare a graph. The plainest has 0.
COMMON = 0.3
RARE = 1.1
LOSS_WEIGHT = 0.5
SMALL_LOSS = 0.02  # differences between smaller losses say nothing of the inputs' scale
# Two readings this close are one model, as ReLU and leaky ReLU mostly are.
SAME_ALPHA = 0.02
SAME_PREDICTIONS = 0.99


@dataclass(frozen=True)
class Verdict:
    favoured: str
    standing: tuple[str, ...]  # all that the labels do not rule out
    is_contested: bool  # whether one of those would give other results than the favoured one
    alpha_doubt: float  # the most that any of them would move an α


def judge_preparations(
    trials: dict[str, Trial], plainest: str, common: Collection[str]
) -> Verdict | None:
    """Inputs on the wrong scale also make a model too sure or too unsure, which its loss shows."""
    rarity = {name: COMMON if name in common else RARE for name in trials}
    rarity[plainest] = 0
    handicaps = {
        name: rarity[name] + LOSS_WEIGHT * math.log(trial.loss + SMALL_LOSS)
        for name, trial in trials.items()
    }
    verdict = _judge(trials, handicaps)
    if verdict is None or _has_any_learnt(trials):
        return verdict
    # So weak a model rules nothing out, but may still cast doubt on the plainest reading.
    if verdict.favoured == plainest:
        return None
    return replace(verdict, standing=tuple(trials), is_contested=True)


def judge_activations(trials: dict[str, Trial]) -> Verdict | None:
    """On small values GELU is half of ELU. Only the logits' size shows it, which training grows."""
    if not _has_any_learnt(trials):
        return None
    return _judge(trials, {name: -math.log(trial.spread) for name, trial in trials.items()})


def _has_any_learnt(trials: dict[str, Trial]) -> bool:
    return any(trial.is_evidence for trial in trials.values())


def _judge(trials: dict[str, Trial], handicaps: dict[str, float]) -> Verdict | None:
    """None if no reading gets enough labels right. Of readings that are alike, the first wins."""
    misfits = {
        name: trial.misfit + handicaps[name]
        for name, trial in trials.items()
        if trial.is_convincing and math.isfinite(trial.misfit)
    }
    if not misfits:
        return None
    best = min(misfits, key=lambda name: misfits[name])
    standing = [name for name, misfit in misfits.items() if misfit < misfits[best] + DECISIVE_LEAD]
    favoured = next(name for name in standing if _are_alike(trials[name], trials[best]))
    ours = trials[favoured]
    return Verdict(
        favoured,
        tuple(standing),
        is_contested=not all(_are_alike(ours, trials[name]) for name in standing),
        alpha_doubt=max(ours.largest_alpha_change(trials[name]) for name in standing),
    )


def _are_alike(one: Trial, other: Trial) -> bool:
    has_same_alpha = one.largest_alpha_change(other) <= SAME_ALPHA
    return has_same_alpha and one.share_predicted_alike(other) >= SAME_PREDICTIONS
