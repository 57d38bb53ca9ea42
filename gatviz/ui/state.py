"""The one owner of session state: who the visitor is, what is on view, and the URL that says so."""

import secrets
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.datasets.setups import DEFAULT_MODEL
from gatviz.drawing.theme import COLOURINGS
from gatviz.messages import listed, tr
from gatviz.server.middleware import VISITOR_COOKIE
from gatviz.server.owner import owner_secret
from gatviz.server.shared_training import OPENING_GRAPH, WORKSPACES
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import Workspace
from gatviz.ui import language

T = TypeVar("T")
TABS = ("report", "two-heads", "matrices", "two-runs", "embeddings", "matter", "why")


def _one_of(*choices: Any) -> Callable[[str], Any]:
    return {_to_text(choice): choice for choice in choices}.__getitem__


def _to_text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return str(int(value)) if isinstance(value, bool) else str(value)


# Each part of the view: its default, and how to read it from a URL or from the viewer.
FIELDS: dict[str, tuple[Any, Callable[[str], Any]]] = {
    "graph": (OPENING_GRAPH, str),
    "run": (None, str),
    "layer": (0, _one_of(*range(256))),
    "head": (0, _one_of("mean", *range(256))),
    "node": (None, str),
    "item": (None, str),
    "smiles": (None, str),
    "label": (None, str),
    "sort": ("file", _one_of("file", "name", "prediction", "error", "disagreement")),
    "hops": (1, _one_of(1, 2)),
    "direction": ("received", _one_of("received", "given")),
    "colour": ("class", _one_of(*COLOURINGS)),
    "min": (0.0, lambda text: max(0.0, min(0.5, float(text)))),
    "magnify": (False, _one_of(False, True)),
    "scope": (None, _one_of("node", "graph")),
    "grid": ("heads", _one_of("heads", "layers")),
    "heads": (None, lambda text: [int(head) for head in text.split(",")[:256]]),
    "uniform": (False, _one_of(False, True)),
    "epoch": (None, int),
    "tab": ("report", _one_of(*TABS)),
    "pair": (None, lambda text: [_one_of("uniform", *range(256))(h) for h in text.split(",", 1)]),
    "changes": (None, lambda text: text.split(",")[:200]),
    "other": (None, str),
}
_ALWAYS_IN_URL = ("graph", "layer", "head", "node")


@dataclass(frozen=True)
class _Visitor:
    cookie: str
    is_owner: bool
    is_remembered: bool  # false in a frame of another site, or with cookies turned off


def _visitor() -> _Visitor:
    if "visitor" not in st.session_state:
        cookies = st.context.cookies
        sent = cookies.get(VISITOR_COOKIE)
        cookie = sent if isinstance(sent, str) else secrets.token_urlsafe()
        is_owner = owner_secret().is_among(cookies) and WORKSPACES.join_owner(cookie)
        st.session_state.visitor = _Visitor(cookie, is_owner, is_owner or cookie == sent)
    return st.session_state.visitor


def workspace() -> Workspace:
    visitor = _visitor()
    return WORKSPACES.of_owner() if visitor.is_owner else WORKSPACES.of(visitor.cookie)


def is_remembered() -> bool:
    """Whether this visitor will be known again after a reload."""
    return _visitor().is_remembered


def guarded(action: Callable[..., object]) -> Callable[..., None]:
    """For a control's callback, which runs before the page that can show its error."""

    def act(*arguments: Any) -> None:
        try:
            action(*arguments)
        except GatvizError as error:
            st.session_state.callback_error = error.message

    return act


def take_callback_error() -> str | None:
    return st.session_state.pop("callback_error", None)


def view() -> dict[str, Any]:
    """The view, which a link sets and which otherwise follows the visitor from page to page."""
    if "view" not in st.session_state:
        st.session_state.view = {key: default for key, (default, _) in FIELDS.items()}
        st.session_state.view |= workspace().selection
    return st.session_state.view


