"""The messages that go into one call, each with what the assistant said just before."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Literal

from wellkept._core.records import Record
from wellkept._core.secrets import REDACTED, find_secrets, redact
from wellkept._core.tokens import TokenCounter, clip
from wellkept._language.clauses import QUESTION_MARK, Utterance
from wellkept._language.cues import STARTS_WITH_NO, STARTS_WITH_YES, has_no_content
from wellkept._language.text import sentences, words
from wellkept._language.word_lists import FIRST_PERSON
from wellkept._learning.extraction.speakers import Speakers
from wellkept._runtime.access import Access
from wellkept._stores.sessions.stored import MESSAGE

# With the instructions and a reply, this fits the 4,096 tokens that local servers default to.
_BATCH_TOKENS = 1500
_QUESTION_CHARS = 200
_NAME_CHARS = 40

_Role = Literal["user", "other", "assistant"]


@dataclass(frozen=True, slots=True)
class Batch:
    said: list[Utterance]
    taken: list[Record]  # all the messages that it accounts for, whoever spoke


def take_batch(
    access: Access, speakers: Speakers, before: Record | None, messages: Sequence[Record], most: int
) -> Batch:
    """Take from the start of `messages`, up to `most` of those that the model is to read."""
    batch, room = Batch([], []), _BATCH_TOKENS
    zone, count = access.zone(), access.runtime.count_tokens
    for previous, message in zip([before, *messages], messages, strict=False):
        if role := _role(access, speakers, message):
            said = _said(message, previous, len(batch.said) + 1, role, zone, count)
            if _is_worth_reading(said, strict=access.settings.extraction_strict):
                room -= count(said.shown) + count(said.prompted_by)
                if batch.said and (room < 0 or len(batch.said) >= most):
                    break
                batch.said.append(said)
        batch.taken.append(message)
    return batch


def _role(access: Access, speakers: Speakers, message: Record) -> _Role | None:
    payload = MESSAGE.read(message)
    if payload.role == "user":
        return "user" if speakers.is_user(payload.name) else "other"
    is_read = payload.role == "assistant" and access.settings.extraction_actions
    return "assistant" if is_read else None


def _is_worth_reading(said: Utterance, *, strict: bool) -> bool:
    """A bare "Yes" can be quoted, but has no word that the strict checks could compare."""
    is_yes_or_no = bool(STARTS_WITH_YES.match(said.text) or STARTS_WITH_NO.match(said.text))
    return not has_no_content(said.text) or (not strict and said.is_answer and is_yes_or_no)


def _said(
    message: Record,
    previous: Record | None,
    number: int,
    role: _Role,
    zone: tzinfo,
    count: TokenCounter,
) -> Utterance:
    shown = redact(message.text)
    if count(shown) > _BATCH_TOKENS:  # most likely something pasted, with a few words of their own
        every = [shown[start:end] for start, end in sentences(shown)]
        own = [sentence for sentence in every if FIRST_PERSON.intersection(words(sentence))]
        shown = clip(" ".join(own or every), _BATCH_TOKENS, count)
    question = ""
    is_reply = previous and role != "assistant" and MESSAGE.read(previous).role == "assistant"
    if previous and is_reply and previous.text.strip():
        question = _last_words(redact(previous.text))
    payload = MESSAGE.read(message)
    if payload.utc_offset:
        zone = timezone(timedelta(seconds=payload.utc_offset))
    redacted = [match.span() for match in re.finditer(re.escape(REDACTED), message.text)]
    return Utterance(
        id=message.id,
        number=number,
        role=role,
        position=message.position,
        text=message.text,
        shown=shown,
        secrets=find_secrets(message.text) + redacted,
        prompted_by=question,
        speaker=redact(payload.name or "")[:_NAME_CHARS],
        at=message.valid_from.astimezone(zone),
    )


def _last_words(text: str) -> str:
    """The last sentence, with the question before it if there is one: "Vegan? That would help."."""
    *before, last = sentences(text)[-2:]
    asks = [span for span in (*before, last) if QUESTION_MARK.search(text[slice(*span)])]
    return text[(asks or [last])[-1][0] :][-_QUESTION_CHARS:]
