"""The first screen's ways in. `scripts/take_screenshots.py` draws each one's picture."""

import base64
from functools import cache
from importlib.resources import files

import streamlit as st

from gatviz.messages import Message
from gatviz.model.shipped import SHIPPED
from gatviz.ui import state
from gatviz.ui.caption import Caption

_SENTENCE = Caption(Message("A sentence"), Message("See which words listen to which."))
# By the graph that each opens.
CARDS = {
    "sentences": _SENTENCE,
    "sentences-ja": _SENTENCE,
    "solubility": Caption(Message("A molecule"), Message("How well does it dissolve in water?")),
    "two-clues": Caption(
        Message("A puzzle"), Message("One head takes the colour, the other the shape.")
    ),
    "cora": Caption(Message("Citations"), Message("On Cora, attention is almost a plain average.")),
}


@cache
def _picture_rule(graph_key: str) -> str:
    data = (files(__package__) / "pictures" / f"{graph_key}.png").read_bytes()
    address = f"data:image/png;base64,{base64.b64encode(data).decode()}"
    return f".st-key-way-{graph_key} button {{background-image: url({address})}}"


def offer(on_view: str) -> None:
    """Beside a model that comes with gatviz, the others that are worth a first look."""
    if on_view not in SHIPPED:
        return
    sentences = [] if CARDS[on_view] is _SENTENCE else [state.opening_graph()]
    offered = [key for key in (*sentences, "solubility", "two-clues", "cora") if key != on_view]
    st.html(f"<style>{''.join(map(_picture_rule, offered))}</style>")
    with st.container(horizontal=True, gap="xsmall", key="ways", width="content"):
        for key in offered:
            st.button(
                str(CARDS[key].title),
                help=str(CARDS[key].about),
                key=f"way {key}",
                on_click=state.select,
                args=(key,),
            )
