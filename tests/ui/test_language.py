"""Callbacks and downloads run outside their page, in a context that starts as a program's."""

from contextvars import Context

import pytest
import streamlit as st

from gatviz.messages import tr
from gatviz.ui import language, state


def quoted():
    return tr("{item!r}", item="x")


@pytest.mark.parametrize(("code", "expected"), [("en", "“x”"), ("ja", "「x」")])
def test_a_callback_and_a_download_are_worded_for_the_screen(code, expected, monkeypatch):
    class Session:
        language = code

    monkeypatch.setattr(st, "session_state", Session)
    assert Context().run(quoted) == "'x'"
    said = []
    Context().run(state.guarded(lambda: said.append(quoted())))
    assert said == [expected]
    assert Context().run(language.later(quoted, code)) == expected
