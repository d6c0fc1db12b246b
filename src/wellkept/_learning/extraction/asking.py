"""One call to the model for a batch, and the checks that its reply must pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wellkept._core.records import Record
from wellkept._language.clauses import Utterance
from wellkept._language.text import terms
from wellkept._learning.extraction import prompt
from wellkept._learning.extraction.items import Item, items_by_list
from wellkept._learning.extraction.quote_checks import QuoteChecks
from wellkept._learning.extraction.word_checks import WordChecks
from wellkept._runtime.access import Access
from wellkept._runtime.model_calls import ask_json

_MOST_KNOWN = 20
_KNOWN_FOR_A_MESSAGE = 4
_KNOWN_KINDS = frozenset({"fact", "edge", "entity_fact"})
_REPLY_TOKENS = 4096
_ITEMS_FOR_A_YES = 3


@dataclass(frozen=True, slots=True)
class Answer:
    messages: Sequence[Utterance]
    known: Sequence[Record]  # as numbered for the model
    items: Mapping[str, list[Item]]  # by the name of their list
    checks: QuoteChecks | WordChecks


def ask_about(access: Access, messages: Sequence[Utterance]) -> Answer:
    """Never call it inside a transaction. Raises `ModelError` if there is no usable reply."""
    settings, word_checks = access.settings, WordChecks(messages)
    most = word_checks.most_items
    if not settings.extraction_strict and (most or any(said.may_tell for said in messages)):
        most = sum(len(terms(said.shown)) + _ITEMS_FOR_A_YES for said in messages)
    if not most:
        return Answer(messages, [], {}, word_checks)
    known = _related(access, messages)
    reply = ask_json(
        access.runtime,
        system=prompt.system_for(settings),
        examples=prompt.examples_for(settings),
        prompt=prompt.prompt_for(messages, known),
        schema=prompt.schema_for(settings, most, len(known)),
        max_tokens=_REPLY_TOKENS,
        list_is="facts",
    )
    items = items_by_list(reply, access.check)
    has_quotes = any("quote" in item.fields for listed in items.values() for item in listed)
    if settings.extraction_strict or not has_quotes:
        return Answer(messages, known, items, word_checks)
    return Answer(messages, known, items, QuoteChecks(messages, known))


def _related(access: Access, messages: Sequence[Utterance]) -> list[Record]:
    """What the messages may change: what resembles them, and then the latest facts."""
    then = min(max(said.at for said in messages), access.runtime.now())
    hits = [
        hit
        for said in messages
        for hit in access.search(
            said.shown, access.own, kinds=_KNOWN_KINDS, as_of=then, limit=_KNOWN_FOR_A_MESSAGE
        )
    ]
    records = [hit.record for hit in sorted(hits, key=lambda hit: -hit.score)]
    if access.runtime.enabled("facts"):  # "I moved to Bern" shares no word with "Lives in Rome"
        records += access.find(
            "fact",
            access.own,
            valid_at=then,
            order="valid_from",
            descending=True,
            limit=_MOST_KNOWN,
        )
    return [*{record.id: record for record in records}.values()][:_MOST_KNOWN]
