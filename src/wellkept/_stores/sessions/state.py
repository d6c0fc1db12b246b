"""A session's own record: its counters and its frozen core."""

from datetime import datetime

from wellkept._core import blocks, checks, labels
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import LAST_POSITION, Payload, replace
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept.errors import InvalidInput


class SessionState(  # type: ignore[misc]
    Payload, kw_only=True, frozen=False, omit_defaults=False, forbid_unknown_fields=True
):
    """Unlike other payloads it is changed in place, and then saved.

    An offset is the number of tokens in all the messages before some point.
    """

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
    core_ids: list[str] = []  # the facts that it was frozen with
    memory_calls: list[str] = []  # calls of our tools that await results
    offered: list[str] = []  # recalled, and not yet followed by a reply

    @classmethod
    def of(cls, record: Record | None) -> "SessionState":
        """A copy that the caller may change."""
        return replace(SESSION.read(record)) if record else cls()

    @classmethod
    def read(cls, access: Access, session_id: str) -> "SessionState":
        return cls.of(access.first("session", access.own, key=session_id))

    def save(self, writer: Writer, session_id: str, record: Record | None) -> None:
        cited = tuple(map(labels.cites, blocks.items(self.core or "")))
        fields: Fields = {"key": session_id, "payload": self, "labels": cited}
        if self.last_at:
            fields["valid_from"] = datetime.fromisoformat(self.last_at)
        writer.save("session", record, **fields)


def _check_restored(record: Record, check: checks.Checks) -> None:
    check.id(record.key, "Its key")
    state = SESSION.read(record)
    # The type has no such bounds, since a restored session goes on counting from here.
    for name, value in state.to_data().items():
        if isinstance(value, int):
            checks.number(value, name, most=2**53 if name.endswith("offset") else LAST_POSITION)
    if last := state.last_at:
        has_zone = checks.parsed_time(last, "last_at").tzinfo
        if not has_zone or last != last.strip():
            raise InvalidInput("last_at must be a time with its zone.")


SESSION = RecordKind(
    name="session",
    payload=SessionState,
    sends_events=False,
    restore=RestoreRules(
        requires=("key",), check=_check_restored, user_only=True, reserved_labels=("cites:",)
    ),
)
