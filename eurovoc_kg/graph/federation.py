"""A time limit for queries, above all for those that call other endpoints with SERVICE."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.graph.queries import Query

T = TypeVar("T")


def within(seconds: float, query: Query, run: Callable[[], T]) -> T:
    """The result of `run`, or an error after `seconds`. A late query cannot be stopped."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(run())
        except BaseException as error:
            # The traceback holds the store's results, which only this thread may free.
            outcome.set_exception(error.with_traceback(None))

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(seconds)
    named = re.findall(
        r"SERVICE\s*(?:SILENT\s*)?<(?:(\w+://)(?:[^/>]*@)?([^>?]*))", query.text, re.I
    )
    services = " or ".join(dict.fromkeys(map("".join, named))) or "that the query calls"
    if not outcome.done():
        culprit = f" The endpoint {services} may be slow." if query.calls_services else ""
        raise EurovocKgError(f"No answer within {seconds:g} s.{culprit} Raise --timeout to wait.")
    try:
        return outcome.result()
    except (OSError, RuntimeError, SyntaxError) as error:
        if not query.calls_services:
            raise
        reason = " ".join(re.sub("<[^>]*>", " ", str(error)).split())[:200].rstrip(".")
        raise EurovocKgError(
            f"The endpoint {services} could not be reached or gave no complete answer ({reason})."
        ) from error
