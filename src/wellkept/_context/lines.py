"""One record as one line for a model: dated, attributed and no longer than it need be."""

from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo

from wellkept._context.candidates import ContextCandidate
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._language.dates import resolve_relative
from wellkept._recall.excerpt import excerpt
from wellkept._stores.sessions.stored import MESSAGE, speaker

_NAME_CHARS = 40


@dataclass(frozen=True, slots=True)
class LineFormatter:
    tenant: str  # the reader's; an author from another tenant is not named
    zone: tzinfo
    query: str = ""  # a long text is shown by the part that fits this

    def candidate_line(self, candidate: ContextCandidate, max_chars: int) -> str:
        """The whole line, with its id. `max_chars` bounds the text in it."""
        content, note = candidate.content, candidate.note
        if isinstance(content, str):
            return content
        if isinstance(content, Record):
            span = candidate.hit.span if candidate.hit else None
            line = self.describe(content, note, max_chars, span)
        else:
            at, text, keep_start = content
            text = text[:max_chars] if keep_start else excerpt(text, self.query, max_chars)
            line = f"{at.astimezone(self.zone).date()} {f'({note}) ' if note else ''}{text}"
        return blocks.item(candidate.label or candidate.id, line)

    def describe(
        self,
        record: Record,
        note: str = "",
        max_chars: int = 600,
        span: tuple[int, int] | None = None,
    ) -> str:
        """A record's line without its id."""
        zone = self.zone
        if offset := record.kind == "message" and MESSAGE.read(record).utc_offset:
            zone = timezone(timedelta(seconds=offset))
        said_at = record.valid_from.astimezone(zone)
        text = excerpt(record.text, self.query, max_chars, span)
        words = [said_at.date().isoformat()]
        if record.audience.visibility != "user":
            author = record.author_name(self.tenant)
            by = f", by {author[:_NAME_CHARS]}" if author else ""
            words.append(f"({record.audience.visibility}{by})")
        if note:
            words.append(f"({note})")
        if record.kind == "message":
            words.append(f"{speaker(record)[:_NAME_CHARS]}:")
        words.append(text)
        if record.kind in ("message", "fact") and (dates := resolve_relative(text, said_at)):
            words.append(f"({'; '.join(f'{phrase} = {date}' for phrase, date in dates)})")
        return " ".join(words)
