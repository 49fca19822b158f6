"""Why a request failed. Each message is a clause, for the caller to put after the address."""

from eurovoc_kg.base.errors import EurovocKgError


class Refused(EurovocKgError):
    """Asking again would give the same answer."""


class Unavailable(EurovocKgError):
    """Asking again later may help. `wait` is the seconds that the server asked for."""

    def __init__(self, message: str, wait: float = 0.0) -> None:
        super().__init__(message)
        self.wait = wait


class NoAnswer(Unavailable):
    """The host is unknown, cannot be reached, or is not the service that was expected."""


class TimedOut(NoAnswer):
    """The server did not answer in time."""
