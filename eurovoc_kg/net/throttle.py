"""Pauses between the requests to one host."""

import time


class Throttle:
    def __init__(self) -> None:
        self.asked_for: dict[str, float] = {}
        """The seconds between requests that each host asks for in its robots.txt."""
        self._latest: dict[str, float] = {}

    def wait(self, host: str, seconds: float) -> None:
        if host in self._latest:
            due = self._latest[host] + max(seconds, self.asked_for.get(host, 0.0))
            time.sleep(max(due - time.monotonic(), 0.0))
        self._latest[host] = time.monotonic()
