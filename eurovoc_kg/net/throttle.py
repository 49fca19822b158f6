"""Keeping the requests to a host apart."""

import time


class Throttle:
    def __init__(self) -> None:
        self.asked_for: dict[str, float] = {}
        """The gap that a host wants, as in its robots.txt."""
        self._latest: dict[str, float] = {}

    def wait(self, host: str, seconds: float) -> None:
        if host in self._latest:
            due = self._latest[host] + max(seconds, self.asked_for.get(host, 0.0))
            time.sleep(max(due - time.monotonic(), 0.0))
        self._latest[host] = time.monotonic()
