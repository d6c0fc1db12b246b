"""The user's messages that go into one call, each with what the assistant said just before."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo

from wellkept._core.records import Record
from wellkept._core.secrets import REDACTED, find_secrets, redact
from wellkept._core.tokens import TokenCounter, clip
from wellkept._language.clauses import UserMessage
from wellkept._language.cues import has_no_content
from wellkept._language.text import sentences, words
from wellkept._language.word_lists import FIRST_PERSON
from wellkept._runtime.access import Access
from wellkept._stores.sessions.stored import MESSAGE

# With the instructions and a reply, this fits the 4,096 tokens that local servers default to.
_BATCH_TOKENS = 1500
_QUESTION_CHARS = 200
_NAME_CHARS = 40


@dataclass(frozen=True, slots=True)
class Batch:
    said: list[UserMessage]
    taken: list[Record]  # all the messages that it accounts for, whoever spoke

    @property
    def is_group(self) -> bool:
        return len({said.speaker for said in self.said} - {""}) > 1


def take_batch(
    access: Access, before: Record | None, messages: Sequence[Record], most: int
) -> Batch:
    """Take from the start of `messages`, up to `most` of the user's."""
    batch, room = Batch([], []), _BATCH_TOKENS
    zone, count = access.zone(), access.runtime.count_tokens
    for previous, message in zip([before, *messages], messages, strict=False):
        if MESSAGE.read(message).role == "user" and not has_no_content(message.text):
            said = _said(message, previous, zone, count)
            room -= count(said.shown) + count(said.prompted_by)
            if batch.said and (room < 0 or len(batch.said) >= most):
                break
            batch.said.append(said)
        batch.taken.append(message)
    return batch


def _said(
    message: Record, previous: Record | None, zone: tzinfo, count: TokenCounter
) -> UserMessage:
    shown = redact(message.text)
    if count(shown) > _BATCH_TOKENS:  # most likely something pasted, with a few words of their own
        every = [shown[start:end] for start, end in sentences(shown)]
        own = [sentence for sentence in every if FIRST_PERSON.intersection(words(sentence))]
        shown = clip(" ".join(own or every), _BATCH_TOKENS, count)
    question = ""
    if previous and MESSAGE.read(previous).role == "assistant" and previous.text.strip():
        text = redact(previous.text)
        question = text[sentences(text)[-1][0] :][-_QUESTION_CHARS:]
    payload = MESSAGE.read(message)
    if payload.utc_offset:
        zone = timezone(timedelta(seconds=payload.utc_offset))
    redacted = [match.span() for match in re.finditer(re.escape(REDACTED), message.text)]
    return UserMessage(
        id=message.id,
        position=message.position,
        text=message.text,
        shown=shown,
        secrets=find_secrets(message.text) + redacted,
        prompted_by=question,
        speaker=(payload.name or "")[:_NAME_CHARS],
        at=message.valid_from.astimezone(zone),
    )
