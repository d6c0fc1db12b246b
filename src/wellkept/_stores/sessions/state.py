"""A session's own record: its counters and its frozen core."""

from dataclasses import dataclass, field
from datetime import datetime

from wellkept._core import blocks, labels
from wellkept._core.records import Record
from wellkept._runtime.writer import Fields, Writer


@dataclass(kw_only=True)
class SessionState:
    """An offset is the number of tokens in all the messages before some point."""

    title: str | None = None
    messages: int = 0
    last_at: str | None = None
    next_position: int = 0
    offset: int = 0
    summarised_position: int = 0  # the first message that no summary covers
    summarised_offset: int = 0
    last_turn: int = 0  # where the latest turn starts; no summary reaches past that
    rewritten_before: int = 0  # thinking before this position is bound to text that has changed
    core: str | None = None
    core_ids: list[str] = field(default_factory=list)  # the facts that it was frozen with
    memory_calls: list[str] = field(default_factory=list)  # calls of our tools that await results
    offered: list[str] = field(default_factory=list)  # recalled, and not yet followed by a reply

    @classmethod
    def of(cls, record: Record | None) -> "SessionState":
        return cls(**record.data) if record else cls()

    def save(self, writer: Writer, session_id: str, record: Record | None) -> None:
        data = dict(vars(self))
        cited = tuple(map(labels.cites, blocks.items(self.core or "")))
        fields: Fields = {"data": data, "labels": cited}
        if self.last_at:
            fields["valid_from"] = datetime.fromisoformat(self.last_at)
        if record:
            writer.update(record, **fields)
        else:
            fields["key"] = session_id
            writer.create("session", **fields)
