"""Random decisions on a few descriptors, judged by the exported file alone."""

import random
import re
from itertools import combinations, permutations

import pytest

from eurovoc_kg import InputError
from eurovoc_kg.web.snapshot import Snapshot
from tests.proposals import errors_in, links_in, propose, workspace

CONCEPTS = [f"c{n}" for n in range(9)]


def above(concept, broader):
    found = {parent for child, parent in broader if child == concept}
    while more := {parent for child, parent in broader if child in found} - found:
        found |= more
    return found


def random_thesaurus(chance):
    broader = {
        (child, parent)
        for n, child in enumerate(CONCEPTS[3:], 3)
        for parent in chance.sample(CONCEPTS[:n], chance.choice([1, 1, 2]))
    }
    apart = [(a, b) for a, b in combinations(CONCEPTS, 2) if a not in above(b, broader)]
    return broader, set(chance.sample(apart, 5))


def all_proposals(broader):
    return {
        "merge": [f"merge_{a}_{b}" for a, b in permutations(CONCEPTS, 2)],
        "move": [f"move_{a}_{b}" for a, b in permutations(CONCEPTS, 2)],
        "related": [f"related_{a}_{b}" for a, b in combinations(CONCEPTS, 2)],
        "split": [f"split_{a}_" for a in CONCEPTS],
        "new-concept": [f"new-concept__{a}" for a in CONCEPTS],
        "rarely-used": [f"rarely-used_{a}_{b}" for a, b in sorted(broader)],
        "deprecate": [f"deprecate_{a}_{b}" for a in CONCEPTS for b in ("", "c0", "c8") if a != b],
    }


def verify(decided, broader, related, revised):
    def ends(action, *kinds):
        spelt = (code.split("_") for code in decided if decided[code] == action)
        return {(a, b) for kind, a, b in spelt if kind in kinds}

    related = set(map(frozenset, related))
    joining = ("merge", "rarely-used", "deprecate")
    joined, moves = {x for x in ends("accept", *joining) if x[1]}, ends("accept", "move")
    dropped = {a for a, b in ends("accept", "deprecate") if not b}
    broader = {pair for pair in broader if dropped.isdisjoint(pair)}
    related = {pair for pair in related if dropped.isdisjoint(pair)}
    parts = {(a, f"split_{a}_-{n}") for a, _ in ends("accept", "split") for n in (1, 2)}
    added = {(f"new-concept__{b}-1", b) for _, b in ends("accept", "new-concept")}
    linked = set(map(frozenset, ends("accept", "related")))
    gone = dict(joined | {(old, new) for old, new in parts if new.endswith("1")})

    def now(concept):
        return gone.get(concept, concept)

    # All that was accepted is there, on the descriptors that it names.
    assert revised.replaced == joined | parts
    assert len(gone) == len(joined) + len(parts) / 2 and not gone.keys() & gone.values()
    assert {x for x, _ in revised.labels} - {"scheme", *CONCEPTS} == {
        *dict(added),
        *(new for _, new in parts),
    }
    assert {x for x in revised.broader if x[0] in dict(moves)} == moves
    assert added <= revised.broader and linked <= revised.related
    # Nothing that was rejected is there.
    assert not ends("reject", "move") & (revised.broader - broader)
    assert not set(map(frozenset, ends("reject", "related"))) & (revised.related - related)
    assert all(now(a) != now(b) for a, b in ends("reject", *joining))
    # Every other link is an old one, or one that a successor took over.
    in_place = parts | {(old, new) for old, new in joined if old in above(new, broader)}
    carried = {(child, now(parent)) for child, parent in broader if child not in gone}
    taken = {(new, now(p)) for old, new in in_place for child, p in broader if child == old}
    assert revised.broader <= carried | taken | moves | added
    carried_rt = {frozenset(map(now, pair)) for pair in related}
    assert revised.related <= carried_rt | linked
    # No link is lost without a cause.
    placed = {*dict(moves), *(new for _, new in in_place)}
    assert {(a, b) for a, b in carried if a not in placed} <= revised.broader
    rejected_rt = set(map(frozenset, ends("reject", "related"))) - related
    for pair in carried_rt - rejected_rt:
        in_line = len(pair) == 1 or any(above(x, revised.broader) & pair for x in pair)
        assert (pair in revised.related) != in_line
    assert not any(x in above(x, revised.broader) for x, _ in revised.broader)
    assert not any(above(x, revised.broader) & pair for pair in revised.related for x in pair)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_revised_thesaurus_is_what_was_decided(tmp_path, seed, steps=120):
    chance = random.Random(seed)
    broader, related = random_thesaurus(chance)
    proposals = all_proposals(broader)
    folder, file = workspace(tmp_path, CONCEPTS, broader, related), tmp_path / "revised.nt"
    propose(folder, [code for codes in proposals.values() for code in codes])
    graph = Snapshot(folder)  # It writes only the journal, which is quick.
    kinds = [*proposals, "merge", "move", "move", "related"]
    decided, conflicts, exports = {}, 0, 0

    def act(action, codes):
        getattr(graph, action)(*codes)
        decided.update(dict.fromkeys(codes, action))
        for code in codes if action == "withdraw" else ():
            del decided[code]

    for _ in range(steps):
        action = chance.choices(["accept", "reject", "withdraw"], [6, 4, 1 if decided else 0])[0]
        pool = sorted(decided) if action == "withdraw" else proposals[chance.choice(kinds)]
        codes = chance.sample(pool, min(len(pool), chance.choice([1, 1, 2])))
        try:
            act(action, codes)
        except InputError as error:
            assert action != "withdraw"
            remedy = re.search(r"run `eurovoc-kg withdraw ([^`]*)`\.$", str(error))
            conflicts += bool(remedy)
            if remedy and chance.random() < 0.5:
                act("withdraw", remedy[1].split())
                act(action, codes)
        standing = graph.decisions()
        assert {code: x.status.removesuffix("ed") for code, x in standing.items()} == decided
        if "accept" in decided.values():
            graph.export_revised(file)
            verify(decided, broader, related, links_in(file))
            exports += 1
    assert conflicts > steps / 10 and exports > steps / 2
    assert errors_in(file) == []
