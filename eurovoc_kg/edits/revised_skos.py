"""The thesaurus as it was loaded, with a revision worked in."""

from collections import Counter
from collections.abc import Mapping

from pyoxigraph import Literal

from eurovoc_kg.audit.changes import Change
from eurovoc_kg.audit.hierarchy import ancestors, parents_in
from eurovoc_kg.audit.revision import Revision
from eurovoc_kg.edits.decisions import Decision
from eurovoc_kg.edits.revised_labels import LabelWriter
from eurovoc_kg.edits.skos_graph import SkosGraph, term
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import XSD

_TYPE, _STATUS, _IN_SCHEME = term("rdf:type"), term("euvoc:status"), term("skos:inScheme")
_BROADER, _NARROWER, _RELATED = map(term, ("skos:broader", "skos:narrower", "skos:related"))
_TOP_OF, _HAS_TOP = term("skos:topConceptOf"), term("skos:hasTopConcept")
_STATUSES = "<http://publications.europa.eu/resource/authority/concept-status/{}>"


def revised_graph(
    contents: Contents, revision: Revision, decisions: Mapping[str, Decision]
) -> SkosGraph:
    segments = contents.state.layers["thesaurus"].segments
    graph = SkosGraph(line for x in segments for line in contents.objects.lines(x.file))
    _relink(graph, revision)
    _update_closure(graph, revision)
    _refile(graph, revision)
    LabelWriter(graph, revision, contents.mint).write()
    for change in sorted(revision.applied, key=lambda x: decisions[x.code].time):
        day = decisions[change.code].time[:10]
        _set_status(graph, revision, change, str(Literal(day, datatype=XSD.date)))
        _note_history(graph, revision, change, day)
    return graph


def _link(graph: SkosGraph, start: str, link: str, end: str, inverse: str, present: bool) -> None:
    graph.put(start, link, end, present)
    graph.put(end, inverse, start, present)


def _relink(graph: SkosGraph, revision: Revision) -> None:
    # An extract may name a parent that it does not describe, and the revision knows no such link.
    for iri in (x.concept for x in revision.applied if x.deprecates or x.kind == "move"):
        for parent in graph.values(f"<{iri}>", _BROADER):
            if (iri, parent[1:-1]) not in revision.broader:
                _link(graph, f"<{iri}>", _BROADER, parent, _NARROWER, False)
    for link, inverse, before, after in (
        (_BROADER, _NARROWER, revision.broader_before, revision.broader),
        (_RELATED, _RELATED, revision.related_before, revision.related),
    ):
        for start, end in sorted(before ^ after):
            _link(graph, f"<{start}>", link, f"<{end}>", inverse, (start, end) in after)


def _update_closure(graph: SkosGraph, revision: Revision) -> None:
    """Keep a file's own transitive links true."""
    up, down = term("skos:broaderTransitive"), term("skos:narrowerTransitive")
    has_up, has_down, before = graph.uses(up), graph.uses(down), parents_in(revision.broader_before)
    for iri in sorted({*before, *revision.parents}) if has_up or has_down else ():
        now = ancestors(iri, revision.parents)
        for above in sorted(now ^ ancestors(iri, before)):
            graph.put(f"<{iri}>", up, f"<{above}>", has_up and above in now)
            graph.put(f"<{above}>", down, f"<{iri}>", has_down and above in now)


def _refile(graph: SkosGraph, revision: Revision) -> None:
    """Give each moved concept, and all under it, the schemes of its new parents."""
    parents = revision.parents

    def heads(node: str) -> list[str]:
        return sorted({*graph.values(node, _TOP_OF), *graph.subjects(_HAS_TOP, node)})

    headed = {iri: heads(f"<{iri}>") for iri in sorted(revision.moved)}
    sizes = Counter(x for link in (_IN_SCHEME, _TOP_OF) for _, x in graph.pairs(link))
    for iri in headed:
        node, before = f"<{iri}>", revision.takes_place_of.get(iri, iri)
        is_top = not parents[iri] and iri not in revision.successors
        schemes, within = headed.get(before, []), graph.values(f"<{before}>", _IN_SCHEME)
        if before in revision.created:  # A new top term goes into the largest scheme.
            schemes = within = [scheme for scheme, _ in sizes.most_common(1)]
        for scheme in schemes if is_top else headed[iri]:
            _link(graph, node, _TOP_OF, scheme, _HAS_TOP, is_top)
        for scheme in within if is_top else ():
            graph.put(node, _IN_SCHEME, scheme)
    moved = {iri for iri in revision.moved if parents[iri]}
    above = {iri: ancestors(iri, parents) for iri in parents}
    below = [iri for iri in above if iri in moved or above[iri] & moved]
    for iri in sorted(below, key=lambda iri: (len(above[iri]), iri)):
        if schemes := [
            x for y in parents[iri] for x in graph.values(f"<{y}>", _IN_SCHEME, _TOP_OF)
        ]:
            graph.replace(f"<{iri}>", _IN_SCHEME, schemes)


def _set_status(graph: SkosGraph, revision: Revision, change: Change, day: str) -> None:
    """Mark what is new or deprecated. EuroVoc's own terms are written where the file has them."""
    own_class, start = term("evs:ThesaurusConcept"), term("euvoc:startDate")
    for node in (f"<{iri}>" for iri in revision.created_by(change)):
        graph.put(node, _TYPE, term("skos:Concept"))
        graph.put(node, _TYPE, own_class, bool(graph.subjects(_TYPE, own_class)))
        graph.put(node, _STATUS, _STATUSES.format("CURRENT"), graph.uses(_STATUS))
        graph.put(node, start, day, graph.uses(start))
        graph.put(node, term("dct:created"), day)
    if change.deprecates:
        node = f"<{change.concept}>"
        graph.replace(node, term("owl:deprecated"), [str(Literal(True))])
        if graph.values(node, _STATUS):
            graph.replace(node, _STATUS, [_STATUSES.format("DEPRECATED")])
        if graph.values(node, start):
            graph.replace(node, term("euvoc:endDate"), [day])
        for heir in revision.successors[change.concept]:
            graph.put(node, term("dct:isReplacedBy"), f"<{heir}>")


def _note_history(graph: SkosGraph, revision: Revision, change: Change, day: str) -> None:
    """Note the change on each concept that it names, makes, or takes a parent or label from."""
    thesaurus, created = revision.plan.thesaurus, revision.created_by(change)
    note = Literal(f"{day}: Decided to {change.in_words(thesaurus)}.", language="en")
    orphans = (x for x, y in revision.broader_before if change.deprecates and y == change.concept)
    holders = (thesaurus.iris[x.concept] for x in change.promoted_from(revision.plan.lookup))
    for iri in sorted({*change.named, *created, *orphans, *holders}):
        graph.put(f"<{iri}>", term("skos:historyNote"), str(note))
        if iri not in created:
            graph.replace(f"<{iri}>", term("dct:modified"), [str(Literal(day, datatype=XSD.date))])
