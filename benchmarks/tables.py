"""Markdown tables that are printed a row at a time, and go on after a row that fails."""

from collections.abc import Iterator
from contextlib import contextmanager

failed: list[str] = []
"""The names of the rows that failed."""


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|", flush=True)


def row(*cells: object) -> None:
    print("|", " | ".join(str(cell).replace("|", "\\|") for cell in cells), "|", flush=True)


@contextmanager
def going_on(name: str) -> Iterator[None]:
    """An error in the block becomes a row."""
    try:
        yield
    except Exception as error:
        failed.append(name)
        row(name, f"FAILED: {error!r:.400}")


def exit_status() -> int:
    if failed:
        print(f"\nFailed: {'; '.join(dict.fromkeys(failed))}.")
    return 1 if failed else 0


def seconds(value: float) -> str:
    return f"{1000 * value:.0f} ms" if value < 1 else f"{value:.{2 if value < 10 else 1}f} s"
