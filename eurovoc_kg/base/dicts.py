"""Two common uses of a dictionary: grouping values by key, and keeping a method's results."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TypeVar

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
