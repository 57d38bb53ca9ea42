"""The one language switch. It starts from the link, or else from the browser."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gatviz.messages import LANGUAGES, language, on_screen, speaking, tr


def _of_browser() -> str:
    code = (st.context.locale or "").partition("-")[0].casefold()
    return code if code in LANGUAGES else "en"


def resume() -> None:
    """Every run of a page, a fragment or a callback starts in English, worded for a program."""
    language.set(st.session_state.language)
    on_screen.set(True)


def _follow_link() -> None:
    """A link's language counts once, so that the switch can then overrule it."""
    session = st.session_state
    asked = st.query_params.get("lang")
    is_new = asked is not None and asked != session.get("language in link")
    session["language in link"] = asked
    if is_new and asked in LANGUAGES:
        session.language = asked
    resume()
    if is_new and asked not in LANGUAGES:
        st.toast(tr("The link names a language that gatviz does not have."), duration="infinite")


def _take_choice() -> None:
    """The course writes the address itself, so the language there may be news to this side."""
    session = st.session_state
    session.language = session["language switch"]
    session["language in link"] = st.query_params.get("lang")


def switch() -> DeltaGenerator:
    """Returns its container, in which a script takes no room on the page."""
    session = st.session_state
    session.setdefault("language", _of_browser())
    _follow_link()
    session["language switch"] = session.language
    container = st.container(key="language")
    with container:
        st.segmented_control(
            tr("Language"),
            list(LANGUAGES),
            format_func=lambda code: LANGUAGES[code],
            required=True,
            key="language switch",
            on_change=_take_choice,
            label_visibility="collapsed",
        )
        # Without it, a browser may draw kanji in their Chinese shapes.
        script = f"<script>document.documentElement.lang = '{session.language}'</script>"
        st.html(script + _streamlits_own_words(), unsafe_allow_javascript=True)
    return container


def current() -> str:
    return language.get()


def in_link() -> dict[str, str]:
    code = language.get()
    return {} if code == _of_browser() == "en" else {"lang": code}


def later(make: Callable[[], bytes], code: str = "en") -> Callable[[], bytes]:
    """For a download, which is made in another thread. Data is English for every visitor."""

    def made() -> bytes:
        with speaking(code, to_screen=True):
            return make()

    return made


def _streamlits_own_words() -> str:
    """Streamlit has no translations, so a style sheet puts ours in their place."""
    if language.get() == "en":
        return ""
    words = {
        '[data-testid="stFileUploaderDropzoneInstructions"] span': tr("Up to 500 MB for each file"),
        '[data-testid="stFileUploaderDropzone"] button p': tr("Upload"),
        '[data-testid="InputInstructions"] span': tr("Press Enter to apply"),
        '[data-testid="stSkipToContent"]': tr("Skip to main content"),
    }
    rules = (
        f'{where} {{font-size: 0}} {where}::after {{content: "{text}"; font-size: 0.875rem}}'
        for where, text in words.items()
    )
    tip = f'[data-title="Fullscreen"]:hover::after {{content: "{tr("Fullscreen")}" !important}}'
    return f"<style>{''.join(rules)}{tip}</style>"
