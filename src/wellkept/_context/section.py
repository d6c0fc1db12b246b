"""A section: one kind of memory's part in the context, under its own heading."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from wellkept._context.candidates import ContextCandidate, Omission, candidate_for
from wellkept._core.intents import Intent
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access

_INTENT_BOOST = 2.0


@dataclass(frozen=True, slots=True, kw_only=True)
class SectionRequest:
    """What a section is given: the message that is being answered, and what search found."""

    access: Access
    message: str
    now: datetime
    session: str | None
    intents: Mapping[str, Intent]  # those that matched
    relevant: Mapping[str, Sequence[Ranked]]  # by kind, best first
    omitted: list[Omission]  # a section adds what it holds back

    def by_relevance(
        self,
        kind: str,
        hits: Sequence[Ranked] | None = None,
        *,
        weight: float = 1.0,
        note: Callable[[Record], str] = lambda _: "",
    ) -> list[ContextCandidate]:
        """The kind's relevant hits, or these. With twice the weight, twice as many get in."""
        hits = self.relevant.get(kind, ()) if hits is None else hits
        boosts = [name for name, intent in self.intents.items() if kind in intent.kinds]
        reason = "relevant" + "".join(f", boosted by the intent '{name}'" for name in boosts)
        weight *= _INTENT_BOOST if boosts else 1
        return [
            candidate_for(hit.record, reason, place / weight, hit=hit, note=note(hit.record))
            for place, hit in enumerate(hits, start=1)
        ]


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    title: str
    position: int = 500  # sections are shown lowest first; ours run from 100 to 900
    needs_kinds: tuple[str, ...] = ()  # it is skipped for a reader who has none of these kinds
    # It runs inside one read snapshot, so it may read but not search.
    candidates: Callable[[SectionRequest], Iterable[ContextCandidate]]
    # The most hits of each kind that the context's one search should find for it.
    search_limits: Callable[[Settings], Mapping[str, int]] = lambda _: {}
