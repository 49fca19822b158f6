"""The HTTP client. It spaces its requests, and follows no public link to a private address."""

import ssl
import time
import urllib.request
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from typing import Self

import httpx

from eurovoc_kg.base.decoding import MAX_TEXT
from eurovoc_kg.net import addresses
from eurovoc_kg.net.addresses import Host, checked_url, joined, without_credentials
from eurovoc_kg.net.errors import NoAnswer, Refused, TimedOut, Unavailable
from eurovoc_kg.net.retry import retry_after

AGENT = f"eurovoc-kg/{version('eurovoc-kg')}"
MAX_REPLY = 2 * MAX_TEXT
_MOST_REDIRECTS = 10
_SECONDS_TO_CONNECT = 15
_SECONDS_OF_SILENCE = 60
_SECONDS_A_REPLY = 300

Headers = Mapping[str, str]
AddressCheck = Callable[[str, bool], str]
Opened = tuple["Reply", Iterator[bytes]]


@dataclass(frozen=True)
class Reply:
    address: str
    """Where the redirects ended."""
    status: int
    headers: httpx.Headers
    public_only: bool
    """Whether a public host sent it or redirected to it. Then its links must be public too."""
    content: bytes = b""

    @property
    def status_line(self) -> str:
        return f"{self.status} {httpx.codes.get_reason_phrase(self.status)}".strip()

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "")

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    def failure(self, message: str) -> Unavailable | Refused:
        """The error for this status: Unavailable if a retry may help, otherwise Refused."""
        if self.status in (408, 429) or self.status >= 500:
            return Unavailable(message, retry_after(self.headers.get("Retry-After")))
        return Refused(message)

    def checked(self) -> Self:
        """Returns the reply if it has the requested content, and raises otherwise."""
        answer = f"the server answered {self.status_line}"
        if "X-Amzn-Waf-Action" in self.headers:
            raise Refused("the site admits only browsers; save the page and give the file")
        if self.status == httpx.codes.ACCEPTED:
            raise Unavailable(answer, retry_after(self.headers.get("Retry-After")))
        if self.status != httpx.codes.OK:
            raise self.failure(answer)
        return self


class Client:
    """Each method makes one attempt, and raises Unavailable or Refused if no reply comes whole."""

    def __init__(self, seconds_between: float = 0.0, agent: str = AGENT) -> None:
        self.crawl_delays: dict[str, float] = {}
        """The seconds between requests that each host asks for in its robots.txt."""
        self._last_request: dict[str, float] = {}
        self._seconds_between = seconds_between
        self._agent = agent

    def get(
        self,
        address: str,
        headers: Headers | None = None,
        *,
        public_only: bool = False,
        before: AddressCheck | None = None,
    ) -> Reply:
        """The whole reply. The arguments are those of `stream`."""
        with self.stream(address, headers, public_only=public_only, before=before) as opened:
            return _whole(*opened, _SECONDS_A_REPLY)

    @contextmanager
    def stream(
        self,
        address: str,
        headers: Headers | None = None,
        *,
        public_only: bool = False,
        before: AddressCheck | None = None,
    ) -> Iterator[Opened]:
        """The reply to a GET after any redirects, and its content in chunks.

        `before` sees each address first, and may change or refuse it. The first address may be
        private, but a redirect from a public host must lead to a public host.
        """
        for _ in range(_MOST_REDIRECTS):
            url = checked_url(address)
            url = checked_url(before(str(url), public_only)) if before else url
            with self._open("GET", url, headers or {}, public_only=public_only) as (reply, chunks):
                if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                    yield reply, chunks
                    return
            address, public_only = joined(str(url), reply.headers["Location"]), reply.public_only
        raise Refused(f"it redirects more than {_MOST_REDIRECTS} times")

    def send(
        self,
        method: str,
        address: str,
        headers: Headers,
        content: bytes | Iterable[bytes],
        timeout: float,
    ) -> Reply:
        """The whole reply. A redirect is not followed: it would take the data to another host."""
        with self._open(method, checked_url(address), headers, content, timeout) as opened:
            return _whole(*opened, timeout)

    @contextmanager
    def _open(
        self,
        method: str,
        url: httpx.URL,
        headers: Headers,
        content: bytes | Iterable[bytes] | None = None,
        timeout: float = _SECONDS_OF_SILENCE,
        public_only: bool = False,
    ) -> Iterator[Opened]:
        name = url.raw_host.decode()
        host, is_proxied = _route(url)
        if public_only and not host.is_public:
            raise Refused(f"a public host may not lead to the private address {url.host}")
        self._pause(name, self._seconds_between if host.is_public else 0.0)
        # Connect to the IP address that was checked, since a second lookup could give another.
        targets = [url] if is_proxied else [url.copy_with(host=a) for a in host.addresses]
        headers = {"User-Agent": self._agent, "Host": url.netloc.decode(), **headers}
        limits = httpx.Timeout(timeout, connect=min(timeout, _SECONDS_TO_CONNECT))
        extensions = {"sni_hostname": name, "timeout": limits.as_dict()}
        requests = [
            httpx.Request(method, target, headers=headers, content=content, extensions=extensions)
            for target in targets
        ]
        with (
            _explained(timeout),
            # A new client each time, so that a connection is not reused for another host name.
            httpx.Client(verify=self._tls, trust_env=is_proxied) as client,
            closing(_first_reachable(client, requests)) as response,
        ):
            shown, public_only = without_credentials(str(url)), public_only or host.is_public
            reply = Reply(shown, response.status_code, response.headers, public_only)
            yield reply, response.iter_bytes()

    def _pause(self, host: str, seconds: float) -> None:
        if host in self._last_request:
            due = self._last_request[host] + max(seconds, self.crawl_delays.get(host, 0.0))
            time.sleep(max(due - time.monotonic(), 0.0))
        self._last_request[host] = time.monotonic()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return httpx.create_ssl_context()


def _route(url: httpx.URL) -> tuple[Host, bool]:
    """The host, and whether it is reached through a proxy."""
    name = url.raw_host.decode()
    has_proxy = bool({url.scheme, "all"} & urllib.request.getproxies().keys())
    is_proxied = has_proxy and not urllib.request.proxy_bypass(name)
    try:
        return addresses.resolve(name), is_proxied
    except (OSError, UnicodeError) as error:
        if not is_proxied:
            raise NoAnswer(f"the host {url.host} was not found") from error
        # Behind a proxy, names often do not resolve. One without a dot is on a private network.
        return Host([], is_public="." in name), True


def _first_reachable(client: httpx.Client, requests: list[httpx.Request]) -> httpx.Response:
    for request in requests[:-1]:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return client.send(request, stream=True)
    return client.send(requests[-1], stream=True)


@contextmanager
def _explained(timeout: float) -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        reason = str(error).rstrip(".") or type(error).__name__
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            raise NoAnswer(f"it cannot be reached ({reason})") from error
        if isinstance(error, httpx.TimeoutException):
            raise TimedOut(f"it did not answer within {timeout:g} s") from error
        raise Unavailable(f"its reply was cut off ({reason})") from error


def _whole(reply: Reply, chunks: Iterator[bytes], seconds: float) -> Reply:
    too_large = Refused(f"it is larger than the limit of {MAX_REPLY // 10**6} MB")
    announced = reply.headers.get("Content-Length", "")
    if announced.isdecimal() and int(announced) > MAX_REPLY:
        raise too_large
    deadline, content = time.monotonic() + seconds, bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > MAX_REPLY:
            raise too_large
        if time.monotonic() > deadline:
            raise TimedOut(f"it did not answer within {seconds:g} s")
    return replace(reply, content=bytes(content))
