"""The text layer of a PDF, without running heads and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator

import pypdfium2

from eurovoc_kg.base.decoding import MAX_TEXT, TOO_LONG
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.readers.eurlex import consolidated_version, without_marks
from eurovoc_kg.sources.reading import Located, Options, named
from eurovoc_kg.text.celex import act_title, celex_from_title, opens_an_act

_MAX_FILE = 10 * MAX_TEXT
_MARGIN_LINES = 3
# How PDFium reports a hyphen that only ends a line.
_BROKEN_WORD = re.compile("[\ufffe\x02\xad](?:\r\n)?")
_WRAPPED = re.compile(r"\n(?<=[^\n]{40}[^.:;\n]\n)(?=(\w))")
_L_SERIES = re.compile(r"\bL ?\d+/\d+\b|\bOJ L,|ELI: ?http://data\.europa\.eu/eli/")


def read(file: File, options: Options) -> Iterator[Located]:
    stated_title, pages = _pages(file)
    margins = "\n".join(line for page in pages[:2] for line in _margins(page))
    text = without_marks("\n".join(_without_running_heads(pages)))
    if not any(map(str.isalpha, text)):
        raise InputError("it has no text, so it is probably a scan. Run OCR on it first")
    lines = text[:6000].splitlines()
    start = next((at for at, line in enumerate(lines[:15]) if opens_an_act(line)), None)
    work, language = consolidated_version(margins) or ("", "")
    if start is None:
        title = stated_title if _is_title(stated_title, " ".join(lines)) else lines[0][:300]
    else:
        title = act_title(lines[start:])
        if work:  # What stands above the title of a consolidated text is a disclaimer.
            text = text[text.index(lines[start]) :]
        elif _L_SERIES.search(margins):
            work = celex_from_title(title)
    yield named(file, Document(work, _WRAPPED.sub(_joined, text), language, title))


def _joined(line_end: re.Match[str]) -> str:
    """A space if the next line starts in lower case, and so continues this one; else a newline."""
    return " " if line_end[1].islower() else "\n"


def _pages(file: File) -> tuple[str, list[list[str]]]:
    content = file.read(_MAX_FILE + 1)
    if len(content) > _MAX_FILE:
        raise InputError(f"it is larger than the limit of {_MAX_FILE // 10**6} MB")
    pages, length = [], 0
    try:
        with pypdfium2.PdfDocument(content) as pdf:
            for page in pdf:
                text = _BROKEN_WORD.sub("", page.get_textpage().get_text_range())
                page.close()
                length += len(text)
                if length > MAX_TEXT:
                    raise InputError(TOO_LONG)
                pages.append([" ".join(x.split()) for x in text.splitlines() if x.strip()])
            return pdf.get_metadata_value("Title").strip(), pages
    except pypdfium2.PdfiumError as error:
        cause = "protected by a password" if "password" in str(error) else "damaged, or not a PDF"
        raise InputError(f"it is {cause}") from error


def _is_title(stated: str, opening: str) -> bool:
    """Whether the PDF's title field is a real title, and not a file name or typesetter's code."""
    words = stated.casefold().split()
    is_prose = len(words) > 1 and not re.search(r"\d{5}|\.\w{3,4}$|_", stated)
    return is_prose or (bool(words) and " ".join(words) in opening.casefold())


def _margins(page: list[str]) -> list[str]:
    return page[:_MARGIN_LINES] + page[-_MARGIN_LINES:]


def _without_running_heads(pages: list[list[str]]) -> Iterator[str]:
    def shape(line: str) -> str:
        # Left and right pages mirror each other, and the page number changes.
        return " ".join(sorted(re.sub(r"\d+", "0", line).split()))

    seen = Counter(found for page in pages for found in set(map(shape, _margins(page))))
    running = {found for found, times in seen.items() if times >= max(3, 0.6 * len(pages))}
    for page in pages:
        margins = _margins(page) if len(page) > 2 * _MARGIN_LINES else []
        yield from (line for line in page if line not in margins or shape(line) not in running)
