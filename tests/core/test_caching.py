import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from gatviz.core.caching import cached_per_object
from gatviz.messages import speaking, tr


class Owner:
    pass


def test_results_are_bounded_kept_by_language_and_freed_with_their_object():
    calls = []

    @cached_per_object(2, has_words=True)
    def describe(_owner, number):
        calls.append(number)
        return tr("Run {number}", number=number)

    owner = Owner()
    assert [describe(owner, number) for number in (1, 2, 1, 3, 2)][-1] == "Run 2"
    assert calls == [1, 2, 3, 2]
    with speaking("ja"):
        assert describe(owner, 2) == "学習結果 2"
    reference = weakref.ref(owner)
    gc.disable()  # no circle may keep it
    del owner
    is_freed = reference() is None
    gc.enable()
    assert is_freed


def test_simultaneous_callers_compute_once_and_a_failure_is_not_kept():
    calls = []
    all_asking = threading.Barrier(8)

    @cached_per_object()
    def compute(_owner):
        calls.append(None)
        if len(calls) == 1:
            raise ValueError
        return object()

    def ask(owner):
        all_asking.wait()
        return compute(owner)

    owner = Owner()
    with pytest.raises(ValueError):
        compute(owner)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ask, [owner] * 8))) == 1
    assert len(calls) == 2
