"""The controls that change how uploaded files are read."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from gatviz.messages import Message, tr
from gatviz.readers.interpreting import Reading
from gatviz.ui import widgets
from gatviz.ui.open.captions import COLUMN_CHOICES
from gatviz.ui.open.draft import Draft

WIDTH = 180
MAX_LISTED_FEATURES = 60
UNDECIDED = "\0"  # no column has this name
OWN_CHOICES = ("none", "random", "scaffold", "communities", "identity", "structural")
DIRECTIONS = {False: Message("both ways"), True: Message("sender to receiver")}
HEADERS = {
    UNDECIDED: Message("decide for me"),
    True: Message("is a header"),
    False: Message("is data"),
}
ENCODINGS = {
    UNDECIDED: Message("decide for me"),
    "utf_8": "UTF-8",
    "cp932": "Shift-JIS",
    "cp1252": Message("Western"),
    "gb18030": Message("Chinese (GB)"),
    "cp949": Message("Korean"),
    "cp1251": Message("Cyrillic"),
    "cp1250": Message("Central European"),
}


def ask_for_target(draft: Draft) -> None:
    widgets.text(
        tr("Each of these columns could be the target. You can change it afterwards."),
        lead=tr("Which column should the model learn?"),
        style="info",
    )
    widgets.picker(
        tr("Target"),
        {column: column for column in draft.equal_targets},
        None,
        lambda column: draft.choose("label", column),
        "asked target",
        index=None,
    )


def show_choices(draft: Draft) -> None:
    reading = draft.reading
    with st.container(horizontal=True):
        if reading:
            _columns(draft, reading.graph.is_text)
        if reading and reading.graph.bonds is None:
            _pick(draft, "directed", tr("Edges run"), DIRECTIONS)
        if not reading or "sender" in draft.offered:
            _pick(draft, "header", tr("First row"), HEADERS)
        if not all(data.isascii() for _, data in draft.files):
            _pick(draft, "encoding", tr("Encoding"), ENCODINGS)
        if not reading:  # so there are no columns to offer
            _type(draft, "sender", tr("Sender column"))
            _type(draft, "receiver", tr("Receiver column"))
            _type(draft, "label", tr("Target column"))
    if draft.offered.get("edge_features"):
        about = tr("These enter the attention score.")
        _pick_several(draft, "edge_features", tr("Edge features"), about, if_empty="none")
    if reading and draft.offered["features"]:
        _features(draft, reading)


def _title(role: str, option: str) -> str:
    """A column keeps its name. The choices that are no column are gatviz's words."""
    return tr(option) if role == "task" or option in OWN_CHOICES else option


def _columns(draft: Draft, is_text: bool) -> None:
    has_labels = draft.current("task") == "labels" or isinstance(draft.current("label"), list)
    for role, caption in COLUMN_CHOICES.items():
        options = draft.offered.get(role, [])
        if role == "label" and has_labels:
            _pick_several(draft, role, str(caption.title), str(caption.about))
        elif len(options) > 1 and not (role == "name" and is_text):  # a word is its own name
            titles = {option: _title(role, option) for option in options}
            _pick(draft, role, str(caption.title), titles, str(caption.about))


def _pick(
    draft: Draft, role: str, label: str, titles: Mapping[Any, str], about: str | None = None
) -> None:
    current = draft.current(role)
    widgets.picker(
        label,
        titles,
        current if current in titles else next(iter(titles)),
        lambda value: draft.choose(role, None if value == UNDECIDED else value),
        f"choice {role}",
        help=about,
        width=WIDTH,
    )


def _pick_several(
    draft: Draft, role: str, label: str, about: str, if_empty: str | None = None
) -> None:
    columns = draft.offered[role]
    chosen = draft.current(role) or []
    if isinstance(chosen, str):
        chosen = [chosen]
    bound = widgets.bound(
        f"choice {role}s",
        [column for column in chosen if column in columns],
        lambda new: draft.choose(role, new or if_empty),
    )
    st.multiselect(label, columns, placeholder=tr("Choose options"), help=about, **bound)


def _type(draft: Draft, role: str, label: str) -> None:
    typed = draft.current(role) or ""
    bound = widgets.bound(f"typed {role}", typed, lambda new: draft.choose(role, new or None))
    st.text_input(label, width=WIDTH, **bound)


def _features(draft: Draft, reading: Reading) -> None:
    titles = {option: _title("features", option) for option in draft.offered["features"]}
    used = list(reading.made.features or ())
    if len(used) > MAX_LISTED_FEATURES:
        used = []  # the placeholder then stands for them
    st.multiselect(
        tr("Features"),
        list(titles),
        format_func=lambda option: titles[option],
        placeholder=tr(
            "All {num_features:,} that the file has", num_features=reading.graph.num_features
        ),
        help=tr(
            "identity gives each node a feature of its own; structural uses degrees and PageRank."
        ),
        **widgets.bound("choice features", used, lambda new: draft.choose("features", new or None)),
    )
