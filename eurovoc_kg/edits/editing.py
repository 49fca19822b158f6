"""What an editor does to proposals in one call. All of it is checked before any is recorded."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from eurovoc_kg.audit.changes import Change
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.edits.amending import NAMES, Amendment, amended, own_change, typed_text
from eurovoc_kg.edits.deciding import Action, checked_plan
from eurovoc_kg.edits.decisions import FROM_DOCUMENTS, Decision, bare, journal_entry, standing
from eurovoc_kg.edits.proposal_edits import (
    Entry,
    ProposalEdit,
    edit_entry,
    note_entry,
    proposal_code,
)
from eurovoc_kg.edits.proposal_list import (
    AUDIT_LAYERS,
    ListedProposal,
    audit_layers,
    listed_proposals,
)
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.pruning import is_pruned


class Editing:
    """Descriptors are named, and messages worded, with the labels in `language`."""

    def __init__(self, contents: Contents, who: str, language: str, is_newest: bool) -> None:
        """`is_newest` is false if the workspace has another audit than `contents`."""
        self._contents, self._who, self._language = contents, who, language
        self._is_newest = is_newest
        self._listed = listed_proposals(contents)
        self._entries: list[Entry] = []
        self._decided: dict[str, Decision] = {}

    def proposal(self, code: str) -> ListedProposal:
        if code in self._listed:
            return self._listed[code]
        self._require_audit()
        raise InputError(
            f"There is no proposal {code!r}. `eurovoc-kg query proposal-queue` lists them."
        )

    def in_words(self, code: str) -> str:
        return self.proposal(code).change.in_words(self._contents.thesaurus, self._language)

    def effect(self, code: str) -> str:
        return self.proposal(code).change.effect(self._contents.lookup, self._language)

    def require_as_shown(self, code: str, version: str, status: str) -> None:
        """Raise an error unless the proposal still has the version that a form showed."""
        now = self._listed.get(code)
        if now and now.version == version:
            return
        if now and now.decision:
            what = f"{now.decision.who} has {now.status} it"
        elif status != "open":
            what = "its decision was withdrawn"
        else:
            what = f"{f'{now.edit.who} or ' if now and now.edit else ''}a new audit has changed it"
        raise InputError(f"Since {code} was shown, {what}. Nothing was recorded.")

    def propose(self, kind: str, names: Sequence[str], amendment: Amendment) -> str:
        """Make an own proposal, and return its code. It edits an open one for the same change."""
        lookup = self._contents.lookup
        named = zip(NAMES.get(kind, ()), names, strict=False)
        self._refuse_proposed(name for role, name in named if role != "label")
        change = amended(own_change(lookup, kind, names, self._language), amendment, lookup, "")
        earlier = self._listed.setdefault(change.code, ListedProposal(None, None, None, []))
        if earlier.decision:
            raise InputError(
                f"{earlier.decision.who} has {earlier.status} the proposal to "
                f"{self.in_words(change.code)} ({change.code}). Withdraw that decision first."
            )
        if earlier.edit and _code_as_it_is(earlier.change) != change.code:
            raise InputError(
                f"{earlier.edit.who} has edited that proposal ({change.code}), and it now is to "
                f"{self.in_words(change.code)}. Edit it again, or discard the edit."
            )
        stated = ["labels", *(x for x in FROM_DOCUMENTS if getattr(amendment, x, None) is not None)]
        kept = [x for x in earlier.edit.typed if x not in stated] if earlier.edit else []
        if earlier.edit:
            change = replace(change, **{name: getattr(earlier.edit.change, name) for name in kept})
        self._put_edit(change, [*stated, *kept], is_own=True)
        return change.code

    def edit(self, code: str, amendment: Amendment) -> None:
        """An accepted proposal stays accepted, in its new form and under this editor's name."""
        listed = self.proposal(code)
        before = listed.change
        self._refuse_proposed(filter(None, (amendment.parent, amendment.synonym_of)))
        change = amended(before, amendment, self._contents.lookup, self._language)
        if change == before:
            return
        if listed.status == "rejected":
            raise InputError(f"{code} is rejected. Withdraw that decision before you edit it.")
        twin = _code_as_it_is(change)
        if twin not in (code, _code_as_it_is(before)) and twin in self._listed:
            raise InputError(
                f"There is already a proposal to {self.in_words(twin)} ({twin}), which is "
                f"{self._listed[twin].status}. Decide on that one."
            )
        changed = {x for x in FROM_DOCUMENTS if getattr(change, x) != getattr(before, x)}
        self._put_edit(
            change, [*changed, *(listed.edit.typed if listed.edit else ())], listed.is_own
        )
        if listed.decision:
            self._put_decision(code, change, True)

    def discard(self, code: str) -> None:
        """Drop an own proposal, or go back to the audit's."""
        listed = self.proposal(code)
        if listed.decision:
            raise InputError(f"{code} is {listed.status}. Withdraw that decision first.")
        if not listed.edit:
            raise InputError(f"{code} is as the audit proposed it. Reject it instead.")
        self._entries.append(edit_entry(code, None))
        if listed.found:
            self._listed[code] = listed._replace(edit=None)
        else:
            self._entries += [note_entry(code, note.who, "") for note in listed.notes]

    def note(self, code: str, text: str | None) -> None:
        """Replace this editor's note. None leaves it as it is."""
        if text is not None:
            self.proposal(code)
            self._entries.append(note_entry(code, self._who, typed_text(text, "note")))

    def decide(self, action: Action, code: str) -> None:
        if action == "withdraw":
            if code not in self._listed or not self._listed[code].decision:
                raise InputError(
                    f"There is no decision on {code!r}. Nothing was recorded. "
                    "`eurovoc-kg query decisions` lists the decisions."
                )
            self._decided.pop(code, None)  # An edit in the same call has renewed it.
            self._entries.append((code, journal_entry(None)))
            return
        listed, accepted = self.proposal(code), action == "accept"
        change = listed.offered
        if accepted and change.adds_labels and not change.labels:  # A rejection keeps no label.
            self._require_audit()
        has_works = accepted and change.creates and listed.found
        if has_works and any(map(is_pruned, audit_layers(self._contents.state.layers).values())):
            raise InputError(
                f"Documents behind {code} may have changed. Run `eurovoc-kg audit` first."
            )
        self._put_decision(code, change, accepted)

    def checked_entries(self) -> list[Entry]:
        """The entries to record. Raises an error if the new decisions conflict with any."""
        contents = self._contents
        del self._contents  # The write can then clear the state that it replaces.
        if made := self._decided:
            before = standing(contents.state.journal)
            kept = {code: decision for code, decision in before.items() if code not in made}
            checked_plan(contents, kept | made, made, self._language)
        return [*self._entries, *((code, journal_entry(x)) for code, x in made.items())]

    def _put_edit(self, change: Change, typed: list[str], is_own: bool) -> None:
        self._require_newest()
        if change.kind == "split":  # The next audit may find other parts, or in another order.
            typed = ["labels", "works"]
        code, edit = change.code, ProposalEdit(bare(change, typed), sorted(set(typed)), is_own)
        if change.labels or not change.adds_labels:
            checked_plan(self._contents, {code: Decision(change, True)}, [code], self._language)
        self._listed[code] = self._listed[code]._replace(edit=edit)
        self._entries.append(edit_entry(code, edit))

    def _put_decision(self, code: str, change: Change, accepted: bool) -> None:
        self._require_newest()
        kept = ("labels",) if change.kind == "synonym" else FROM_DOCUMENTS
        self._decided[code] = Decision(bare(change, kept if accepted else ()), accepted)
        self._listed[code] = self._listed[code]._replace(decision=self._decided[code])

    def _refuse_proposed(self, names: Iterable[str]) -> None:
        """Raise an error for a name that only a proposal would make a descriptor."""
        new = {
            label.casefold(): (code, listed.status)
            for code, listed in self._listed.items()
            if listed.change.creates and listed.status != "rejected"
            for label in listed.change.labels
        }
        for name in map(str.strip, names):
            found = new.get(name.casefold())
            if found and not self._contents.lookup.candidates(name, self._language):
                code, status = found
                raise InputError(
                    f"“{name}” is only proposed ({code}, {status}), and not yet in the thesaurus. "
                    "Once it is accepted, run `eurovoc-kg export FILE --revised` and "
                    "`eurovoc-kg load FILE`. Then you can name it."
                )

    def _require_newest(self) -> None:
        # A server may still hold an audit whose documents have been removed.
        if not self._is_newest:
            raise InputError("The audit has just changed, so nothing was recorded. Try again.")

    def _require_audit(self) -> None:
        state = self._contents.state
        is_withheld = not state.withheld.isdisjoint(AUDIT_LAYERS)
        if is_withheld or "audit" not in state.layers:
            why = "is withheld" if is_withheld else "has not been run"
            raise InputError(f"There is no audit: it {why}. Run `eurovoc-kg audit` first.")


def _code_as_it_is(change: Change) -> str:
    """The code that the change would have if it had been proposed as it now is."""
    return proposal_code(change.kind, change.concept, change.other, "".join(change.labels[:1]))
