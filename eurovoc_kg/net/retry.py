"""Asking a server again, after a growing pause or the one that it names."""

import logging
import time
from collections.abc import Callable
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import TypeVar

from eurovoc_kg.net.errors import NoAnswer, Unavailable

T = TypeVar("T")
logger = logging.getLogger(__name__)

BACK_OFF = (1.0, 2.0, 4.0, 8.0)
LONGEST_WAIT = 300


def retry_after(header: str | None) -> float:
    """The seconds that a Retry-After header asks for, be it a number or a date."""
    written = (header or "0").strip()
    try:
        if written.isdecimal():
            return float(written)
        date = parsedate_to_datetime(written)
        return max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time(), 0.0)
    except (ValueError, OverflowError):
        return 0.0


def with_retries(
    ask: Callable[[], T], *, known_host: bool = False, done: Callable[[], int] = lambda: 0
) -> T:
    """The result of `ask`, which is called again while it raises Unavailable.

    No answer at the first try is final unless it is a `known_host`: the address is probably wrong,
    or we are offline. The count of tries starts again whenever `done()` reaches a new maximum.
    """
    pauses, most = iter(BACK_OFF), done()
    while True:
        try:
            return ask()
        except Unavailable as error:
            if done() > most:
                pauses, most, known_host = iter(BACK_OFF), done(), True
            pause = next(pauses, None)
            if error.wait > LONGEST_WAIT:
                reason = f"{error}, and asks to wait {error.wait:.0f} s"
                raise Unavailable(reason, error.wait) from error
            if pause is None or (isinstance(error, NoAnswer) and not known_host):
                raise
            logger.info("Trying again in %.0f s: %s.", max(pause, error.wait), error)
            time.sleep(max(pause, error.wait))
            known_host = True
