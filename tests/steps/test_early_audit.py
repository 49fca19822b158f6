import pytest

from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps import audit
from eurovoc_kg.steps.model import MODEL


@pytest.mark.slow
def test_a_helper_gives_the_same_audit_and_is_not_asked_once_the_recipe_has_changed(
    copy, monkeypatch
):
    monkeypatch.setenv("EUROVOC_KG_WORKERS", "2")
    monkeypatch.setattr(audit, "FEWEST_TRIPLES", 0)
    monkeypatch.setattr(audit, "_audit", lambda contents: "computed here")
    with Workspace(copy).write() as draft:
        held = {name: draft.layers.pop(name) for name in ("audit", "model")}
        with audit.started_early(draft, [MODEL, audit.AUDIT]) as step:
            segments = step.compute(Contents(draft)).segments
            assert [x for x in segments if x.triples] == held["audit"].segments
            draft.settings = draft.settings.changed({"topics": 3})
            assert step.compute(Contents(draft)) == "computed here"
