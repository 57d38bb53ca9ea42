"""Page parts that keep users' text inert: Streamlit's own labels and alerts render Markdown."""

import html
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.messages import Message, tr
from gatviz.ui import state

if TYPE_CHECKING:
    import plotly.graph_objects as go

CHART_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["zoom", "pan", "zoomIn", "zoomOut", "autoScale", "select", "lasso"],
}
TOOLBAR_WORDS = (
    Message("Download plot as a PNG"),
    Message("Reset axes"),
    Message("Double-click to zoom back out"),
)


def _chart_config() -> dict[str, Any]:
    """Plotly looks its toolbar's words up by their English."""
    words = {each.template: str(each) for each in TOOLBAR_WORDS}
    return CHART_CONFIG | {"locale": "own", "locales": {"own": {"dictionary": words}}}


def text(words: str, lead: str = "", style: str = "") -> None:
    """A paragraph, optionally after a bold `lead`. `style` is quiet, info, error or score."""
    role = ' role="alert"' if style == "error" else ""
    bold = f"<strong>{html.escape(str(lead))}</strong> " if lead else ""
    st.html(f'<p class="gatviz-text gatviz-{style}"{role}>{bold}{html.escape(str(words))}</p>')


def bullets(items: Iterable[str]) -> None:
    entries = "".join(f"<li>{html.escape(str(item))}</li>" for item in items)
    st.html(f'<ul class="gatviz-list">{entries}</ul>')


def table(header: Sequence[str], rows: Iterable[Sequence[str]], lit: Collection[int] = ()) -> None:
    """`lit` are the columns to highlight."""

    def row(tag: str, cells: Sequence[str]) -> str:
        marks = (' class="gatviz-lit"' * (at in lit) for at in range(len(cells)))
        return "".join(
            f"<{tag}{mark}>{html.escape(cell)}</{tag}>"
            for mark, cell in zip(marks, cells, strict=True)
        )

    body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in rows)
    grid = f"<table><thead><tr>{row('th', header)}</tr></thead><tbody>{body}</tbody></table>"
    st.html(f'<div class="gatviz-table" tabindex="0">{grid}</div>')


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except GatvizError as error:
        text(str(error), style="error")


def chart(
    figure: "go.Figure",
    how_to_read: str,
    key: str,
    title: str = "",
    has_toolbar: bool = True,
    **options: Any,
) -> Any:
    if how_to_read:
        text(how_to_read, lead=title)
    return st.plotly_chart(
        figure,
        key=key,
        config=_chart_config() if has_toolbar else {"displayModeBar": False},
        **options,
    )


def select(label: str, options: Iterable[Any], *more: Any, **named: Any) -> Any:
    return st.selectbox(label, options, *more, placeholder=tr("Choose an option"), **named)


def picker(
    label: str,
    titles: Mapping[Any, str],
    current: Any,
    on_pick: Callable[[Any], None],
    key: str,
    **options: Any,
) -> None:
    """A select box that shows `current`, which the caller owns."""
    state.set_widget(key, current)
    titles = {option: str(title) for option, title in titles.items()}
    select(
        label,
        list(titles),
        format_func=lambda option: titles.get(option, ""),
        key=key,
        on_change=lambda: on_pick(state.widget_value(key)),
        **options,
    )


def needs_weights(what: str, remedy: str = "") -> None:
    remedy = remedy or tr("Import a checkpoint on the Open page to use it.")
    text(
        tr(
            "{what} needs the model's weights, and captured attention has none. {remedy}",
            what=what,
            remedy=remedy,
        ),
        style="info",
    )