def read_url() -> None:
    """Take the view from a URL that this session did not write: a link, or the back button."""
    asked = st.query_params.to_dict()
    if asked != st.session_state.get("url") and asked.keys() & FIELDS:
        kept = {"graph": view()["graph"], "run": view()["run"]} if "graph" not in asked else {}
        view().update({key: default for key, (default, _) in FIELDS.items()} | kept)
        st.session_state.is_new_link = True
        if invalid := _apply(asked):
            notice(
                tr(
                    "The link's {parts} could not be read, so this is the default.",
                    parts=listed(invalid),
                )
            )
    st.session_state.url = asked


def notice(words: str) -> None:
    """It stays until it is closed. A toast renders Markdown, so it never holds a user's text."""
    st.toast(words, duration="infinite")


def names_a_run() -> bool:
    """Whether a link that has just been followed says which model to show."""
    return bool(st.session_state.get("is_new_link") and "run" in st.session_state.url)


def take_new_link() -> bool:
    """Whether the view is a link's that has not yet been checked against its model."""
    return bool(st.session_state.pop("is_new_link", False))


def change_view(changes: Mapping[str, Any]) -> None:
    _apply(changes)


def _apply(changes: Mapping[str, Any]) -> list[str]:
    """Apply what is valid. The parts that are not stay as they were, and are returned."""
    invalid = []
    for key in changes.keys() & FIELDS.keys():
        default, parse = FIELDS[key]
        try:
            view()[key] = default if changes[key] in (None, []) else parse(_to_text(changes[key]))
        except (KeyError, ValueError):
            invalid.append(key)
    return sorted(invalid)


def select(graph_key: str, model: Model | None = None) -> None:
    if graph_key != view()["graph"]:
        change_view(
            dict.fromkeys(
                (
                    "node",
                    "layer",
                    "head",
                    "heads",
                    "pair",
                    "other",
                    "item",
                    "smiles",
                    "scope",
                    "label",
                )
            )
        )
    change_view({"epoch": None, "changes": None})  # these belong to one model
    run = model.key if model else workspace().last_runs.get(graph_key)
    change_view({"graph": graph_key, "run": run})
    remember_selection()


def select_item(changes: Mapping[str, Any]) -> None:
    """Another graph of a set, or a typed molecule, has other nodes."""
    if changes.keys() & {"item", "smiles"}:
        steps = [step for step in view()["changes"] or [] if not step.startswith("cut")]
        change_view({"item": None, "smiles": None, "node": None, "changes": steps} | dict(changes))


def go_to(page: str) -> None:
    st.switch_page(st.session_state.pages[page])


def remember_selection() -> None:
    workspace().selection = {key: view()[key] for key in ("graph", "run")}
    workspace().last_runs[view()["graph"]] = view()["run"]


def write_url(keys: Iterable[str]) -> None:
    current = view()
    shown = [key for key in keys if key in _ALWAYS_IN_URL or current[key] != FIELDS[key][0]]
    shown = [
        key
        for key in shown
        if (key, current[key]) != ("run", DEFAULT_MODEL)
        if (key, current[key]) != ("scope", "graph" if current["item"] else "node")
    ]
    set_url({key: current[key] for key in shown if current[key] is not None})


def set_url(values: Mapping[str, Any]) -> None:
    texts = {key: _to_text(value) for key, value in values.items()} | language.in_link()
    if texts != st.query_params.to_dict():
        st.query_params.from_dict(texts)
    st.session_state.url = texts


def link_was_followed() -> bool:
    asked = st.query_params.to_dict()
    return bool(asked) and asked != st.session_state.get("url")


def kept(slot: str, make: Callable[[], T], key: Hashable = None, past_reload: bool = False) -> T:
    """This session's value in `slot`, made afresh whenever `key` changes."""
    slots = workspace().drafts if past_reload else st.session_state.setdefault("kept", {})
    if slot not in slots or slots[slot][0] != key:
        slots[slot] = key, make()
    return slots[slot][1]


def widget_value(key: str) -> Any:
    return st.session_state[key]


def set_widget(key: str, value: Any) -> None:
    st.session_state[key] = value
