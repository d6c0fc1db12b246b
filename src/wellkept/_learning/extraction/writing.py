"""Checking each item of a model's reply, storing those that pass, and saying why others do not."""

from collections.abc import Callable
from typing import NamedTuple

from wellkept._core import blocks
from wellkept._core.secrets import redact
from wellkept._learning.extraction import entity_items, fact_items
from wellkept._learning.extraction.asking import Answer
from wellkept._learning.extraction.items import TEXT_CHARS, Dropped, Item
from wellkept._learning.extraction.policy import refuse_excluded
from wellkept._learning.extraction.prompt import MOST_ITEMS
from wellkept._learning.extraction.proposal import KEPT, Proposal
from wellkept._learning.extraction.repeats import tie_repeated_words
from wellkept._learning.extraction.reply_writer import ReplyWriter
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept.errors import InvalidInput


class _List(NamedTuple):
    name: str  # in a reply
    kind: str  # of a `Proposal`
    store: str
    fields: tuple[str, ...]  # those that make up an item's text
    keep: Callable[[ReplyWriter, Item], str | None]  # returns the stored text, if that may differ


_LISTS = (
    _List("profile", "profile", "facts", ("field", "value"), fact_items.keep_profile),
    _List("facts", "fact", "facts", ("text",), fact_items.keep_fact),
    _List("ended", "ended", "sessions", (), fact_items.keep_ended),
    _List("entities", "entity", "entities", ("name", "fact"), entity_items.keep_entity),
    _List("edges", "edge", "graph", ("source", "relation", "target"), entity_items.keep_edge),
    _List("learnings", "learning", "learnings", ("text",), fact_items.keep_learning),
    _List("actions", "action", "facts", ("text",), fact_items.keep_action),
)


def write_answer(access: Access, writer: Writer, answer: Answer) -> list[Proposal]:
    """Store the items that pass, and say what became of each."""
    reply, proposals = ReplyWriter(access, writer, answer), []
    for listed in _LISTS:
        items = answer.items.get(listed.name, [])
        # What was said later wins, in whatever order the model lists it.
        ordered = sorted(items[:MOST_ITEMS], key=answer.checks.place)
        for count, item in enumerate([*ordered, *items[MOST_ITEMS:]]):
            proposals.append(_judge(reply, listed, item, is_surplus=count >= MOST_ITEMS))
    facts = [record.id for record in (*answer.known, *reply.stated)]
    tie_repeated_words(writer, answer.messages, facts)
    return proposals


def _judge(reply: ReplyWriter, listed: _List, item: Item, *, is_surplus: bool) -> Proposal:
    stored, outcome, why, reply.closed = None, KEPT, None, []
    try:
        if is_surplus or not isinstance(item.given, dict):
            raise Dropped("malformed", f"It is not one of the first {MOST_ITEMS} objects.")
        if not reply.access.runtime.enabled(listed.store):
            raise Dropped("disabled", f"The store '{listed.store}' is switched off.")
        if listed.kind != "ended":
            refuse_excluded(reply.access.settings, item)
        stored = listed.keep(reply, item)
        reply.close_twins()
    except Dropped as dropped:
        outcome, why = dropped.reason, dropped.why
    except InvalidInput as error:  # the stores check before they write
        outcome, why = "malformed", str(error)
    return Proposal(
        kind=listed.kind,
        text=_shown(stored or _as_proposed(reply, listed, item)),
        quote=item.quote and _shown(item.quote),
        outcome=outcome,
        why=why,
        closes=tuple(_shown(record.text) for record in reply.closed),
    )


def _as_proposed(reply: ReplyWriter, listed: _List, item: Item) -> str:
    if not isinstance(item.given, dict):
        return str(item.given)
    if listed.kind == "ended":
        named = reply.numbered(item.fields.get("known"))
        return named.text if named else ""
    return " ".join(str(item.fields[name]) for name in listed.fields if item.fields.get(name))


def _shown(text: str) -> str:
    return blocks.one_line(redact(text.encode(errors="replace").decode()))[:TEXT_CHARS]
