"""Remember what was computed from an immutable object for as long as that object lives."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from gatviz.messages import language

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(limit: int = 1, has_words: bool = False) -> Callable[[Function], Function]:
    """Cache up to `limit` results for each first argument. Simultaneous callers compute once.

    `functools.lru_cache` would keep a visitor's discarded graph alive. A result must not refer
    to the first argument, or neither is ever freed. One that `has_words` is kept by language.
    """

    def decorate(function: Function) -> Function:
        caches: WeakKeyDictionary[Any, OrderedDict[Hashable, Future[Any]]] = WeakKeyDictionary()
        lock = threading.Lock()

        @wraps(function)
        def lookup(owner: Any, *arguments: Hashable) -> Any:
            key = arguments, language.get() if has_words else ""
            with lock:
                cache = caches.setdefault(owner, OrderedDict())
                is_new = key not in cache
                result = cache.setdefault(key, Future())
                cache.move_to_end(key)
                if len(cache) > limit:
                    cache.popitem(last=False)
            if is_new:
                try:
                    result.set_result(function(owner, *arguments))
                except BaseException as error:
                    with lock:
                        cache.pop(key, None)
                    result.set_exception(error)
            return result.result()

        return cast(Function, lookup)

    return decorate
