"""Checking new decisions against those that stand."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import IO, Literal

from eurovoc_kg.audit.changes import capitalised
from eurovoc_kg.audit.conflicts import Conflict, Plan
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.edits.decisions import Decision
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.locks import wait_for_lock

Action = Literal["accept", "reject", "withdraw"]

_SECONDS_TO_WAIT = 60
_CONFLICTS_SHOWN = 10


class ConflictError(InputError):
    """Some decisions contradict each other."""

    def __init__(self, lines: Sequence[str], remedy: str, earlier: Sequence[str]) -> None:
        super().__init__("\n".join([*lines, remedy]))
        self.lines = lines
        self.earlier = earlier
        """The codes of the recorded decisions among them."""


def one_at_a_time(workspace: Path) -> IO[bytes]:
    """A lock to hold while a decision is checked and recorded."""
    busy = "Another decision is still being recorded. Try again."
    return wait_for_lock(workspace / "decisions.lock", _SECONDS_TO_WAIT, busy)


def checked_plan(
    contents: Contents,
    decisions: Mapping[str, Decision],
    new: Collection[str] = (),
    language: str = "en",
) -> Plan:
    """The plan of these decisions. Raises an error if they conflict.

    With `new`, only conflicts with those codes count, and each of them must be possible.
    """
    accepted = [x.change for x in decisions.values() if x.accepted]
    rejected = [x.change for x in decisions.values() if not x.accepted]
    thesaurus = contents.thesaurus
    plan = Plan(
        contents.lookup, accepted, rejected, lambda x: contents.mint("concept", x).value, language
    )

    def in_words(code: str) -> str:
        decision = decisions[code]
        verb = "accepting" if decision.accepted else "rejecting"
        by = "" if code in new else f", by {decision.who} on {decision.time[:10]}"
        return (
            f"{verb} the proposal to {decision.change.in_words(thesaurus, language)} ({code}{by})"
        )

    def sentence(conflict: Conflict) -> str:
        *others, last = (in_words(code) for code in decisions if code in conflict.codes)
        return f"{capitalised(last)} conflicts with {' and '.join(others)}: {conflict.why}."

    for code in new:
        if why := plan.obstacles.get(code):
            words = decisions[code].change.in_words(thesaurus, language)
            raise InputError(f"Cannot {words} ({code}): {why}. Nothing was recorded.")
    conflicts = [x for x in plan.conflicts() if not new or not x.codes.isdisjoint(new)]
    if conflicts:
        lines = list(map(sentence, conflicts[:_CONFLICTS_SHOWN]))
        if more := len(conflicts) - len(lines):
            lines.append(f"And {counted(more, 'more conflict')}.")
        involved = {code for conflict in conflicts for code in conflict.codes}
        earlier = [code for code in decisions if code in involved and code not in new]
        raise ConflictError(lines, _remedy(conflicts, list(decisions), new), earlier)
    return plan


def _remedy(conflicts: list[Conflict], order: list[str], new: Collection[str]) -> str:
    """A sentence that says which decisions to drop to end all the conflicts."""
    dropped: list[str] = []
    for conflict in conflicts:
        if conflict.codes.isdisjoint(dropped):
            recorded = conflict.codes.difference(new)
            dropped.append(max(recorded or conflict.codes, key=order.index))
    steps = []
    if recorded_codes := [code for code in dropped if code not in new]:
        steps.append(f"run `eurovoc-kg withdraw {' '.join(recorded_codes)}`")
    if new_codes := [code for code in dropped if code in new]:
        steps.append(f"leave out {' '.join(new_codes)}")
    aim = "Nothing was recorded. To go ahead" if new else "To keep the earlier decisions"
    return f"{aim}, {' and '.join(steps)}."
