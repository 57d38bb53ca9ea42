"""The query in the browser's address bar, which comes back to the server with every click.

A click made before the last answer has arrived brings an address that is out of date. Taken for a
link, it would undo both clicks.
"""

from collections import deque

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

Query = dict[str, str]
REMEMBERED = 100  # more addresses than a browser can be behind


def read() -> Query:
    """The link that the visitor has just followed, or gone back to. It is empty if none."""
    asked = st.query_params.to_dict()
    if asked == current():
        return {}
    if asked and asked in _recent() and not _came_by_back_or_forward():
        st.query_params.from_dict(current())
        return {}
    _recent().append(asked)
    return asked


def write(query: Query) -> None:
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)
    if query != current():
        _recent().append(query)


def current() -> Query:
    """What the browser has, or will have once it has caught up."""
    return _recent()[-1]


def _recent() -> deque[Query]:
    recent: deque[Query] = st.session_state.setdefault("addresses", deque([{}], REMEMBERED))
    return recent


def _came_by_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation
