"""Remember what was computed from an immutable object for as long as that object lives."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from cachetools import LRUCache, cached

from gatviz.messages import language

Function = TypeVar("Function", bound=Callable[..., Any])


def made_once(function: Function) -> Function:
    """As `functools.cache`, but callers who come together wait for one result, and all get it."""
    return cast(Function, cached({}, condition=threading.Condition())(function))


def cached_per_object(limit: int = 1, has_words: bool = False) -> Callable[[Function], Function]:
    """Cache up to `limit` results for each first argument. Simultaneous callers compute once.

    `functools.lru_cache` would keep a visitor's discarded graph alive. A result must not refer
    to the first argument, or neither is ever freed. One that `has_words` is kept by language.
    """

    def key(_owner: object, *arguments: Hashable) -> Hashable:
        return arguments, language.get() if has_words else ""

    def decorate(function: Function) -> Function:
        cached_for: WeakKeyDictionary[Any, Callable[..., Any]] = WeakKeyDictionary()
        lock = threading.Lock()

        @wraps(function)
        def lookup(owner: Any, *arguments: Hashable) -> Any:
            with lock:
                if owner not in cached_for:
                    with_cache = cached(LRUCache(limit), key, condition=threading.Condition())
                    cached_for[owner] = with_cache(function)
                own = cached_for[owner]
            return own(owner, *arguments)

        return cast(Function, lookup)

    return decorate
