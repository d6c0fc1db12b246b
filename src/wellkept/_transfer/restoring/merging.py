"""A restored record may meet one, under another id, that says the same or has its place."""

from collections.abc import Callable

from wellkept._core import labels
from wellkept._core.kinds import RestoreRules
from wellkept._core.payloads import replace
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._language.text import composed, spellings
from wellkept._runtime.writer import Writer
from wellkept._stores.facts.fact import FACT, text_label
from wellkept._stores.files.paths import stored_path
from wellkept._stores.files.tree import inside
from wellkept._stores.graph.edge import is_single_valued
from wellkept._stores.graph.merging import merge_entities
from wellkept._stores.timeline import close

WasHere = Callable[[Record], bool]  # true of a record that did not come from the file


def equivalent(
    writer: Writer, record: Record, rules: RestoreRules, was_here: WasHere
) -> Record | None:
    """A stored record that says the same, and can stand in for it."""
    if merged := writer.first(record.kind, label=labels.formerly(record.id)):
        return merged
    if record.kind == "entity":
        names = [label for label in record.labels if label.startswith("name:")]
        return next(filter(was_here, writer.find("entity", label=names)), None)
    if record.kind == "fact":
        same = writer.find("fact", label=text_label(record.text))
    elif rules.same_if_same_key:
        same = writer.find(record.kind, key=record.key)
    else:
        return None
    # A fact's key may have had other values between two that say the same.
    has_history = record.kind == "fact" and record.key
    for other in filter(was_here, same):
        both_hold = not (other.valid_to or record.valid_to or has_history)
        same_key = composed(other.key or "") == composed(record.key or "")
        if same_key and (both_hold or other.valid_from == record.valid_from):
            return other
    return None


def repeat_merges(writer: Writer, record: Record, stored: Record, settings: Settings) -> Record:
    """Merge into a stored entity those that the file's newer version of it has absorbed."""
    for source in writer.find("entity", ids=labels.former_ids(record.labels)):
        # Dated back, so that the file's versions of the facts and edges still count as newer.
        then = writer.on(record.audience)
        then.now = source.updated_at
        if source.id != stored.id:
            stored = merge_entities(then, settings, source, stored)
    return stored


def is_key_taken(writer: Writer, record: Record, rules: RestoreRules) -> bool:
    """Another record has its key, where only one may."""
    per_author = rules.key_per_author and record.audience.visibility != "user"
    if per_author and record.author is None:
        return False  # several people may have been erased from theirs
    author = record.author if per_author else None
    found = []
    for kind in rules.unique_key_among:
        found += writer.find(kind, key=record.key, author=author)
    if record.kind in ("file", "folder"):
        path = stored_path(record.key)
        found += writer.find("file", key=[str(parent) for parent in path.parents])
        found += writer.find(None, label=inside(path), limit=1) if record.kind == "file" else []
    return any(other.id != record.id for other in found)


def close_overlaps(writer: Writer, record: Record, was_here: WasHere, settings: Settings) -> None:
    """Of two values that one key would have at once, the later closes the earlier."""
    if record.kind == "fact" and record.key:
        others = writer.find("fact", key=spellings(record.key))
    elif (record.kind == "entity_fact" and record.state) or (
        record.kind == "edge" and is_single_valued(record.state, settings)
    ):
        others = writer.find(record.kind, parent=record.parent, state=spellings(record.state))
    else:
        return
    for other in filter(was_here, others):
        if other.valid_from == other.valid_to or record.valid_from == record.valid_to:
            continue
        if record.holds_at(other.valid_from):
            record = _closed_by(writer, record, other)
        elif other.holds_at(record.valid_from):
            _closed_by(writer, other, record)


def _closed_by(writer: Writer, record: Record, later: Record) -> Record:
    payload = replace(FACT.read(record), replaced_by=later.id) if record.kind == "fact" else None
    return close(writer, record, later.valid_from, payload)
