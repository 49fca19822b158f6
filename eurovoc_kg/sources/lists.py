"""Arguments that are either a value, or a file with one value a line."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from eurovoc_kg.base.decoding import read_text
from eurovoc_kg.base.errors import InputError


def several(values: Sequence[str]) -> Sequence[str]:
    """A lone string is one value, and not its letters."""
    return [values] if isinstance(values, str) else values


def listed(arguments: Iterable[str], is_value: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Each value, after the words with which a message about it should open."""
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
        if (
            len(values) > 1
            and not is_value(values[0][1])
            and values[0][1].replace(" ", "").isalpha()
        ):
            del values[0]  # The heading of a spreadsheet's column.
        if not values:
            raise InputError(f"{path} lists nothing.")
        yield from ((f"{path}, line {number}: ", value) for number, value in values)
