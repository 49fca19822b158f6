"""The descriptors that the labels in a sheet's row name, and what a wrong label may mean."""

from difflib import get_close_matches

from eurovoc_kg.api import confirming
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.search.concepts import ConceptFinder
from eurovoc_kg.sources.readers.sheet import SheetRow
from eurovoc_kg.thesaurus.lookup import name_keys

_LIKELY, _ALIKE = 3, 0.75
"""How many meanings of an unknown label are named, and how alike their spelling must be."""


def row_subjects(contents: Contents, row: SheetRow) -> list[str]:
    """The IRIs that a row names. The error names each label that is wrong, and what it may mean."""
    thesaurus, language = contents.thesaurus, row.code.label_language if row.code else "en"
    shown = [thesaurus.numbers[iri] for iri in row.uris if iri in thesaurus.numbers]
    keys = name_keys(thesaurus.label(concept, language) for concept in shown)
    as_written = {key: thesaurus.iris[concept] for key, concept in zip(keys, shown, strict=True)}

    def is_known(name: str) -> bool:
        return bool(confirming.lookup_for(contents, name, language).candidates(name, language))

    subjects, faults = [], []
    for name, key in zip(row.descriptors, name_keys(row.descriptors), strict=True):
        parts = [part.strip() for part in name.split(",") if part.strip()]
        name = as_written.get(key, name) if keys.count(key) == 1 else name
        for part in [name] if is_known(name) or not any(map(is_known, parts)) else parts:
            try:
                if not is_known(part):
                    raise InputError(
                        f"{part!r} is no descriptor.{_likely(contents, part, language)}"
                    )
                subjects.append(confirming.descriptor(contents, part, language))
            except InputError as error:
                faults.append(str(error))
    if faults:
        raise InputError(f"{' '.join(faults)} Correct the row, and add the sheet again")
    return list(dict.fromkeys(subjects))


def _likely(contents: Contents, name: str, language: str) -> str:
    """A question that names the descriptors spelt most like it, or those that have its words."""
    thesaurus, finder = contents.thesaurus, ConceptFinder(contents.lookup)
    labels, _, positions = contents.lookup.labels(language)
    alike = get_close_matches(name_keys([name])[0], positions, _LIKELY, _ALIKE)
    concepts = [x for key in alike for x in thesaurus.in_use(labels[positions[key][0]].concept)]
    concepts += [thesaurus.numbers[x.uri] for x in finder.find(name, [language], None, _LIKELY)]
    meant = [
        repr(thesaurus.label(x, language)) for x in dict.fromkeys(concepts) if thesaurus.live[x]
    ]
    return f" Is it {' or '.join(meant[:_LIKELY])}?" if meant else ""
