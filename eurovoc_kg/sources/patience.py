"""Waiting for servers: between requests, and when they say that they are busy."""

import logging
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from typing import TypeVar

from eurovoc_kg.errors import EurovocKgError

T = TypeVar("T")
logger = logging.getLogger(__name__)

BACK_OFF = (1.0, 2.0, 4.0, 8.0)
LONGEST_WAIT = 300


class Unavailable(EurovocKgError):
    """Asking again later may help."""

    def __init__(self, message: str, wait: float = 0.0) -> None:
        super().__init__(message)
        self.wait = wait


def retry_after(header: str | None) -> float:
    """The seconds that a Retry-After header asks for, be it a number or a date."""
    written = (header or "0").strip()
    try:
        if written.isdecimal():
            return float(written)
        return max(parsedate_to_datetime(written).timestamp() - time.time(), 0.0)
    except ValueError:
        return 0.0


def patiently(ask: Callable[[], T]) -> T:
    for pause in BACK_OFF:
        try:
            return ask()
        except Unavailable as error:
            if error.wait > LONGEST_WAIT:
                raise Unavailable(
                    f"{error}, and asks to wait {error.wait:.0f} s", error.wait
                ) from error
            logger.info("Trying again in %.0f s: %s.", max(pause, error.wait), error)
            time.sleep(max(pause, error.wait))
    return ask()


class Pace:
    """Keeps requests to a host apart."""

    def __init__(self) -> None:
        self.asked_for: dict[str, float] = {}
        """The gap that a host wants, as in its robots.txt."""
        self._latest: dict[str, float] = {}

    def wait(self, host: str, seconds: float) -> None:
        if host in self._latest:
            due = self._latest[host] + max(seconds, self.asked_for.get(host, 0.0))
            time.sleep(max(due - time.monotonic(), 0.0))
        self._latest[host] = time.monotonic()
