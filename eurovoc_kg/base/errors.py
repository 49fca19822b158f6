"""Errors whose message is written for the user: the cause, then the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class EurovocKgError(Exception):
    """The work could not be done."""


class InputError(EurovocKgError):
    """The input or the call was wrong, and nothing was changed."""


class BusyError(EurovocKgError):
    """Another command is writing to the workspace."""


class ReadOnlyError(BusyError):
    """The workspace is read-only. Commands that need not write can still run."""


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")


def not_one_of(what: str, given: str, choices: Iterable[str]) -> InputError:
    names = sorted(choices)
    nearest = get_close_matches(given, names, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    listing = f" Choose from: {', '.join(names)}." if names else ""
    return InputError(f"There is no {what} {given!r}.{hint}{listing}")
