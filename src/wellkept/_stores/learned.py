"""Which clause of a message each fact, edge and learning came from, and whether it still holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from wellkept._core import labels
from wellkept._core.payloads import CommonPayload, decode
from wellkept._core.records import Record
from wellkept._language import coverage
from wellkept._language.text import sentences
from wellkept._recall.passages import Span
from wellkept._runtime.access import Access
from wellkept._statements.statement import NO_SESSION
from wellkept._stores.facts.fact import FACT
from wellkept._stores.facts.profile_fields import PROFILE_PREFIX
from wellkept._stores.graph.edge import ends
from wellkept._stores.sources import sources_of

LEARNED_KINDS = ("fact", "entity_fact", "edge", "learning")  # of equals, the first is shown

_SOURCES_READ = 5
_PROFILE_CLAIMS = {
    f"{PROFILE_PREFIX}company": "Works at {}",
    f"{PROFILE_PREFIX}role": "Is {}",
    f"{PROFILE_PREFIX}language": "Answers in {}",
}


@dataclass(slots=True)
class SourceClause:
    span: Span
    text: str
    holding: list[Record] = field(default_factory=list)
    ended: list[Record] = field(default_factory=list)

    @property
    def is_over(self) -> bool:
        return bool(self.ended) and not self.holding


class LearnedFrom:
    """Messages with what was learned from them, as of one moment. Each is read once."""

    def __init__(self, access: Access, now: datetime) -> None:
        self._access = access
        self._now = now
        self._asked: set[str] = set()
        self._records: dict[str, list[Record]] = defaultdict(list)
        self._clauses: dict[str, list[SourceClause]] = {}
        self._copies: dict[str, list[str]] = defaultdict(list)  # carried out of a project
        self.messages: dict[str, Record] = {}  # those that anything was learned from

    def load(self, ids: Iterable[str], known: Iterable[Record] = ()) -> None:
        """`known` are messages that the caller has read already."""
        known = [message for message in known if message.kind == "message"]
        copies = [
            said for said in known if said.parent == NO_SESSION and said.id not in self._asked
        ]
        new = {*ids, *(id for copy in copies for id in sources_of(copy))} - self._asked
        if not new or not self._access.may_have(*LEARNED_KINDS):
            return
        self._asked |= new
        for record in self._access.find(None, label=[*map(labels.derived_from, sorted(new))]):
            if record.kind in LEARNED_KINDS and not _was_merged_away(record):
                for message_id in sources_of(record).keys() & new:
                    self._records[message_id].append(record)
        self.messages |= {said.id: said for said in known if said.id in self._records}
        if missing := [*self._records.keys() - self.messages.keys()]:
            found = self._access.find("message", "user", ids=missing)
            self.messages |= {message.id: message for message in found}
        for copy in copies:
            self._add_copy(copy)

    def clauses_behind(self, record: Record) -> list[tuple[str, SourceClause]]:
        """Those that a record which holds came from, loaded copies too, by their message's id."""
        ids = [id for source in sources_of(record) for id in (source, *self._copies[source])]
        return [(id, part) for id in ids for part in self.clauses(id) if record in part.holding]

    def clauses(self, message_id: str, within: Span | None = None) -> list[SourceClause]:
        """A loaded message's clauses in order, or none if nothing was learned from it."""
        if message_id not in self.messages:
            return []
        if message_id not in self._clauses:
            message, records = self.messages[message_id], self._records[message_id]
            self._clauses[message_id] = _clauses_of(message, records, self._now)
        found = self._clauses[message_id]
        return found if within is None else [part for part in found if overlap(part.span, within)]

    def _add_copy(self, copy: Record) -> None:
        """What was learned from a sentence in its project counts for its copy too."""
        for id in sources_of(copy).keys() & self.messages.keys():
            if (start := self.messages[id].text.find(copy.text)) >= 0:
                whole = start, start + len(copy.text)
                self._clauses[copy.id] = []
                for clause in self.clauses(id):
                    if shared := overlap(clause.span, whole):
                        span = shared[0] - start, shared[1] - start
                        text = copy.text[slice(*span)]
                        self._clauses[copy.id].append(replace(clause, span=span, text=text))
                self.messages[copy.id] = copy
                self._copies[id].append(copy.id)


