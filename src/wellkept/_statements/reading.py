"""Reading a record's text into statements, one for each sentence."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wellkept._core.secrets import find_secrets
from wellkept._language import statement_cues as cues
from wellkept._language.cues import is_small_talk
from wellkept._language.english import is_english, small_words
from wellkept._language.negation import negations
from wellkept._language.text import term_hash, terms, words
from wellkept._language.typed_text import TypedSentence, split_message
from wellkept._language.word_lists import FIRST_PERSON
from wellkept._recall.arrays import Floats, Ints, Mask
from wellkept._recall.lexicon import UNKNOWN, lexicon
from wellkept._recall.vector_table import pack
from wellkept._statements.classifier import classifier
from wellkept._statements.statement import (
    CERTAIN,
    NAME,
    NUMBER,
    RARITY_SCALE,
    RELATIVE,
    STATEMENT,
    TERMS_KEPT,
    Flag,
    Reading,
    StatementArray,
    has_label,
    is_informative,
    sentence_checksum,
)
from wellkept._statements.trimming import gist, without_asides

_MAX_SENTENCES = 60
_MAX_CHARS = 8000
_LONGEST_SENTENCE = 500
_WORTH_A_VECTOR = 0.1
_SHARE_OF_WORDING = 0.3
_KNOWN_WORDS = 0.5  # the share that a sentence needs to be taken for English
_CUES = {
    Flag.REFERS_BACK: cues.REFERS_BACK,
    Flag.ADDS_ONE_MORE: cues.ADDS_ONE_MORE,
    Flag.OF_SOMEONE_ELSE: cues.OF_SOMEONE_ELSE,
    Flag.FROM_NOW_ON: cues.FROM_NOW_ON,
    Flag.FOR_NOW: cues.FOR_NOW,
    Flag.SAYS_SEVERAL: cues.SAYS_SEVERAL,
    Flag.NOT_A_TRAIT: cues.NOT_A_TRAIT,
}


class SplitText(NamedTuple):
    text: str
    sentences: list[TypedSentence]
    flags: int = 0  # for its last statement


Embed = Callable[[Sequence[str]], Floats]


def split_user_message(text: str, flags_before: int) -> SplitText:
    """`flags_before` are those of the user's message just before it in the conversation."""
    message = split_message(text[:_MAX_CHARS])
    was_playing = bool(flags_before & Flag.IN_ROLE_PLAY) and message.role_play is not False
    found = [
        part
        for sentence in message.sentences[:_MAX_SENTENCES]
        for part in without_asides(text, sentence)
    ]
    if was_playing or flags_before & Flag.ANNOUNCES_PASTE:
        found = [sentence._replace(is_own=False) for sentence in found]
    flags = (
        Flag.IN_ROLE_PLAY * (was_playing or bool(message.role_play))
        + Flag.ANNOUNCES_PASTE * message.announces_paste
        + Flag.TEXT_GOES_ON * (len(text) > _MAX_CHARS or len(message.sentences) > _MAX_SENTENCES)
    )
    return SplitText(text, found, flags)


def split_fact(text: str) -> SplitText:
    """A fact is one statement, whatever its punctuation."""
    return SplitText(text, [TypedSentence(0, len(text), True)])


def read_texts(texts: Sequence[SplitText], embed: Embed | None) -> list[Reading]:
    """`embed` must be the default embedder's. It is called once."""
    described = [_label_by_wording(text) for text in texts]
    # Most sentences of a chat tell nothing, and embedding them would slow an import.
    chosen = [
        np.flatnonzero(is_informative(statements, _WORTH_A_VECTOR) | _is_whole(statements, text))
        for statements, text in zip(described, texts, strict=True)
    ]
    wordings = [
        text.text[start:end]
        for text, statements, places in zip(texts, described, chosen, strict=True)
        for start, end in statements["span"][places].tolist()
    ]
    packed = [b""] * len(texts)
    if embed is not None and wordings:
        vectors = embed(wordings)
        labels = np.array([*map(classifier(with_vectors=True).label, wordings, vectors)])
        ends = np.cumsum([len(places) for places in chosen])[:-1]
        parts = np.split(labels, ends), np.split(vectors, ends)
        packed = [*map(_label_by_vectors, described, chosen, *parts)]
    return [*map(Reading, described, packed)]


