"""How stores bid for room in the context."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from wellkept._context.lines import describe
from wellkept._core.intents import Intent
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access

_BOOST = 2.0


@dataclass(slots=True, kw_only=True)  # not frozen, which is slow to build
class Offer:
    id: str
    kind: str
    reason: str
    rank: float  # offers from all sections are taken lowest rank first
    preview: str
    render: Callable[[int], str]  # given the most characters of text, the line without its id
    order: tuple[object, ...] = ()  # within its section; by rank if empty
    hit: Ranked | None = None
    label: str | None = None  # starts the line in place of the id, for what is not a record


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """The message that is being answered, and what is known before any section looks."""

    access: Access
    message: str
    now: datetime
    zone: tzinfo
    session: str | None
    intents: Mapping[str, Intent]  # those that matched
    relevant: Mapping[str, Sequence[Ranked]] = field(default_factory=dict)  # by kind, best first

    def offer(
        self, record: Record, reason: str, rank: float, *, hit: Ranked | None = None, note: str = ""
    ) -> Offer:
        def render(max_chars: int) -> str:
            return describe(
                self.access,
                record,
                zone=self.zone,
                query=self.message,
                max_chars=max_chars,
                span=hit.span if hit else None,
                note=note,
            )

        is_message = record.kind == "message"
        return Offer(
            id=record.id,
            kind=record.kind,
            reason=reason,
            rank=rank,
            preview=record.text,
            render=render,
            order=(record.valid_from, record.serial) if is_message else (),
            hit=hit,
        )

    def by_relevance(
        self,
        kind: str,
        *,
        weight: float = 1.0,
        note: Callable[[Record], str] = lambda _: "",
    ) -> list[Offer]:
        """Offer a kind's relevant hits. With twice the weight, twice as many get in."""
        boosts = [name for name, intent in self.intents.items() if kind in intent.kinds]
        reason = "relevant" + "".join(f", boosted by the intent '{name}'" for name in boosts)
        weight *= _BOOST if boosts else 1
        return [
            self.offer(hit.record, reason, place / weight, hit=hit, note=note(hit.record))
            for place, hit in enumerate(self.relevant.get(kind, ()), start=1)
        ]


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    title: str
    store: str  # the section goes when this store is switched off
    needs: tuple[str, ...] = ()  # it is skipped for a reader who has none of these kinds
    offers: Callable[[Turn], Iterable[Offer]]  # runs inside one read snapshot; it may not search
    searches: Callable[[Settings], Mapping[str, int]] = lambda _: {}  # most hits of each kind
