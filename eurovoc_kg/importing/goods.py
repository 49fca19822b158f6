"""The `goods` layer: the code list that product groups come from."""

from collections.abc import Sequence

from pyoxigraph import Literal, NamedNode

from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import EKG, RDFS
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.terms import Minter, describe
from eurovoc_kg.profile.goods import Goods, headings


def put_goods(draft: Draft, goods: Sequence[Goods]) -> None:
    statements = {
        f"{triple} .\n"
        for language in {entry.language for entry in goods}
        for entry in headings(goods, language).values()
        for triple in describe(
            group_node(entry, draft.mint),
            EKG.ProductGroup,
            (EKG.standardCode, entry.code[:4]),
            (RDFS.label, Literal(entry.description, language=entry.language)),
        )
    }
    files = {"list": draft.objects.put_records(goods)}
    draft.put("goods", Recipe(1), [draft.objects.put_statements(sorted(statements))], files)


def stored_goods(state: State) -> list[Goods]:
    layer = state.layers.get("goods")
    return [Goods(*x) for x in state.objects.records(layer.files["list"])] if layer else []


def group_node(heading: Goods, mint: Minter) -> NamedNode:
    """The IRI of a heading: the one in the list of goods, or else a minted one."""
    is_own = heading.uri and heading.is_heading
    return NamedNode(heading.uri) if is_own else mint("goods", heading.code[:4])
