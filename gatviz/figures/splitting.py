"""A row of drawings as a figure for each, so that a narrow page can stack them at full size."""

import plotly.graph_objects as go


def split_panels(figure: go.Figure, count: int) -> list[go.Figure]:
    """From left to right. Drawings share one pair of axes, so each figure shows a part of them."""
    _, across = figure.layout.xaxis.range
    width = across / count
    figures = []
    for at in range(count):
        part = go.Figure(figure)
        # Constrained, or spare room would widen the range and let the neighbour in.
        part.update_xaxes(range=[at * width, (at + 1) * width], constrain="domain")
        part.update_yaxes(constrain="domain")
        figures.append(part)
    return figures
