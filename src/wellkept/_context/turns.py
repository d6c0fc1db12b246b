"""The last turns before a message, and how much the message depends on them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wellkept._core.records import Record
from wellkept._language.follow_ups import asks_to_go_on, leans_on_the_conversation
from wellkept._language.text import terms
from wellkept._language.word_lists import FRAMING_WORDS, PLEASANTRIES
from wellkept._messages import parts
from wellkept._messages.validate import checked_message
from wellkept._recall.arrays import Floats
from wellkept._recall.request import ConversationTopic
from wellkept._recall.vector_table import unpack_vectors
from wellkept._runtime.access import Access
from wellkept._statements.labels import COLUMN, columns
from wellkept._stores.sessions.stored import MESSAGE
from wellkept.errors import InvalidInput

FILLER_TERMS = frozenset(terms(" ".join(FRAMING_WORDS | PLEASANTRIES)))  # they name no subject

_MESSAGES_READ = 20
_TURNS_READ = 8
_TURN_CHARS = 600
_STANDS_ALONE = columns("asks", ("recall", "list", "upcoming", "self", "general"))

# The conversation's weight beside the message's own 1.
_WITHOUT_SUBJECT = 3.0  # for "yes please"
_LEANING = 1.0  # for "What would he like?"
_GOING_ON = 0.7  # for a message that stays on the subject
_NEGLIGIBLE = 0.1
_TERM_EMPHASIS = 0.8

# A turn's share in the conversation.
_FADING = 0.9  # for each turn back
_BY_ASSISTANT = 0.6
_LAST_REPLY = 0.6  # if the message answers it
_BEFORE_THE_LAST = 0.5
_OTHER_SUBJECT = 0.1
_SAME_SUBJECT = 0.3  # the cosine from which a turn counts in full


class Turn(NamedTuple):  # one message, of the user or of the assistant
    by_user: bool
    text: str
    serial: int | None = None  # of its record, if it is stored


def stored_turns(history: Sequence[Record]) -> list[Turn]:
    return [
        Turn(role == "user", record.text, record.serial)
        for record in history[-_MESSAGES_READ:]
        if record.text.strip() and (role := MESSAGE.read(record).role) in ("user", "assistant")
    ]


def checked_turns(access: Access, recent: object) -> list[Turn]:
    """The last turns among messages in OpenAI's or Anthropic's form. Only those are looked at."""
    if isinstance(recent, str | bytes) or not isinstance(recent, Sequence):
        raise InvalidInput("recent must be a list of messages, each with a role and content.")
    turns = []
    for given in list(recent)[-_MESSAGES_READ:]:
        message, _ = checked_message(given, access.check, "Each of recent")
        if message["role"] in ("user", "assistant") and (text := parts.own_words(message).strip()):
            turns.append(Turn(message["role"] == "user", text))
    return turns


def last_turns(turns: Sequence[Turn], message: str) -> Sequence[Turn]:
    """The caller may have put the message itself among them."""
    is_included = bool(turns) and turns[-1].by_user and turns[-1].text.strip() == message
    return turns[: len(turns) - is_included][-_TURNS_READ:]


def weigh_turns(
    access: Access,
    turns: Sequence[Turn],
    text: str,
    vector: Floats | None,
    labels: Floats,
    *,
    no_subject: bool,
) -> ConversationTopic | None:
    """Nothing if the message does not need them. `no_subject` is true of one such as "yes"."""
    if not turns or not text or (no_subject and not asks_to_go_on(text)):
        return None
    terms_of = [set(terms(turn.text[-_TURN_CHARS:])) - FILLER_TERMS for turn in turns]
    vectors = None if vector is None else _vectors(access, turns, len(vector))
    subject = set(terms(text)) - FILLER_TERMS
    follows_up = labels[COLUMN["asks=followup"]] > 0.5
    leans = no_subject or not subject or follows_up or leans_on_the_conversation(text)
    last = max((place for place, turn in enumerate(turns) if turn.by_user), default=0)
    if leans:  # its subject is then that of the user's last turn
        subject |= terms_of[last]
        vector = None if vectors is None else vectors[last]

    on_subject = np.array([bool(subject & some) for some in terms_of], np.float32)
    if vector is not None and vectors is not None:
        cosines = np.vecdot(vectors, vector) - access.runtime.vectors.floor()
        on_subject = np.maximum(on_subject / 2, np.minimum(cosines / _SAME_SUBJECT, 1))
    shares = _FADING ** np.arange(len(turns))[::-1] * np.maximum(on_subject, _OTHER_SUBJECT)
    shares *= [1 if turn.by_user else _BY_ASSISTANT for turn in turns]
    if leans:
        shares[:last] *= _BEFORE_THE_LAST
        shares[last + 1 :] = _LAST_REPLY
        weight = _WITHOUT_SUBJECT if no_subject else _LEANING
    else:
        weight = _GOING_ON * float((1 - labels[_STANDS_ALONE].sum()) * on_subject.max())
    return None if weight < _NEGLIGIBLE else _blended(terms_of, vectors, shares, weight)


def _blended(
    terms_of: list[set[str]], vectors: Floats | None, shares: Floats, weight: float
) -> ConversationTopic:
    counted: Counter[str] = Counter()
    for some, share in zip(terms_of, shares.tolist(), strict=True):
        counted.update(dict.fromkeys(sorted(some), share))
    most = max(counted.values(), default=1)
    emphasis = {term: _TERM_EMPHASIS * count / most for term, count in counted.items()}
    if vectors is None:
        return ConversationTopic(emphasis, None, weight)
    mean = (shares[:, None] * vectors).sum(axis=0).astype(np.float32)
    return ConversationTopic(emphasis, mean / max(float(np.linalg.norm(mean)), 1e-9), weight)


def _vectors(access: Access, turns: Sequence[Turn], dimensions: int) -> Floats | None:
    """A stored turn has its vectors already, unless it was added a moment ago."""
    serials = [turn.serial for turn in turns if turn.serial]
    with access.runtime.backend.read() as tables:
        stored = tables.statements.vectors(access.own, serials) if serials else {}
    missing = [turn for turn in turns if turn.serial not in stored]
    fresh = access.runtime.vectors.embed([turn.text[-_TURN_CHARS:] for turn in missing])
    if fresh is None:
        return None
    found = dict(zip(missing, fresh, strict=True))
    for turn in turns:
        if turn.serial in stored:
            found[turn] = unpack_vectors(stored[turn.serial], dimensions).mean(axis=0)
    return np.array([found[turn] for turn in turns])