def is_learned(record: Record) -> bool:
    """It rests on messages alone: no person, code or tool has vouched for it."""
    if record.kind not in LEARNED_KINDS or record.audience.visibility != "user":
        return False
    payload = decode(record, CommonPayload)
    return bool(payload.sources) and not payload.stated


def latest_sources(records: Iterable[Record]) -> list[str]:
    """The ids of the last few messages that each came from. A fact may be said very often."""
    return [id for record in records for id in [*sources_of(record)][-_SOURCES_READ:]]


def claim_of(record: Record) -> str:
    """What it says, in words that can be compared with those of a record of another kind."""
    if record.key in _PROFILE_CLAIMS and is_profile(record):
        return _PROFILE_CLAIMS[record.key].format(FACT.read(record).value)
    return record.text


def is_profile(record: Record) -> bool:
    return record.kind == "fact" and FACT.read(record).is_profile_field


def repeats(record: Record, other: Record) -> bool:
    """Whether `other` says all that `record` does, as a fact may for an edge from its sentence."""
    claim, wider = claim_of(record), claim_of(other)
    if record.id == other.id or not coverage.includes(wider, claim):
        return False
    # "Sister likes tea" has all the words of "Likes tea".
    same_kind = (record.kind, is_profile(record)) == (other.kind, is_profile(other))
    same_origin = sources_of(record).items() & sources_of(other).items()
    return bool(same_origin and not same_kind) or coverage.includes(claim, wider)


def overlap(first: Span, second: Span) -> Span | None:
    start, end = max(first[0], second[0]), min(first[1], second[1])
    return (start, end) if start < end else None


def _was_merged_away(record: Record) -> bool:
    """A merge closes these, though the world has not changed."""
    if record.kind == "edge":
        return record.valid_from == record.valid_to and len({*ends(record)}) == 1
    return record.kind != "fact" and "replaced_by" in record.data


def _clauses_of(message: Record, records: Sequence[Record], now: datetime) -> list[SourceClause]:
    text, spans = message.text, coverage.clause_spans(message.text)
    origin: dict[str, list[Span]] = {}
    unplaced: dict[str, list[Span]] = {}
    for record in records:
        quoted = _quoted_spans(record, message, spans)
        said = [coverage.content(text[start:end]) for start, end in quoted]
        if places := coverage.origins(coverage.content(claim_of(record)), said):
            origin[record.id] = [quoted[place] for place in places]
        elif quoted and (sources_of(record)[message.id] or len(sentences(text)) == 1):
            unplaced[record.id] = quoted
    taken = {span for some in origin.values() for span in some}
    for record_id, quoted in unplaced.items():
        # It is in other words, so it came from the one clause that is left, or else from them all.
        left = [span for span in quoted if span not in taken]
        origin[record_id] = left if len(left) == 1 else quoted
        if len(left) != 1:
            whole = quoted[0][0], quoted[-1][1]
            joined = [span for span in spans if overlap(span, whole)]
            spans = sorted([*{*spans} - {*joined}, (joined[0][0], joined[-1][1])])

    clauses = [SourceClause(span, text[slice(*span)]) for span in spans]
    for clause in clauses:
        for record in records:
            if not any(overlap(span, clause.span) for span in origin.get(record.id, ())):
                continue
            if record.holds_at(now):
                clause.holding.append(record)
            elif record.valid_to and record.valid_to <= now and record.kind != "learning":
                clause.ended.append(record)
        _settle(clause)
    return clauses


def _settle(clause: SourceClause) -> None:
    """What was closed and stated again holds. What only repeats a record that ended does not."""
    resumed = {record.text for record in clause.holding}
    clause.ended = [record for record in clause.ended if record.text not in resumed]
    for record in [*clause.holding]:
        was_said_once = is_learned(record) and len(sources_of(record)) == 1
        goes_with = (record.kind == "learning" or repeats(record, old) for old in clause.ended)
        if was_said_once and record.kind != "fact" and any(goes_with):
            clause.holding.remove(record)
            clause.ended.append(record)


def _quoted_spans(record: Record, message: Record, spans: Sequence[Span]) -> list[Span]:
    """Without a quote, it may have come from any of them."""
    quote = sources_of(record)[message.id]
    if not quote:
        return [*spans]
    start = message.text.find(quote)
    if start < 0 and len(folded := message.text.casefold()) == len(message.text):
        start = folded.find(quote.casefold())
    return [span for span in spans if start >= 0 and overlap(span, (start, start + len(quote)))]
