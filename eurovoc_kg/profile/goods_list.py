"""An entry of a list of goods codes."""

from typing import NamedTuple


class Goods(NamedTuple):
    code: str
    """Digits only. The first four are the heading."""
    language: str
    description: str
    uri: str = ""
