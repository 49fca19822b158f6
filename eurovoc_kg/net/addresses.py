"""Web addresses: whether they are valid and public, and how they are shown."""

import ipaddress
import socket
from typing import NamedTuple

import httpx

from eurovoc_kg.net.errors import Refused

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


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


def joined(base: str, link: str) -> str:
    try:
        return str(httpx.URL(base).join(link))
    except (httpx.InvalidURL, ValueError):
        return link


def checked_url(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        is_web = url.scheme in ("http", "https") and url.host and (url.port or 0) < 1 << 16
    except (httpx.InvalidURL, ValueError):
        is_web = False
    if not is_web:
        raise Refused(f"{without_credentials(address)[:100]!r} is not an http or https address")
    return url
