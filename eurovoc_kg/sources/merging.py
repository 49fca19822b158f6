"""Merging two records of a document: the later one replaces only the fields that it states."""

from dataclasses import replace

from eurovoc_kg.base.document import Document


def merged(earlier: Document, later: Document) -> Document:
    """`later`, with the earlier text, title, date and subjects where it states none."""
    title, date = (later if _replaces(earlier, later, x) else earlier for x in ("title", "date"))
    subjects = later if later.states_subjects else earlier
    text = later if later.text or not earlier.text else earlier
    file = later if later.text and later.origin else earlier
    sources = {"title": title, "date": date, "language": text, "text": text}
    return replace(
        later,
        text=text.text,
        title=title.title,
        date=date.date,
        subjects=subjects.subjects,
        clears_subjects=subjects.clears_subjects,
        origin=file.origin,
        path=file.path,
        work=later.work or earlier.work,
        guessed=tuple(name for name, source in sources.items() if name in source.guessed),
    )


def _replaces(earlier: Document, later: Document, field: str) -> bool:
    """Whether the later value wins. A guessed value never replaces a stated one."""
    if field not in later.guessed:
        return bool(getattr(later, field))
    if getattr(earlier, field) and field not in earlier.guessed:
        return False
    is_same_file = later.origin and later.origin == earlier.origin
    return bool(getattr(later, field) or is_same_file)


def stated_fields(document: Document) -> dict[str, object]:
    """The fields that it states, with their values."""
    values: dict[str, object] = {
        name: value
        for name in ("text", "title", "date")
        if (value := getattr(document, name)) and (name == "text" or name not in document.guessed)
    }
    return values | ({"subjects": document.subjects} if document.states_subjects else {})
