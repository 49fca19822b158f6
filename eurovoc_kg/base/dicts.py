"""Common uses of a dictionary: grouping values by key, and keeping results."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Generic, TypeVar

Owner = TypeVar("Owner")
Key = TypeVar("Key")
Value = TypeVar("Value")


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """The values of each key. Keys and values keep their order."""
    groups: dict[Key, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def memoized(method: Callable[[Owner, Key], Value]) -> Callable[[Owner, Key], Value]:
    """`cached_property` with one argument. Unlike `cache`, it does not keep the object alive."""
    name = f"results of {method.__qualname__}"

    @wraps(method)
    def once(owner: Owner, key: Key) -> Value:
        results = vars(owner).setdefault(name, {})
        if key not in results:
            results[key] = method(owner, key)
        return results[key]

    return once


class RecentResults(Generic[Key, Value]):
    """The latest results of work that is done in batches. Threads may share it."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._results: dict[Key, Value] = {}

    def of(self, keys: Sequence[Key], work: Callable[[list[Key]], Iterable[Value]]) -> list[Value]:
        """The result for each key. `work` is given the keys whose results are not held."""
        with self._lock:
            known = {key: self._results[key] for key in keys if key in self._results}
        new = [key for key in dict.fromkeys(keys) if key not in known]
        known.update(zip(new, work(new) if new else (), strict=True))
        with self._lock:
            self._results.update(known)
            for key in list(self._results)[: -self._size]:
                del self._results[key]
        return [known[key] for key in keys]