def _label_by_vectors(
    statements: StatementArray, places: Ints, labels: Floats, vectors: Floats
) -> bytes:
    """Changes the statements at `places`. Returns the vectors of those that are worth keeping."""
    # Where the two networks disagree, neither is to be trusted much.
    by_wording = statements["labels"][places] * _SHARE_OF_WORDING
    statements["labels"][places] = np.rint(by_wording + labels * CERTAIN * (1 - _SHARE_OF_WORDING))
    kept = is_informative(statements[places])
    statements["flags"][places[kept]] |= Flag.HAS_VECTOR.value
    return pack(vectors[kept], statements["span"][places[kept]].tolist())


def _is_whole(statements: StatementArray, text: SplitText) -> Mask:
    """A labelled sentence that is the whole text has a vector already."""
    whole: Mask = np.diff(statements["span"])[:, 0] == len(text.text)
    return whole & Flag.LABELLED.is_set(statements)


def _label_by_wording(text: SplitText) -> StatementArray:
    statements = describe_sentences(text.text, text.sentences)
    for place in np.flatnonzero(statements["flags"]).tolist():
        start, end, _ = text.sentences[place]
        labels = classifier(with_vectors=False).label(text.text[start:end])
        statements["labels"][place] = np.rint(labels * CERTAIN)
        statements["gist"][place] = gist(text.text, start, end, labels)
    _carry_subject(statements)
    statements["flags"][-1:] |= text.flags
    return statements


def _carry_subject(statements: StatementArray) -> None:
    """In "My sister is vegan. Married to a baker." both sentences are about the sister."""
    for before, statement in pairwise(statements):
        of_other = has_label(before, "about=other", 0.6) or Flag.OF_SOMEONE_ELSE.is_set(before)
        is_a_rule = has_label(statement, "kind=instruction")
        if of_other and not (is_a_rule or Flag.FIRST_PERSON.is_set(statement)):
            statement["flags"] |= Flag.OF_SOMEONE_ELSE.value


def describe_sentences(text: str, sentences: list[TypedSentence]) -> StatementArray:
    """All that needs no model: each sentence's place, terms and flags."""
    statements = np.zeros(len(sentences), STATEMENT)
    for statement, (start, end, is_own) in zip(statements, sentences, strict=True):
        wording = text[start : min(end, start + _MAX_CHARS)]
        statement["span"] = statement["gist"] = (start, end)
        statement["checksum"] = sentence_checksum(text, start, end)
        known_share = _add_terms(statement, wording)
        if is_own and known_share >= _KNOWN_WORDS and can_be_labelled(wording):
            statement["flags"] = _flags(wording)
    return statements


def _add_terms(statement: np.void, sentence: str) -> float:
    """Returns the share of its ordinary words that are English."""
    found = list(dict.fromkeys(terms(sentence)))
    names = set(terms(" ".join(cues.PROPER_NAME.findall(sentence))))
    types = np.array([NUMBER if t[0].isdigit() else NAME * (t in names) for t in found], np.uint8)
    if relatives := cues.NAMES_A_RELATIVE.findall(sentence):
        types[np.isin(found, terms(" ".join(map("".join, relatives))))] |= RELATIVE
    hashes = [term_hash(term) for term in found]
    rarity = lexicon().rarities(hashes)
    kept = (-rarity).argsort(stable=True)[:TERMS_KEPT]
    statement["terms"][: len(kept)] = np.array(hashes, np.uint32)[kept]
    statement["rarity"][: len(kept)] = rarity[kept] * RARITY_SCALE
    statement["term_types"][: len(kept)] = types[kept]
    knows = classifier(with_vectors=False).knows  # it has met "lactose", which the lexicon has not
    ordinary = [
        value < UNKNOWN or knows(term)
        for term, value, term_type in zip(found, rarity.tolist(), types.tolist(), strict=True)
        if not term_type
    ]
    # One unknown word is allowed for: it may be the name of a drug or a town. The shortest words
    # are in many languages, so they count for less.
    said = words(sentence)
    known = 1 + (small_words(said) + small_words(word for word in said if len(word) > 2)) / 2
    return (sum(ordinary) + known) / (len(ordinary) + known)


def can_be_labelled(sentence: str) -> bool:
    is_short = len(sentence) <= _LONGEST_SENTENCE
    return is_short and is_english(sentence) and not find_secrets(sentence)


def _flags(sentence: str) -> int:
    found = [flag for flag, cue in _CUES.items() if cue.search(sentence)]
    is_specific = cues.PROPER_NAME.search(sentence) or cues.PRONOUNS.search(sentence)
    found += [Flag.COURTESY] * (is_small_talk(sentence) and not is_specific)
    found += [Flag.NEGATED] * bool(negations(sentence))
    found += [Flag.FIRST_PERSON] * (not FIRST_PERSON.isdisjoint(words(sentence)))
    return sum(found, Flag.LABELLED.value)
