"""The first screen's ways in. `scripts/take_screenshots.py` draws their pictures."""

import base64
import html
from functools import cache
from importlib.resources import files

import streamlit as st

from gatviz.messages import Message
from gatviz.server.shared_training import OPENING_GRAPH
from gatviz.ui import state
from gatviz.ui.caption import Caption
from gatviz.ui.language import in_link

LINKS = {
    "heads": "?graph=two-clues",
    "molecule": "?graph=molecules",
    "flat": "?graph=cora",
    "own": "open?",
}
CARDS = {
    "heads": Caption(
        Message("Heads divide the work"), Message("One takes the colour, the other the shape.")
    ),
    "molecule": Caption(
        Message("A molecule"), Message("Told only which are acids, a head finds the group.")
    ),
    "flat": Caption(Message("Citations"), Message("On Cora, attention is almost a plain average.")),
    "own": Caption(Message("Your own"), Message("Open a graph, molecules or a trained model.")),
}


@cache
def _picture(key: str) -> str:
    data = (files(__package__) / "pictures" / f"{key}.png").read_bytes()
    return f"data:image/png;base64,{base64.b64encode(data).decode()}"


def _card(key: str) -> str:
    link = LINKS[key]
    for name, code in in_link().items():
        link += f"&{name}={code}"
    title = html.escape(str(CARDS[key].title))
    about = html.escape(str(CARDS[key].about))
    return (
        f'<a href="{html.escape(link)}" target="_self"><img alt="" src="{_picture(key)}">'
        f"<span><strong>{title}</strong>{about}</span></a>"
    )


def offer() -> None:
    """To a visitor who came with no link, for as long as they stay on the opening graph."""
    came_bare = state.kept("came bare", lambda: st.query_params.to_dict().keys() <= {"lang"})
    slot = st.empty()
    if came_bare and state.view()["graph"] == OPENING_GRAPH:
        cards = "".join(_card(key) for key in CARDS)
        slot.html(f'<nav class="gatviz-ways">{cards}</nav>')
