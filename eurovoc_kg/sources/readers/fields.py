"""Which column or key holds which part of a document, and how a cell lists subjects."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import first_few

# The likelier name first, spelt as `plain_name` leaves it.
USUAL_NAMES = {
    "id": "id celex celexnumber celexid celexno documentid docid identifier documentnumber "
    "numérocelex celexnummer númerocelex numerocelex identifiant reference work "
    "filename file uri url",
    "text": "text fulltext content body documenttext abstract summary description "
    "texte texto testo tekst",
    "title": "title documenttitle headline titre titel título titolo tytuł",
    "language": "language lang languagecode langue sprache idioma lingua taal",
    "date": "date dateofdocument documentdate datedocument publicationdate dateofpublication "
    "published datedudocument datumdesdokuments datum fecha year",
    "subjects": "eurovocdescriptor eurovocdescriptors eurovoc eurovocconcepts eurovocids "
    "eurovocid descripteureurovoc eurovocdeskriptor descriptoreurovoc eurovoc1 subjects "
    "subjecturis descriptors descriptor descriptorids descriptorid descriptor1 concepts concept "
    "subject subject1 labels keywords tags keyword1",
}
_ABSTRACTS = ("abstract", "summary", "description")
_NAMES = {field: names.split() for field, names in USUAL_NAMES.items()}
_CODE = re.compile(r"<?\w+://\S+|\d+|c_[0-9a-f]+")
# An id that a spreadsheet has formatted as a number: 1006.0, 1.006 or 1,006.
_AS_NUMBER = re.compile(r"(\d+)\.00?|(\d{1,3})[.'](\d{3})|(\d)[, ](0\d\d)")
_ONE_OR_TWO = re.compile(r"\d[, ]\d{3}")
_LISTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^\s,\[\]]+)""")


@lru_cache(maxsize=4096)
def plain_name(written: str) -> str:
    return "".join(filter(str.isalnum, written)).casefold()


def match_fields(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """The position of each field that `names` has, the user's choice before the usual names."""
    plain = [plain_name(name) if len(name) < 100 else "" for name in names]
    picked = {field: plain_name(name) for field, name in chosen.items()}
    found = {field: plain.index(name) for field, name in picked.items() if name in plain}
    for field, usual in _NAMES.items():
        free = (name for name in usual if name in plain and name not in picked.values())
        if field not in chosen and (name := next(free, None)):
            found[field] = plain.index(name)
    return found


def no_known_column(header: Sequence[str], chosen: Mapping[str, str]) -> str:
    """Why a table with these columns cannot be read."""
    names = first_few([repr(cell[:30]) for cell in header if cell.strip()], 12)
    if chosen:
        wanted = " and ".join(map(repr, chosen.values()))
        return f"it has no header with {wanted} and a text or title. Its columns are {names}"
    return (
        f"none of its columns ({names}) is known to hold a text or title. "
        "Name them, as in --column text=NAME --column subjects=NAME"
    )


def guessed_text(names: Sequence[str], chosen: Mapping[str, str]) -> tuple[str, ...]:
    """("text",) if the text is only an abstract, which must not replace a full text."""
    at = match_fields(names, chosen).get("text")
    is_abstract = at is not None and plain_name(names[at]) in _ABSTRACTS
    return ("text",) if is_abstract and "text" not in chosen else ()


def subject_columns(names: Sequence[str]) -> list[str]:
    """The names that may hold subjects, the likeliest first. Numbered ones count once."""
    written = {plain_name(name): name.strip() for name in names if len(name) < 100}
    usual = [name for name in _NAMES["subjects"] if name in written]
    return [written[name] for name in usual if not (name.endswith("1") and name[:-1] in usual)]


def check_subject_column(names: Sequence[str], values: Iterable[object]) -> None:
    """Raises InputError if "Subject" may be a mail's subject line, and another column fits too."""
    first, *others = subject_columns(names) or [""]
    is_doubtful = others and plain_name(first) == "subject"
    if is_doubtful and any(isinstance(x, str) and x.strip() and not codes_in(x) for x in values):
        raise InputError(
            f"its subjects may be in {first!r} or in {others[0]!r}. "
            "Say which with --column subjects=NAME"
        )


def codes_in(cell: str) -> tuple[str, ...]:
    """Its ids and IRIs, if it holds nothing else."""
    tokens = [token for token in re.split(r"[\s,;|]+", cell) if token]
    return tuple(t.strip("<>") for t in tokens) if all(map(_CODE.fullmatch, tokens)) else ()


def split_subjects(cell: str) -> tuple[str, ...]:
    """The subjects in a cell. Labels may hold commas, so other separators are tried first."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    if number := _AS_NUMBER.fullmatch(cell):
        return ("".join(filter(None, number.groups())),)
    if _ONE_OR_TWO.fullmatch(cell):
        one, two = cell[0] + cell[2:], f"{cell[0]};{cell[2:]}"
        raise InputError(f"its subjects {cell!r} can be read two ways; write {one} or {two}")
    if cell.startswith("[") and cell.endswith("]"):  # A list, as a data frame writes it.
        return tuple("".join(item) for item in _LISTED.findall(cell))
    if codes := codes_in(cell):
        return codes
    parts = re.split(r"[;|\n\t]" if re.search(r"[;|\n\t]", cell) else ",", cell)
    return tuple(filter(None, map(str.strip, parts)))
