"""How far extraction has come in a session. It holds positions and counts, and no content."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import Count, Payload, Position, decode
from wellkept._core.records import Record

KIND = "extraction"  # of this record, and of the job

# The first position, and the one after the last.
Span = Annotated[list[Position], Meta(min_length=2, max_length=2)]


class Progress(Payload, kw_only=True, frozen=False, forbid_unknown_fields=True):  # type: ignore[misc]
    """Each job works on one lane. Messages that the model cannot answer keep their lane and its
    failed job, while the rest move on to a new one. New messages join the last lane."""

    lanes: Annotated[list[list[Span]], Meta(min_length=1)]
    done: list[Span]
    outcomes: dict[str, Count]

    @classmethod
    def of(cls, record: Record | None) -> "Progress":
        """A copy that the caller may change."""
        return decode(record, cls) if record else cls(lanes=[[]], done=[], outcomes={})

    def add_waiting(self, span: Span) -> None:
        taken = [*self.done, *(other for lane in self.lanes[:-1] for other in lane)]
        self.lanes[-1] = _joined([*self.lanes[-1], *_without([span], taken)])

    def finish(self, lane: int, span: Span) -> None:
        self.lanes[lane] = _without(self.lanes[lane], [span])
        self.done = _joined([*self.done, span])

    def set_aside(self, lane: int, span: Span) -> int:
        """Leave only this span in its lane. Returns the lane that the rest moved to."""
        rest = _without(self.lanes[lane], [span])
        self.lanes[lane] = [span]
        if lane == len(self.lanes) - 1:
            self.lanes.append([])
        self.lanes[-1] = _joined([*self.lanes[-1], *rest])
        return len(self.lanes) - 1


PROGRESS = RecordKind(
    name=KIND,
    payload=Progress,
    sends_events=False,
    restore=RestoreRules(requires=("key",), unique_key_among=(KIND,), user_only=True),
)


def size(spans: Iterable[Span]) -> int:
    return sum(end - start for start, end in spans)


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(end, joined[-1][1])
        elif start < end:
            joined.append([start, end])
    return joined


def _without(spans: list[Span], holes: Iterable[Span]) -> list[Span]:
    for low, high in holes:
        sides = (([start, min(end, low)], [max(start, high), end]) for start, end in spans)
        spans = [side for pair in sides for side in pair if side[0] < side[1]]
    return spans
