"""Progress of long work. It is silent until a front end installs a display."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[Display] = ContextVar(
    "display", default=lambda description, total: nullcontext(lambda amount: None)
)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    return _display.get()(description, total)


def track(items: Iterable[T], description: str, total: int = 0) -> Iterator[T]:
    with task(description, len(items) if isinstance(items, Sized) else total or None) as advance:
        for item in items:
            yield item
            advance(1)
