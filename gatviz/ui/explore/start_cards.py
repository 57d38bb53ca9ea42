"""The first screen's ways in. `scripts/take_screenshots.py` draws their pictures."""

import base64
import html
from functools import cache
from importlib.resources import files

import streamlit as st

from gatviz.messages import Message, language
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
def _cards(code: str, ending: str) -> str:
    """`code` keeps the languages apart in the cache."""

    def card(key: str, title: str, sentence: str) -> str:
        picture = base64.b64encode((files(__package__) / "pictures" / f"{key}.png").read_bytes())
        return (
            f'<a href="{LINKS[key]}{ending}" target="_self">'
            f'<img alt="" src="data:image/png;base64,{picture.decode()}">'
            f"<span><strong>{html.escape(title)}</strong>{html.escape(sentence)}</span></a>"
        )

    cards = "".join(card(key, str(each.title), str(each.about)) for key, each in CARDS.items())
    return f'<nav class="gatviz-ways">{cards}</nav>'


def offer() -> None:
    """To a visitor who came with no link, for as long as they stay on the opening graph."""
    came_bare = state.kept("came bare", lambda: st.query_params.to_dict().keys() <= {"lang"})
    slot = st.empty()
    if came_bare and state.view()["graph"] == OPENING_GRAPH:
        slot.html(
            _cards(language.get(), "".join(f"&amp;lang={code}" for code in in_link().values()))
        )
