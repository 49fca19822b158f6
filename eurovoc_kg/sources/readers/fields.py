"""Which column or key holds which part of a document, and how a cell lists subjects."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

# The likelier name first, spelt as `plain_name` leaves it.
USUAL_NAMES = {
    "id": "id celex celexnumber celexid celexno documentid docid identifier documentnumber "
    "numérocelex celexnummer númerocelex numerocelex identifiant reference work uri url",
    "text": "text fulltext content body documenttext abstract summary description "
    "texte texto testo tekst",
    "title": "title documenttitle headline titre titel título titolo tytuł",
    "language": "language lang languagecode langue sprache idioma lingua taal",
    "date": "date dateofdocument documentdate datedocument publicationdate dateofpublication "
    "published datedudocument datumdesdokuments datum fecha year",
    "subjects": "subjects subject subjecturis eurovocdescriptor eurovocdescriptors eurovoc "
    "eurovocconcepts eurovocids eurovocid descriptors descriptor descriptorids descriptorid "
    "concepts concept descripteureurovoc eurovocdeskriptor descriptoreurovoc labels keywords tags "
    "subject1 descriptor1 eurovoc1 keyword1",
}
# An export's "Subject" is EUR-Lex's own list of subject matters, so EuroVoc columns go first.
_NAMES = {
    field: sorted(names.split(), key=lambda name: "eurovoc" not in name)
    for field, names in USUAL_NAMES.items()
}
_CODE = re.compile(r"<?\w+://\S+|\d+|c_[0-9a-f]+")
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


def split_subjects(cell: str) -> tuple[str, ...]:
    """Commas part subjects only where nothing plainer does, since labels may hold them."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):  # A list, as a data frame writes it.
        return tuple("".join(item) for item in _LISTED.findall(cell))
    codes = [token for token in re.split(r"[\s,;|]+", cell) if token]
    if all(map(_CODE.fullmatch, codes)):
        return tuple(code.strip("<>") for code in codes)
    parts = re.split(r"[;|\n\t]" if re.search(r"[;|\n\t]", cell) else ",", cell)
    return tuple(filter(None, map(str.strip, parts)))
