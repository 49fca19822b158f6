"""Passages of a text with some words marked, and the boundaries of its sentences."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

Span = tuple[int, int]

_END = re.compile(
    r"(?<!\w)(?P<word>\w*+)(?P<mark>[.!?;])[\"”»’)]*(?P<space>[ \t]*)"
    r"(?=(?:« |[\"“«„(¿¡]|\d\d?\. )?(?P<next>\w+))|\n"
)
_TITLES = {"Mr", "Mrs", "Ms", "Dr", "Prof", "St", "No", "Nos", "Nr", "Art", "Abs", "Mme", "Sr"}
_LONG_SENTENCE = 300
_LONGEST_PASSAGE = 800
_WRAPPED_LINE = 45


@dataclass(frozen=True)
class Passage:
    text: str
    start: int
    """Where it begins in the document's `full_text`."""
    marks: list[Span]
    """Offsets in `text`, in order and without overlap."""

    @classmethod
    def of(cls, text: str, start: int, end: int, marked: Iterable[Span] = ()) -> Self:
        end = _end_of_piece(text, start, end)
        marks: list[Span] = []
        for first, last in sorted(marked):
            if start <= first and last <= end:
                if marks and first - start <= marks[-1][1]:
                    marks[-1] = (marks[-1][0], max(marks[-1][1], last - start))
                else:
                    marks.append((first - start, last - start))
        return cls(text[start:end].replace("\n", " "), start, marks)

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each piece with whether it is marked."""
        reached = 0
        for first, last in self.marks:
            yield self.text[reached:first], False
            yield self.text[first:last], True
            reached = last
        yield self.text[reached:], False

    def marked(self, mark: Callable[[str], str] = "**{}**".format) -> str:
        return "".join(mark(piece) if is_marked else piece for piece, is_marked in self.pieces())


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence is. Legal ones are long, so a paragraph or a long clause counts too.

    Anything still too long to quote, such as a text without punctuation, is cut into pieces.
    """
    cuts = [0]
    for end in _END.finditer(text):
        if _ends_sentence(text, end, end.start() - cuts[-1]):
            cuts += _ends_of_pieces(text, cuts[-1], end.end())
    cuts += _ends_of_pieces(text, cuts[-1], len(text))
    spans = []
    for start, stop in pairwise(cuts):
        piece = text[start:stop]
        if piece.strip():
            spans.append((stop - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def _ends_of_pieces(text: str, start: int, end: int) -> Iterator[int]:
    while start < end:
        start = _end_of_piece(text, start, end)
        yield start


def _end_of_piece(text: str, start: int, end: int) -> int:
    """`end`, or if that is too far, the last comma or space within reach."""
    reach = start + _LONGEST_PASSAGE
    if end <= reach:
        return end
    found = (text.rfind(mark, start + _LONGEST_PASSAGE // 2, reach) for mark in (", ", " "))
    return next((at + 1 for at in found if at >= 0), reach)


def _ends_sentence(text: str, end: re.Match[str], length: int) -> bool:
    if not end["mark"]:
        before = text[max(end.start() - 20, 0) : end.start()].rstrip(" \t")[-1:]
        after = text[end.end() : end.end() + 1]
        return not (length > _WRAPPED_LINE and before.isalnum() and after.islower())
    word, opens = end["word"], end["next"][0].isupper()
    # Exports lose the space between paragraphs: "incident.Trein". "ASP.NET" is no such case.
    is_glued = word[-2:].islower() and word != "www" and end["next"].istitle()
    if not (end["space"] or is_glued):
        return False
    if end["mark"] == ";":
        return length > _LONG_SENTENCE or opens
    # Initials, "p. 5", "Mr. Smith" and the German "10. August" do not end one.
    is_short = len(word) == 1 or word in _TITLES or (word.isdigit() and len(word) < 3)
    return opens and not (end["mark"] == "." and is_short)
