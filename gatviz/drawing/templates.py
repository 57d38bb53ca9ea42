"""The parts of Plotly's traces and layout that never vary. The viewer is sent these."""

from typing import Any

from gatviz.drawing import theme

Trace = dict[str, Any]


def _scatter(**settings: object) -> Trace:
    return {"type": "scatter", "showlegend": False, "hoverinfo": "skip", **settings}


TEMPLATES = {
    "edges": _scatter(name="edges", mode="lines", fill="toself", line={"simplify": False}),
    "nodes": _scatter(
        mode="markers", hoverinfo="text", marker={"opacity": 1, "line": {"width": 0}}
    ),
    "bonds": _scatter(name="bonds", mode="lines", line={"color": theme.INK, "simplify": False}),
    "aromatic": _scatter(
        name="aromatic", mode="lines", line={"color": theme.INK, "dash": "3px,2px"}
    ),
    "halos": _scatter(name="halos", mode="markers", marker={"opacity": 0.4, "line": {"width": 0}}),
    "letters": _scatter(name="letters", mode="text", textfont={"color": theme.INK}),
    "thread": _scatter(name="thread", mode="lines", line={"color": theme.GREY, "width": 1}),
    "leaders": _scatter(
        name="leaders", mode="lines", line={"color": theme.GREY, "width": 1, "dash": "2px,2px"}
    ),
    "words": _scatter(name="words", mode="text"),
    "tags": _scatter(name="tags", mode="text"),
    "names": _scatter(name="names", mode="text", textfont={"weight": "normal"}),
    "values": _scatter(name="values", mode="text", textfont={"weight": "bold"}),
    "atoms": _scatter(name="atoms", mode="none", hoverinfo="text"),
    "hover": _scatter(name="hover", mode="none", hoverinfo="text"),
    "marked": _scatter(
        name="marked",
        mode="markers",
        marker={"symbol": "circle-open", "color": theme.RED, "line": {"width": 2}},
    ),
    "boxed": _scatter(name="marked", mode="lines", line={"color": theme.RED, "width": 2}),
    # In ink, beside a bond, it would be a partial bond.
    "cut": _scatter(
        name="cut", mode="lines", line={"color": theme.RED, "width": 2.5, "dash": "6px,5px"}
    ),
    "scale": _scatter(name="scale", mode="markers", x=[None], y=[None]),
}
PAGE = {
    "template": "none",
    "dragmode": "pan",
    "hovermode": "closest",
    "hoverlabel": {"bgcolor": "white", "font": {"color": theme.INK}},
    "legend": {"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "itemsizing": "constant"},
}


def trace_of(kind: str, **settings: object) -> Trace:
    """A template filled in. A group of settings, such as `marker`, adds to the template's."""
    trace = dict(TEMPLATES[kind])
    for key, value in settings.items():
        trace[key] = trace[key] | value if isinstance(trace.get(key), dict) else value
    return trace
