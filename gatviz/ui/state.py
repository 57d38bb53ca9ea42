"""Session state: who the visitor is, what is on view, and how a URL says so."""

import secrets
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.datasets.setups import DEFAULT_MODEL
from gatviz.messages import listed, tr
from gatviz.server.middleware import VISITOR_COOKIE
from gatviz.server.owner import owner_secret
from gatviz.server.shared_training import WORKSPACES
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import Workspace
from gatviz.ui import address, language
from gatviz.ui.view_parts import PARTS, default_view, to_text

T = TypeVar("T")
_ALWAYS_IN_URL = ("graph", "layer", "head", "node")
# Parts of the view that mean nothing on another graph, or with another model.
_OF_ONE_GRAPH = (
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
    "named",
    "split",
    "wrong",
    "error",
    "smarts",
)
_OF_ONE_MODEL = ("epoch", "changes")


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
        is_remembered = is_owner or cookie == sent
        st.session_state.visitor = _Visitor(cookie, is_owner, is_remembered)
    return st.session_state.visitor


def workspace() -> Workspace:
    visitor = _visitor()
    return WORKSPACES.of_owner() if visitor.is_owner else WORKSPACES.of(visitor.cookie)


def is_remembered() -> bool:
    """Whether this visitor will be known again after a reload."""
    return _visitor().is_remembered


def guarded(action: Callable[..., object]) -> Callable[..., None]:
    """For a control's callback, which runs before the page has a language or can show errors."""

    def act(*arguments: object) -> None:
        language.resume()
        try:
            action(*arguments)
        except GatvizError as error:
            st.session_state.callback_error = error.message

    return act


def take_callback_error() -> str | None:
    return st.session_state.pop("callback_error", None)


def opening_graph() -> str:
    """Sentences in the visitor's language."""
    return "sentences-ja" if language.current() == "ja" else "sentences"


def view() -> dict[str, Any]:
    """The view, which a link sets and which otherwise follows the visitor from page to page."""
    if "view" not in st.session_state:
        st.session_state.view = default_view() | {"graph": opening_graph()} | workspace().selection
    return st.session_state.view


def read_url() -> None:
    """Take the view from a URL that this session did not write: a link, or the back button."""
    link = address.read()
    if link.keys() & PARTS.keys():
        _follow(link)


def _follow(link: dict[str, str]) -> None:
    fresh = default_view()
    if "graph" not in link:  # it is then about the model on view
        fresh |= _selection()
    view().update(fresh)
    st.session_state.is_new_link = True
    if invalid := _apply(link):
        parts = listed(str(PARTS[key].title).lower() for key in invalid)
        notice(tr("The link's {parts} could not be read, so this is the default.", parts=parts))


def notice(words: str) -> None:
    """It stays until it is closed. A toast renders Markdown, so it never holds a user's text."""
    st.toast(words, duration="infinite")


def names_a_run() -> bool:
    """Whether a link that has just been followed says which model to show."""
    return bool(st.session_state.get("is_new_link") and "run" in address.current())


def take_new_link() -> bool:
    """Whether the view is a link's that has not yet been checked against its model."""
    return bool(st.session_state.pop("is_new_link", False))


def change_view(changes: Mapping[str, Any]) -> None:
    _apply(changes)


def _apply(changes: Mapping[str, Any]) -> list[str]:
    """Apply what is valid. The parts that are not stay as they were, and are returned."""
    invalid = []
    for key in changes.keys() & PARTS.keys():
        part = PARTS[key]
        if changes[key] in (None, []):
            view()[key] = part.default
            continue
        try:
            view()[key] = part.read(to_text(changes[key]))
        except (KeyError, ValueError):
            invalid.append(key)
    return sorted(invalid)


def reset(*keys: str) -> None:
    """Give these parts of the view their defaults."""
    change_view(dict.fromkeys(keys))


def select(graph_key: str, model: Model | None = None) -> None:
    if graph_key != view()["graph"]:
        reset(*_OF_ONE_GRAPH)
    reset(*_OF_ONE_MODEL)
    run = model.key if model else workspace().last_runs.get(graph_key)
    change_view({"graph": graph_key, "run": run})
    remember_selection()


def select_item(changes: Mapping[str, Any]) -> None:
    """Another graph of a set, or a typed molecule, has other nodes."""
    if changes.keys() & {"item", "smiles"}:
        reset("item", "smiles", "node")
        uncut = [step for step in view()["changes"] or [] if not step.startswith("cut")]
        change_view({"changes": uncut, **changes})


def item_on_view() -> int | None:
    """Which graph of its set is on view; None while a typed molecule is."""
    return None if view()["smiles"] else int(view()["item"])


def go_to(page: str) -> None:
    st.switch_page(st.session_state.pages[page])


def _selection() -> dict[str, Any]:
    return {"graph": view()["graph"], "run": view()["run"]}


def remember_selection() -> None:
    workspace().selection = _selection()
    workspace().last_runs[view()["graph"]] = view()["run"]


def write_url(keys: Iterable[str]) -> None:
    """Of these parts of the view, the URL gets those that do not go without saying."""
    set_url({key: view()[key] for key in keys if not _goes_without_saying(key)})


def _goes_without_saying(key: str) -> bool:
    value = view()[key]
    if value is None:
        return True
    if key == "run":
        return value == DEFAULT_MODEL
    if key == "scope":
        return value == ("graph" if view()["item"] else "node")
    return key not in _ALWAYS_IN_URL and value == PARTS[key].default


def set_url(values: Mapping[str, Any]) -> None:
    address.write({key: to_text(value) for key, value in values.items()} | language.in_link())


class _Kept(NamedTuple):
    key: Hashable
    value: Any


def kept(slot: str, make: Callable[[], T], key: Hashable = None, past_reload: bool = False) -> T:
    """This session's value in `slot`, made afresh whenever `key` changes."""
    slots = workspace().drafts if past_reload else st.session_state.setdefault("kept", {})
    if slot not in slots or slots[slot].key != key:
        slots[slot] = _Kept(key, make())
    return slots[slot].value


def kept_value(slot: str) -> Any:
    return st.session_state.kept[slot].value


def forget(slot: str) -> None:
    del st.session_state.kept[slot]


def widget_value(key: str) -> Any:
    return st.session_state[key]


def set_widget(key: str, value: Any) -> None:
    st.session_state[key] = value
