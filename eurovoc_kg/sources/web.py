"""Fetching from the web politely, and never on behalf of a stranger from a private address."""

import ipaddress
import socket
import time
import urllib.request
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import PurePosixPath
from typing import NamedTuple, Self

import httpx
import webencodings

from eurovoc_kg.decoding import MAX_TEXT
from eurovoc_kg.errors import EurovocKgError
from eurovoc_kg.sources.files import File, in_memory
from eurovoc_kg.sources.formats import with_suffix
from eurovoc_kg.sources.patience import Pace, Unavailable, retry_after

AGENT = f"eurovoc-kg/{version('eurovoc-kg')}"
MAX_REPLY = 2 * MAX_TEXT
_MOST_REDIRECTS = 10
_SECONDS_A_REPLY = 300
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_SUFFIXES = {
    "application/xhtml+xml": ".html",
    "text/csv": ".csv",
    "text/html": ".html",
    "text/tab-separated-values": ".tsv",
}
_NAMED_FORMATS = (".csv", ".tsv", ".xlsx", ".docx")


class Refused(EurovocKgError):
    """Asking again would give the same answer."""


class Host(NamedTuple):
    addresses: list[str]
    is_public: bool


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or carried or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def resolve(name: str) -> Host:
    found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    return Host(addresses, all(map(is_public, addresses)))


def without_credentials(address: str) -> str:
    scheme, slashes, rest = address.partition("://")
    authority, slash, path = rest.partition("/")
    return f"{scheme}{slashes}{authority.rpartition('@')[2]}{slash}{path}"


@dataclass(frozen=True)
class Reply:
    address: str
    """Where the redirects ended."""
    status: int
    headers: httpx.Headers
    content: bytes
    public_only: bool
    """Whether a public host had a say in it, so that its links must stay public."""

    def checked(self) -> Self:
        """Raises unless it is the content that was asked for."""
        answer = f"the server answered {self.status} {httpx.codes.get_reason_phrase(self.status)}"
        if self.status in (202, 408, 429) or self.status >= 500:
            raise Unavailable(answer, retry_after(self.headers.get("Retry-After")))
        if self.status != httpx.codes.OK:
            raise Refused(answer)
        return self

    def as_file(self, name: str = "", suffix: str | None = None) -> File:
        described = httpx.Response(
            200, headers={"Content-Type": self.headers.get("Content-Type", "")}
        )
        charset = described.charset_encoding
        charset = charset if charset and webencodings.lookup(charset) else None
        media_type = described.headers["Content-Type"].partition(";")[0].strip().lower()
        path = PurePosixPath(name.removesuffix(".gz").strip(".") or "page")
        file = in_memory(path.stem, self.address, self.content, charset)
        if self.content.startswith(b"%PDF-"):
            return with_suffix(file)
        by_name = path.suffix.lower() if path.suffix.lower() in _NAMED_FORMATS else None
        return with_suffix(file, suffix or _SUFFIXES.get(media_type) or by_name)


class Web:
    def __init__(self, seconds_between: float = 0.0) -> None:
        # A connection is made to an address, so it must not be reused for another name.
        limits = httpx.Limits(max_keepalive_connections=0)
        # A client with a transport of its own ignores the proxies in the environment.
        self._direct = httpx.Client(transport=httpx.HTTPTransport(limits=limits))
        self._by_proxy = httpx.Client()
        self._seconds_between = seconds_between
        self.pace = Pace()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._direct.close()
        self._by_proxy.close()

    def get(
        self,
        address: str,
        headers: Mapping[str, str] | None = None,
        *,
        public_only: bool = False,
        before: Callable[[str, bool], str] = lambda address, public_only: address,
    ) -> Reply:
        """Follow redirects. `before` sees each address first, and may change or refuse it.

        What the user typed may be anywhere. Once a public host has spoken, only public ones follow.
        """
        for _ in range(_MOST_REDIRECTS):
            url = _checked_url(before(str(_checked_url(address)), public_only))
            reply = self._exchange(url, headers or {}, public_only)
            if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                return reply
            address, public_only = joined(str(url), reply.headers["Location"]), reply.public_only
        raise Refused(f"it redirects more than {_MOST_REDIRECTS} times")

    def _exchange(self, url: httpx.URL, headers: Mapping[str, str], public_only: bool) -> Reply:
        name = url.raw_host.decode()
        proxies = urllib.request.getproxies()
        is_proxied = bool({url.scheme, "all"} & proxies.keys()) and not urllib.request.proxy_bypass(
            name
        )
        try:
            host = resolve(name)
        except (OSError, UnicodeError) as error:
            # Behind a proxy, public names often do not resolve, while private ones do.
            if not is_proxied or "." not in name:
                raise Unavailable(f"the host {url.host} was not found") from error
            host = Host([], is_public=True)
        if public_only and not host.is_public:
            raise Refused(f"a public host may not lead to the private address {url.host}")
        self.pace.wait(name, self._seconds_between if host.is_public else 0.0)
        # Connecting to the address that was checked leaves a name no second chance to change.
        targets = [url] if is_proxied else [url.copy_with(host=a) for a in host.addresses]
        client = self._by_proxy if is_proxied else self._direct
        for target in targets:
            request = httpx.Request(
                "GET",
                target,
                headers={"User-Agent": AGENT, "Host": url.netloc.decode(), **headers},
                extensions={
                    "sni_hostname": name,
                    "timeout": httpx.Timeout(60, connect=15).as_dict(),
                },
            )
            try:
                status, reply_headers, content = _transfer(client, request)
            except httpx.HTTPError as error:
                is_unreachable = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                if not is_unreachable or target is targets[-1]:
                    raise Unavailable(
                        f"the request failed ({str(error) or 'timed out'})"
                    ) from error
            else:
                break
        shown = without_credentials(str(url))
        return Reply(shown, status, reply_headers, content, public_only or host.is_public)


def _transfer(client: httpx.Client, request: httpx.Request) -> tuple[int, httpx.Headers, bytes]:
    deadline, content = time.monotonic() + _SECONDS_A_REPLY, bytearray()
    with closing(client.send(request, stream=True)) as response:
        announced = response.headers.get("Content-Length", "")
        is_too_large = announced.isdecimal() and int(announced) > MAX_REPLY
        for chunk in () if is_too_large else response.iter_bytes():
            content += chunk
            if is_too_large := len(content) > MAX_REPLY:
                break
            if time.monotonic() > deadline:
                raise Unavailable(f"the reply took more than {_SECONDS_A_REPLY} s")
    if is_too_large:
        raise Refused(f"it is larger than the limit of {MAX_REPLY // 10**6} MB")
    return response.status_code, response.headers, bytes(content)


def joined(base: str, link: str) -> str:
    try:
        return str(httpx.URL(base).join(link))
    except (httpx.InvalidURL, ValueError):
        return link


def _checked_url(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        is_web = url.scheme in ("http", "https") and url.host and (url.port or 0) < 1 << 16
    except (httpx.InvalidURL, ValueError):
        is_web = False
    if not is_web:
        raise Refused(f"{address[:100]!r} is not an http or https address")
    return url
