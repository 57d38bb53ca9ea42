"""Page parts that keep users' text inert: Streamlit's own labels and alerts render Markdown."""

import html
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar
from urllib.parse import urlencode

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.messages import Message, tr
from gatviz.ui import language, state

if TYPE_CHECKING:
    import plotly.graph_objects as go

Option = TypeVar("Option")
Style = Literal["", "quiet", "info", "error", "score"]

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


class Link(NamedTuple):
    """To another view of this page."""

    words: str
    parts: dict[str, str]


def text(words: str, lead: str = "", style: Style = "", link: Link | None = None) -> None:
    """A paragraph, optionally after a bold `lead` and before a `link`."""
    role = ' role="alert"' if style == "error" else ""
    bold = f"<strong>{html.escape(str(lead))}</strong> " if lead else ""
    body = html.escape(str(words))
    if link:
        address = html.escape(f"?{urlencode(link.parts | language.in_link())}")
        body += f' <a href="{address}">{html.escape(link.words)}</a>'
    st.html(f'<p class="gatviz-text gatviz-{style}"{role}>{bold}{body}</p>')


def bullets(items: Iterable[str]) -> None:
    entries = "".join(f"<li>{html.escape(str(item))}</li>" for item in items)
    st.html(f'<ul class="gatviz-list">{entries}</ul>')


def table(header: Sequence[str], rows: Iterable[Sequence[str]], lit: Collection[int] = ()) -> None:
    """`lit` are the columns to highlight."""

    def row(tag: str, cells: Sequence[str]) -> str:
        parts = []
        for column, cell in enumerate(cells):
            mark = ' class="gatviz-lit"' if column in lit else ""
            parts.append(f"<{tag}{mark}>{html.escape(cell)}</{tag}>")
        return "".join(parts)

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
) -> None:
    if how_to_read:
        text(how_to_read, lead=title)
    config = _chart_config() if has_toolbar else {"displayModeBar": False}
    st.plotly_chart(figure, key=key, config=config, **options)


def download(label: str, make: Callable[[], bytes], file_name: str, **options: Any) -> None:
    """The file is made only when it is asked for. The click does not rerun the page."""
    st.download_button(label, language.later(make), file_name, on_click="ignore", **options)


def select(label: str, titles: Mapping[Option, str], **options: Any) -> Option | None:
    """The titles are worded here, since Streamlit also asks for them outside the page."""
    worded = {option: str(title) for option, title in titles.items()}
    return st.selectbox(
        label,
        list(worded),
        format_func=lambda option: worded.get(option, ""),
        placeholder=tr("Choose an option"),
        **options,
    )


def picker(
    label: str,
    titles: Mapping[Option, str],
    current: Option | None,
    on_pick: Callable[[Option], None],
    key: str,
    **options: Any,
) -> None:
    """A select box that shows `current`, which the caller owns."""
    select(label, titles, **bound(key, current, on_pick), **options)


def bound(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that make any widget show `value`, and pass a new one to `on_change`."""
    state.set_widget(key, value)
    return {"key": key, "on_change": state.guarded(lambda: on_change(state.widget_value(key)))}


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
