"""A command's result, as text or as one JSON object."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from gatviz.model.training.run import Run

KEPT_AS_THEY_ARE = "\n\u3000"  # a line break, and the wide space of Japanese


def report_run(
    run: "Run", output: str | None, as_json: bool, facts: Mapping[str, object], notes: Sequence[str]
) -> None:
    """Save the run if asked, and print its scores: with `facts` in JSON, or with `notes`."""
    if output:
        run.save(output)
    scores = {
        "graph": run.graph.name,
        "metric": run.metric,
        "split_kind": run.graph.split_kind,
        "test_score": run.test_score,
        "baseline_score": run.baseline_score,
        "label_scores": run.label_scores,
        "test_accuracy": run.test_accuracy,
        "test_roc_auc": run.test_roc_auc,
    }
    lines = [f"{run.graph.name}: {run.spec.describe()}; {run.describe_score()}"]
    for label, score in run.label_scores.items():
        shown = "-" if math.isnan(score) else f"{score:.3f}"
        lines.append(f"  {label}: {shown}")
    lines += [f"- {note}" for note in notes]
    if output:
        lines.append(f"Saved {output}")
    print_result({**scores, **facts}, as_json, lines)


def print_result(facts: Mapping[str, object], as_json: bool, lines: list[str]) -> None:
    if as_json:
        click.echo(json.dumps(_without_nan(facts)))
    else:
        click.echo(printable("\n".join(lines)))


def printable(text: str) -> str:
    """A name from a file must not reach the terminal as an escape sequence."""
    return "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    if character.isprintable() or character in KEPT_AS_THEY_ARE:
        return character
    return character.encode("unicode_escape").decode()


def _without_nan(value: object) -> object:
    """JSON has null, but no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
