"""Test scores over seeds."""

import math
from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from gatviz.core.spec import ATTENTION_KINDS, FIXED_KINDS
from gatviz.core.task import Task
from gatviz.drawing import theme
from gatviz.messages import tr

ROW_HEIGHT = 46
SPREAD = 0.6  # the share of a row that its seeds fan out over, so that equal scores all show


def seed_dots(
    scores: Mapping[str, Mapping[int, float]], seeds: Sequence[int], task: Task
) -> go.Figure:
    """A row for each kind, with a dot for each seed that has a score, beside that of guessing."""
    title = tr("test {metric}", metric=tr(task.score_name))
    if task.sign < 0:
        title = tr("{metric} (lower is better)", metric=title)
    layout = theme.chart_layout(
        90 + ROW_HEIGHT * len(scores),
        showlegend=False,
        xaxis={
            "title": title,
            "tickformat": ".1~%" if task.metric == "accuracy" else "",
            "zeroline": False,
        },
        yaxis={
            "tickvals": list(range(len(scores))),
            "ticktext": [tr(ATTENTION_KINDS[kind]) for kind in scores],
            "range": [len(scores) - 0.5, -0.5],
            "automargin": True,
            "showgrid": False,
            "zeroline": False,
        },
    )
    figure = go.Figure(layout=layout)
    step = SPREAD / max(1, len(seeds) - 1)
    offsets = {seed: step * at - SPREAD / 2 for at, seed in enumerate(seeds)}
    for row, (kind, by_seed) in enumerate(scores.items()):
        figure.add_scatter(
            x=list(by_seed.values()),
            y=[row + offsets[seed] for seed in by_seed],
            name=kind,
            mode="markers",
            marker={"size": 9, "color": theme.BLUE if kind in FIXED_KINDS else theme.ORANGE},
            hoverinfo="text",
            hovertext=[
                tr("seed {seed}: {score}", seed=seed, score=task.say_score(score))
                for seed, score in by_seed.items()
            ],
        )
    _mark_guessing(figure, task)
    return figure


def _mark_guessing(figure: go.Figure, task: Task) -> None:
    baseline = task.baseline()
    if math.isnan(baseline):
        return
    figure.add_vline(
        baseline,
        line={"dash": "dash", "color": theme.GREY},
        annotation_text=tr("guessing: {score}", score=task.say_score(baseline)),
        annotation_position="top",
    )
