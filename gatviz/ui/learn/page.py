"""Learn: nine lessons, each with an idea, something to change, a question and a takeaway."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from gatviz.lessons.text import Text, load_text
from gatviz.messages import language, tr
from gatviz.ui import state, widgets
from gatviz.ui.learn import by_hand, molecule, trained
from gatviz.ui.learn.lesson_controls import Facts, LessonControls

LESSONS: dict[int, Callable[[LessonControls], Facts]] = {
    1: by_hand.averaging,
    2: by_hand.one_coefficient,
    3: by_hand.mask_and_softmax,
    4: trained.learning,
    5: trained.many_heads,
    6: trained.when_it_helps,
    7: trained.static_and_dynamic,
    8: trained.explanations,
    9: molecule.which_atoms,
}
_HERE = files("gatviz.ui.learn")


@dataclass
class Place:
    """Where the reader is. The URL holds all of it but the lessons that were left."""

    lesson: int = 1
    is_presenting: bool = False
    by_lesson: dict[int, dict[str, str]] = field(default_factory=dict)
    resets: int = 0
    reader: str = field(default_factory=secrets.token_hex)
    turns_taken: int = 0

    @property
    def settings(self) -> dict[str, str]:
        return self.by_lesson.setdefault(self.lesson, {})

    @property
    def is_revealed(self) -> bool:
        return self.settings.get("reveal") == "1"

    def go(self, lesson: int) -> None:
        self.lesson = lesson if lesson in LESSONS else self.lesson

    def reset(self) -> None:
        self.settings.clear()
        self.resets += 1

    def reveal(self) -> None:
        """The answer speaks of one matrix or epoch, so that is what comes on view."""
        for name in ("stage", "epoch"):
            self.settings.pop(name, None)
        self.settings["reveal"] = "1"

    def turn(self, step: int) -> None:
        """Question, answer, next lesson. A lesson that is come back to is as it was left."""
        if step > 0 and not self.is_revealed:
            self.reveal()
        elif step < 0 and self.is_revealed:
            del self.settings["reveal"]
        else:
            self.go(self.lesson + step)

    def toggle_presenting(self) -> None:
        self.is_presenting = not self.is_presenting

    def follow(self, link: dict[str, str]) -> None:
        self.go({str(lesson): lesson for lesson in LESSONS}.get(link.pop("lesson", ""), 1))
        link.pop("lang", None)
        self.is_presenting, self.by_lesson[self.lesson] = link.pop("present", "") == "1", link


@cache
def _keyboard() -> Callable[..., Any]:
    return st.components.v2.component("gatviz_keys", js=(_HERE / "keys.js").read_text("utf-8"))


def _take_turns(place: Place) -> None:
    with st.container(key="remote"):
        if not place.is_presenting:
            return
        st.html(f"<style>{(_HERE / 'presenter.css').read_text('utf-8')}</style>")
        log = (
            _keyboard()(key="keys", data=place.reader, on_log_change=lambda: None).get("log") or {}
        )
    turns = log["turns"][place.turns_taken :] if log.get("reader") == place.reader else []
    for step in turns:
        place.turn(1 if step > 0 else -1)
    place.turns_taken += len(turns)


def render() -> None:
    place = state.kept("place", Place)
    # During quick presses the browser's address lags behind, and is no link to follow.
    if state.link_was_followed() and not (place.is_presenting and place.turns_taken):
        place.follow(st.query_params.to_dict())
        state.set_url(st.query_params.to_dict())
    _take_turns(place)
    text = load_text(str(place.lesson), language.get())
    _top_bar(place, text)
    prose, work = st.columns([4, 7] if place.is_presenting else [1, 2], gap="medium")
    with work.container(key="workings", gap="xsmall"):
        controls = LessonControls(text, place.settings, place.is_presenting, place.resets)
        facts = LESSONS[place.lesson](controls)
    with prose.container(key="prose", gap="xsmall"):
        _prose(place, text, facts)
    link = {"lesson": place.lesson, **controls.in_use}
    link |= {"reveal": 1} if place.is_revealed else {}
    state.set_url(link | ({"present": 1} if place.is_presenting else {}))


def _top_bar(place: Place, text: Text) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{place.lesson}. {text.title}", anchor=False)
        if not place.is_presenting:
            with st.container(horizontal=True, width="content"):
                _lesson_buttons(place, text)
                st.button(
                    tr("Present"),
                    on_click=place.toggle_presenting,
                    help=tr(
                        "Large type. Page Down shows the answer and then the next lesson; Page"
                        " Up goes back."
                    ),
                )
            return
        # A picker in a closed menu is not told of new values, and keeps sending its old one back.
        menu = st.popover(tr("Controls"), key="controls", on_change="rerun")
        if menu.open:
            with menu:
                _lesson_buttons(place, text)
        st.button(tr("Leave"), on_click=place.toggle_presenting)


def _lesson_buttons(place: Place, text: Text) -> None:
    titles = {
        lesson: f"{lesson}. {load_text(str(lesson), text.language).title}" for lesson in LESSONS
    }
    is_first = place.lesson == 1
    is_last = place.lesson == len(LESSONS)
    st.button(tr("Previous"), on_click=place.go, args=(place.lesson - 1,), disabled=is_first)
    widgets.picker(
        tr("Lesson"),
        titles,
        place.lesson,
        place.go,
        f"lesson {text.language}",
        label_visibility="collapsed",
        width=270,
    )
    st.button(tr("Next"), on_click=place.go, args=(place.lesson + 1,), disabled=is_last)
    st.button(tr("Reset"), on_click=place.reset)


def _prose(place: Place, text: Text, facts: Facts) -> None:
    is_revealed, options = place.is_revealed, text.options(facts)
    # On a projector the answer takes the idea's place, to stay above the fold.
    if not (is_revealed and place.is_presenting):
        st.markdown(text("idea", facts), unsafe_allow_html=True)
    st.markdown(f"**{tr('Predict')}:** {text('question', facts)}", unsafe_allow_html=True)
    key, settings = f"guess {place.lesson} {text.language}", place.settings
    state.set_widget(
        key, {str(at): at for at in range(len(options))}.get(settings.get("guess", ""))
    )
    guess = st.radio(
        tr("Predict"),
        range(len(options)),
        None,
        lambda at: options[at][0],
        key=key,
        on_change=lambda: settings.update(guess=str(state.widget_value(key))),
        label_visibility="collapsed",
    )
    if not is_revealed:
        st.button(tr("Reveal"), type="primary", on_click=place.reveal)
        return
    verdict = "" if guess is None else f"**{tr('Right.' if options[guess][1] else 'wrong')}** "
    right = next((option for option, is_right in options if is_right), "")
    st.markdown(f"{verdict}:green-background[✓ {right}]")
    st.markdown(text("answer", facts), unsafe_allow_html=True)
    st.container(key="takeaway").markdown(text("takeaway", facts), unsafe_allow_html=True)
