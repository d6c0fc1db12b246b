"""What the items of one reply share while they are stored: what is known, stated and closed."""

from datetime import UTC, datetime

from wellkept._core.clock import from_micros
from wellkept._core.payloads import CommonPayload, decode
from wellkept._core.records import Record
from wellkept._language import changes
from wellkept._language.clauses import Utterance
from wellkept._language.support import Evidence
from wellkept._language.text import fold
from wellkept._learning.extraction.asking import Answer
from wellkept._learning.extraction.repeats import close_twins
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.sessions.stored import MESSAGE
from wellkept._stores.sources import sources_of
from wellkept._stores.timeline import TimedPayload, close


class ReplyWriter:
    """Works inside one transaction on the user's own audience."""

    def __init__(self, access: Access, writer: Writer, answer: Answer) -> None:
        self.access = access
        self.writer = writer
        self.messages = answer.messages
        self.known = answer.known
        self.checks = answer.checks
        self.stated: list[Record] = []  # by this reply
        self.closed: list[Record] = []  # by the item at hand

    def numbered(self, number: object) -> Record | None:
        """A model that follows no schema may give the number as text."""
        known = {str(place): record for place, record in enumerate(self.known, start=1)}
        return known.get(str(number))

    def still_open(self, known: Record) -> Record | None:
        """None if another item of this reply closed it."""
        now = self.writer.first(known.kind, ids=[known.id])
        return now if now and now.valid_to == known.valid_to else None

    def may_change(self, said: Utterance, record: Record) -> bool:
        """The user may close or repeat any record. Another speaker, only one from their words."""
        if said.role == "user":
            return True
        ids = sources_of(record).keys()
        names = {other.id: other.speaker for other in self.messages}
        for message in self.writer.find("message", ids=[*(ids - names.keys())]):
            names[message.id] = MESSAGE.read(message).name or ""
        is_stated = decode(record, CommonPayload).stated
        return not is_stated and {fold(names.get(id, "")) for id in ids} == {fold(said.speaker)}

    def close(self, old: Record, evidence: Evidence) -> bool:
        at = outranking(old, self.start(evidence, is_change=True), evidence)
        position = evidence.said.position
        later = {said.id for said in self.messages if said.position > position}
        if not old.holds_at(at) or later & sources_of(old).keys():
            return False
        close(self.writer, old, at)
        self.closed.append(old)
        return True

    def close_twins(self) -> None:
        ids = [record.id for record in self.closed]
        for record in self.writer.find(None, ids=ids) if ids else ():
            self.closed += close_twins(self.writer, record, self.stated)

    def said_at(self, evidence: Evidence) -> datetime:
        return min(evidence.said.at, self.writer.now)

    def start(
        self, evidence: Evidence, since: str | None = None, *, is_change: bool = False
    ) -> datetime:
        return min(changes.valid_from(evidence, since, is_change=is_change), self.writer.now)


def outranking(old: Record, start: datetime, evidence: Evidence) -> datetime:
    """News of a change outranks what was said before it, even if it is dated earlier."""
    said_at = evidence.said.at.astimezone(UTC)
    stated = [old.valid_from, *map(from_micros, decode(old, TimedPayload).restated)]
    return said_at if any(start <= moment <= said_at for moment in stated) else start
