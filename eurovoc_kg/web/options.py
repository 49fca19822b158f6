"""The options of `serve`, and the server's fixed limits."""

import ipaddress
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eurovoc_kg.base.errors import InputError

# In bytes or characters. They bound the memory and time that one request can take.
LARGEST_BODY = 10_000_000
LARGEST_UPLOAD = 100_000_000
LONGEST_TEXT = 1_000_000
LONGEST_QUERY = 100_000
LARGEST_RESULT = 250_000_000

# A full collection would walk millions of labels, and hold up every request meanwhile.
GARBAGE_THRESHOLDS = (50_000, 20, 1000)

UPLOADS = "/desk/files"
"""The only path that takes `LARGEST_UPLOAD`, and only from those who may write."""

_NAME = r"[A-Za-z0-9_.-]+"
_HOST = rf"({_NAME}|\[[0-9A-Fa-f:]+\])(:\d+)?"
_SHORTEST_TOKEN = 12


@dataclass(frozen=True)
class ServerOptions:
    workspace: Path
    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = None
    read_only: bool = False
    names: Sequence[str] = ()
    """Host names under which the server is reached, as behind a proxy."""
    origins: Sequence[str] = ()
    """Sites whose scripts may read /sparql."""
    services: Sequence[str] = ()
    """Hosts that SERVICE may call, each with its port if addresses name one."""
    query_seconds: float = 30
    query_megabytes: int = 2000

    def __post_init__(self) -> None:
        for option, values, pattern, example in (
            ("--allow-host", self.names, _NAME, "kg.example.org"),
            ("--allow-origin", self.origins, rf"\*|https?://{_HOST}", "https://example.org"),
            ("--allow-service", self.services, _HOST, "query.wikidata.org"),
        ):
            for value in values:
                if not re.fullmatch(pattern, value):
                    raise InputError(f"{option} takes a value like {example}, not {value!r}.")
        if self.token is not None and len(self.token) < _SHORTEST_TOKEN:
            raise InputError(f"A token needs at least {_SHORTEST_TOKEN} characters.")
        if not (self.query_seconds > 0 and self.query_megabytes > 0):
            raise InputError("The time and the memory of a query must be more than 0.")

    @property
    def is_private(self) -> bool:
        """Whether only this machine can reach the server."""
        address = ip_address(self.host)
        return not self.names and (address.is_loopback if address else self.host == "localhost")

    @property
    def is_writable(self) -> bool:
        """Whether the file system lets the server write to the workspace."""
        return os.access(self.workspace, os.W_OK)

    @property
    def takes_writes(self) -> bool:
        return not self.read_only and (self.is_private or self.token is not None)


def too_large(limit: int) -> str:
    return f"The server takes {limit // 10**6} MB at most in one upload or request."


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None
