from eurovoc_kg.search.concepts import ConceptFinder
from eurovoc_kg.text import label_tables
from eurovoc_kg.thesaurus.lookup import Lookup


def test_a_later_start_finds_a_label_without_reading_the_other_languages(
    sample, tmp_path, monkeypatch
):
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path))
    monkeypatch.setattr(label_tables, "FEWEST_KEPT", 1)
    thesaurus, read = sample.thesaurus, []
    concept = Lookup(thesaurus).one("fisheries policy")
    label = thesaurus.label(concept, "fr").upper()
    assert ConceptFinder(Lookup(thesaurus), "digest").named(label) == [concept]

    class Watched(Lookup):
        def labels(self, language):
            read.append(language)
            return super().labels(language)

    later = ConceptFinder(Watched(thesaurus), "digest")
    assert (later.named("no such label"), read) == ([], [])
    assert later.named(label) == [concept] and set(read) - {""} == {"fr"}
