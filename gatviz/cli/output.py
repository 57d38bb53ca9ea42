"""A command's result, as text or as one JSON object."""

import json
import math
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from gatviz.model.training.run import Run


def report_run(
    run: "Run", output: str | None, as_json: bool, facts: dict[str, Any], notes: list[str]
) -> None:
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
    lines = [
        f"{run.graph.name}: {run.spec.describe()}; {run.describe_score()}",
        *(
            f"  {label}: {score:.3f}".replace(": nan", ": -")
            for label, score in run.label_scores.items()
        ),
        *(f"- {note}" for note in notes),
    ]
    print_result(scores | facts, as_json, "\n".join(lines + [f"Saved {output}"] * bool(output)))


def print_result(facts: dict[str, Any], as_json: bool, text: str) -> None:
    click.echo(json.dumps(_without_nan(facts)) if as_json else printable(text))


def printable(text: str) -> str:
    """A name from a file must not reach the terminal as an escape sequence."""
    return "".join(c if c.isprintable() or c in "\n\u3000" else repr(c)[1:-1] for c in text)


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
