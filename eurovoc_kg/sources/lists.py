"""Arguments that are either a value, or a file with one value a line."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from eurovoc_kg.base.decoding import read_text
from eurovoc_kg.base.errors import InputError


def several(values: Sequence[str]) -> Sequence[str]:
    """The values as a sequence. A single string counts as one value."""
    return [values] if isinstance(values, str) else values


def listed(arguments: Iterable[str], is_value: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Each value, preceded by a prefix for error messages: its file and line, or nothing."""
    for argument in map(str, arguments):
        path = Path(argument).expanduser()
        if is_value(argument) or len(argument) > 255 or not path.is_file():
            yield "", argument.strip()
            continue
        try:
            with path.open("rb") as file:
                lines = read_text(file).splitlines()
        except InputError as error:
            raise InputError(f"{path} is not a list in UTF-8 text.") from error
        values = [(n, line.strip().strip('",;\t')) for n, line in enumerate(lines, start=1)]
        values = [(n, value) for n, value in values if value and not value.startswith("#")]
        first = values[0][1] if len(values) > 1 else ""
        if first.replace(" ", "").isalpha() and not is_value(first):
            del values[0]  # The heading of a spreadsheet's column.
        if not values:
            raise InputError(f"{path} lists nothing.")
        yield from ((f"{path}, line {number}: ", value) for number, value in values)
