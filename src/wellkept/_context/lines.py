"""One record as one line for a model: dated, attributed and no longer than it need be."""

from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo

from wellkept._context.candidates import ContextCandidate, Sentences
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.secret_filter import SecretFilter
from wellkept._language.code import holds_code
from wellkept._language.dates import resolve_relative
from wellkept._recall.analysis import shown_text
from wellkept._recall.excerpt import code_excerpt, digest, excerpt, joined
from wellkept._stores.sessions.stored import MESSAGE, speaker

_NAME_CHARS = 40
_PREVIEW_CHARS = 200
_THIS_PERIOD = ("this week", "this month", "this year")  # the line's date says which


@dataclass(frozen=True, slots=True)
class LineFormatter:
    tenant: str  # the reader's; an author from another tenant is not named
    zone: tzinfo
    secrets: SecretFilter
    query: str = ""  # a long text is shown by the part that fits this

    def candidate_line(self, candidate: ContextCandidate, max_chars: int) -> str:
        """The whole line, with its id. `max_chars` bounds the text in it."""
        if isinstance(candidate.content, str):
            return self.secrets.text(candidate.content)
        return blocks.item(
            candidate.label or candidate.id, self.candidate_text(candidate, max_chars)
        )

    def candidate_text(self, candidate: ContextCandidate, max_chars: int = 600) -> str:
        """Its line without its id."""
        content, note = candidate.content, candidate.note
        if isinstance(content, str):
            return self.secrets.text(content)
        if isinstance(content, Sentences) and _needs_its_code(candidate, content):
            content = content.record
        if isinstance(content, Record):
            span = candidate.hit.span if candidate.hit else None
            return self.describe(content, note, max_chars, span)
        if isinstance(content, Sentences):
            whole, spans = self.secrets.with_spans(content.record.text, content.spans())
            text = digest(joined(whole, spans), self.query, max_chars)
            return self._line(content.record, note, text, without_speaker=content.in_core)
        at, text, keep_start = content
        text = self.secrets.text(text)
        text = text[:max_chars] if keep_start else excerpt(text, self.query, max_chars)
        return f"{at.astimezone(self.zone).date()} {f'({note}) ' if note else ''}{text}"

    def describe(
        self,
        record: Record,
        note: str = "",
        max_chars: int = 600,
        span: tuple[int, int] | None = None,
    ) -> str:
        """A record's line without its id."""
        shorten = digest if record.kind == "message" else excerpt
        text, spans = self.secrets.with_spans(self._text(record), [span] if span else [])
        if holds_code(text):
            return self._line(record, note, code_excerpt(text, self.query, max_chars, *spans))
        return self._line(record, note, shorten(text, self.query, max_chars, *spans))

    def preview(self, candidate: ContextCandidate) -> str:
        """The start of its text, for the account of what was left out."""
        text = self._text(record) if (record := candidate.record) else candidate.preview
        return self.secrets.start(text, _PREVIEW_CHARS)

    def _text(self, record: Record) -> str:
        return (
            self.secrets.fact(record.text, record.key)
            if record.kind == "fact"
            else shown_text(record)
        )

    def _line(self, record: Record, note: str, text: str, *, without_speaker: bool = False) -> str:
        zone = self.zone
        if offset := record.kind == "message" and MESSAGE.read(record).utc_offset:
            zone = timezone(timedelta(seconds=offset))
        said_at = record.valid_from.astimezone(zone)
        day = said_at.date().isoformat()
        words = [day]
        if record.audience.visibility != "user":
            author = record.author_name(self.tenant)
            by = f", by {author[:_NAME_CHARS]}" if author else ""
            words.append(f"({record.audience.visibility}{by})")
        if note:
            words.append(f"({self.secrets.text(note)})")
        if without_speaker:
            return " ".join([*words, text])
        if record.kind == "message":
            words.append(f"{speaker(record)[:_NAME_CHARS]}:")
        if holds_code(text):  # from a line of its own, so that all its lines are indented alike
            return f"{' '.join(words)}\n{text}"
        words.append(text)
        dates = resolve_relative(text, said_at) if record.kind in ("message", "fact") else ()
        if other_days := [
            f"{phrase} = {date}"
            for phrase, date in dates
            if date != day and phrase.lower() not in _THIS_PERIOD
        ]:
            words.append(f"({'; '.join(other_days)})")
        return " ".join(words)


def _needs_its_code(candidate: ContextCandidate, chosen: Sentences) -> bool:
    """Some sentences of a message that search found would tear the code in it apart."""
    is_found = candidate.hit is not None and not chosen.in_core and not candidate.changes
    return is_found and holds_code(chosen.record.text)
