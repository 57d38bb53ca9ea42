"""The app's entry point: its style and its pages."""

from importlib import import_module
from importlib.resources import files

import streamlit as st

from gatviz.lessons.text import TERM_STYLE
from gatviz.messages import Message
from gatviz.ui import language
from gatviz.ui.hosting import START_PLOTLY

PAGES = {
    "explore": Message("Explore"),
    "compare": Message("Compare"),
    "learn": Message("Learn"),
    "playground": Message("Playground"),
    "train": Message("Train"),
    "open": Message("Open"),
}
WITHOUT_VIEWER = ("train", "open")
_HERE = files("gatviz.ui")
_LOGO = (_HERE / "logo.svg").read_text("utf-8")
_ICON = (_HERE / "icon.svg").read_text("utf-8")
_STYLE = (_HERE / "style.css").read_text("utf-8") + TERM_STYLE


def _page(name: str) -> st.Page:
    def render() -> None:
        # Imported here, so that the server starts without waiting for torch or for other pages.
        from gatviz.ui import keeping, widgets

        with widgets.errors_shown():
            if name != "learn":
                keeping.show_warnings()
            import_module(f"gatviz.ui.{name}.page").render()

    return st.Page(render, title=str(PAGES[name]), url_path=name, default=name == "explore")


def main() -> None:
    st.set_page_config(page_title="gatviz", page_icon=_ICON, layout="wide")
    st.logo(_LOGO)
    st.html(f"<style>{_STYLE}</style>")
    out_of_the_way = language.switch()
    st.session_state.pages = {name: _page(name) for name in PAGES}
    page = st.navigation(list(st.session_state.pages.values()), position="top")
    if page.url_path not in WITHOUT_VIEWER:
        out_of_the_way.html(f"<script>{START_PLOTLY}</script>", unsafe_allow_javascript=True)
    page.run()
