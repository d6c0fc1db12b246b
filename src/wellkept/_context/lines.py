"""One record as one line for a model: dated, attributed and no longer than it need be."""

from datetime import timedelta, timezone, tzinfo

from wellkept._core.records import Record
from wellkept._recall.dates import resolve_relative
from wellkept._recall.excerpt import excerpt
from wellkept._runtime.access import Access
from wellkept._stores.sessions.stored import speaker

_NAME_CHARS = 40


def describe(
    access: Access,
    record: Record,
    *,
    zone: tzinfo,
    query: str = "",
    max_chars: int = 600,
    span: tuple[int, int] | None = None,
    note: str = "",
) -> str:
    """The line without its id. A long text is shown by the part that fits the query."""
    if offset := record.kind == "message" and record.data.get("utc_offset"):
        zone = timezone(timedelta(seconds=offset))
    said_at = record.valid_from.astimezone(zone)
    text = record.text
    if len(text) > max_chars:
        text = excerpt(text, query, max_chars, span)
    words = [said_at.date().isoformat()]
    if record.audience.visibility != "user":
        author = access.author_name(record)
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
