"""A command's result, as text or as one JSON object."""

import json
import math
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from gatviz.training.run import Run


def report_run(
    run: "Run", output: str | None, as_json: bool, facts: dict[str, Any], notes: list[str]
) -> None:
    if output:
        run.save(output)
    scores = {
        "graph": run.graph.name,
        "metric": run.metric,
        "test_score": run.test_score,
        "test_accuracy": run.test_accuracy,
        "test_roc_auc": run.test_roc_auc,
    }
    lines = [
        f"{run.graph.name}: {run.spec.describe()}; {run.describe_score()}",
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
