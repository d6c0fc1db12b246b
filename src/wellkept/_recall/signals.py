"""The signals. A record's score is their weighted sum, and each docstring is the reason.

A signal returns a number for each candidate, or `None` if the question gives it nothing to say.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from wellkept._language.cues import Asks
from wellkept._recall.analysis import Trait
from wellkept._recall.arrays import Floats, Mask
from wellkept._recall.evidence import LEAD_IN, OWN, PROMPT, REPLY, SELF, Evidence
from wellkept._recall.question import Question

Group = Literal["words", "meaning", "neighbours", "speaker", "date", "answer type", "prior"]
Values = Floats | Mask | None

_TRAIT_BITS = np.array([[trait] for trait in Trait], np.uint16)


class Case:
    """A question and its candidates, with the figures that several signals share."""

    def __init__(self, question: Question, evidence: Evidence, mean_length: float) -> None:
        self.question = question
        self.evidence = evidence
        self.meaning: Floats = evidence.meaning[OWN]
        self.exact = self.weighed(evidence.repeats > 0)
        self.alike = self.weighed(evidence.window[:, SELF])
        damping = 0.5 + 0.7 / mean_length * evidence.length
        self.bm25 = self.weighed(evidence.repeats / (evidence.repeats + damping))
        self.size = np.log1p(evidence.length)
        self.excess: Floats = np.minimum(np.maximum(self.size - 3.3, 0), 3)  # 26 to 550 terms
        self._traits = (evidence.flags & _TRAIT_BITS).astype(np.bool_)
        self.by_assistant: Mask = self.has(Trait.ASSISTANT) | self.has(Trait.TOOL)
        self.was_asked: Mask = evidence.prompt_flags & Trait.ASKS.value > 0
        self.nearby = self.weighed(evidence.window.max(axis=1))
        # From 0 to 1. The right kind of answer is worth nothing on another subject.
        closeness = np.maximum(self.meaning, 0) + self.nearby
        self.on_topic: Floats = closeness / max(float(closeness.max()), 0.1)

    def meaning_of(self, partner: int) -> Floats:
        cosines: Floats = self.evidence.meaning[partner]
        return cosines

    def weighed(self, by_term: Floats | Mask) -> Floats:
        total: Floats = (self.evidence.weights * by_term).sum(axis=0)
        return total

    def has(self, trait: Trait) -> Mask:
        having: Mask = self._traits[trait.bit_length() - 1]
        return having

    def asks(self, what: Asks) -> bool:
        return what in self.question.asks


class Signal(NamedTuple):
    name: str
    group: Group
    sign: int  # that its weight must have, or 0 for either
    needs_vectors: bool
    compute: Callable[[Case], Values]


SIGNALS: list[Signal] = []
_Compute = Callable[[Case], Values]


def signal(group: Group, sign: int = 1, *, vectors: bool = False) -> Callable[[_Compute], _Compute]:
    def register(compute: _Compute) -> _Compute:
        SIGNALS.append(Signal(compute.__name__, group, sign, vectors, compute))
        return compute

    return register


def measure(case: Case, has_vectors: bool) -> Floats:
    """Return a row of values for each signal."""
    values = np.zeros((len(SIGNALS), len(case.meaning)), np.float32)
    for place, one in enumerate(SIGNALS):
        if (has_vectors or not one.needs_vectors) and (row := one.compute(case)) is not None:
            values[place] = row
    return values


@signal("words")
def keywords(case: Case) -> Values:
    """It has the question's words. Rare ones count for more."""
    return case.exact


@signal("words")
def keyword_density(case: Case) -> Values:
    """Those words are much of what it says (BM25), beside the best candidate."""
    return case.bm25 / max(float(case.bm25.max()), 0.1)


@signal("words")
def related_words(case: Case) -> Values:
    """It has related words, such as "puppy" for "dog"."""
    return case.alike - case.exact


@signal("words")
def all_keywords(case: Case) -> Values:
    """It has every word of the question, and few others do."""
    complete = case.exact > 0.999
    return complete / max(int(np.count_nonzero(complete)), 1)


@signal("meaning", vectors=True)
def meaning(case: Case) -> Values:
    """Its closest passage means something like the question."""
    return case.meaning


@signal("meaning", vectors=True)
def closest_meaning(case: Case) -> Values:
    """It comes close in meaning to the best candidate."""
    return case.meaning / max(float(case.meaning.max()), 0.2)


@signal("meaning", vectors=True)
def meaning_for_advice(case: Case) -> Values:
    """What bears on a request for advice seldom shares its wording, so meaning counts more."""
    return case.meaning if case.asks(Asks.ADVICE) else None


@signal("neighbours")
def words_leading_up(case: Case) -> Values:
    """With the two messages before it, it covers them."""
    return case.weighed(case.evidence.window[:, SELF - 2 : SELF + 1].max(axis=1))


@signal("neighbours")
def words_nearby(case: Case) -> Values:
    """The stretch of conversation around it covers them."""
    return case.nearby


@signal("neighbours")
def answers_those_words(case: Case) -> Values:
    """It answers a question that had those words."""
    return case.weighed(case.evidence.prompt_words) * case.was_asked


@signal("neighbours", vectors=True)
def answers_like_question(case: Case) -> Values:
    """It answers a question that meant the same."""
    return case.meaning_of(PROMPT) * case.was_asked


@signal("neighbours", vectors=True)
def reply_on_topic(case: Case) -> Values:
    """The reply to it is on the subject."""
    return case.meaning_of(REPLY)


@signal("neighbours", vectors=True)
def continues_topic(case: Case) -> Values:
    """Its speaker was on the subject just before."""
    return case.meaning_of(LEAD_IN)


@signal("neighbours", vectors=True)
def exchange_asked_about(case: Case) -> Values:
    """The question is about what the assistant said, and this exchange's other half fits it."""
    if not case.asks(Asks.OF_ASSISTANT):
        return None
    return np.where(case.by_assistant, case.meaning_of(PROMPT), case.meaning_of(REPLY))


@signal("neighbours")
def session_on_topic(case: Case) -> Values:
    """Its session holds a good match."""
    sessions = case.evidence.session
    best = np.zeros(sessions.max() + 1, np.float32)
    np.maximum.at(best, sessions, (case.meaning + case.alike).astype(np.float32))
    return best.take(sessions)


@signal("speaker")
def speaker_named(case: Case) -> Values:
    """The question names its speaker."""
    return case.evidence.named if case.question.speakers else None


@signal("speaker")
def speaker_named_first(case: Case) -> Values:
    """The question names its speaker before anyone else."""
    return case.evidence.first_named if case.question.speakers else None


@signal("speaker")
def names_the_person(case: Case) -> Values:
    """It mentions the person asked about."""
    return case.evidence.names_person


@signal("speaker", 0)
def assistant_wrote(case: Case) -> Values:
    """The assistant or a tool wrote it, and not the user."""
    return case.by_assistant


@signal("speaker")
def asks_about_assistant(case: Case) -> Values:
    """The question is about what the assistant said."""
    return case.by_assistant if case.asks(Asks.OF_ASSISTANT) else None


@signal("speaker", -1)
def asks_about_user(case: Case) -> Values:
    """The question is about the user, who knows that better than the assistant."""
    about_user = case.asks(Asks.OF_SELF) and not case.question.asks & (
        Asks.OF_ASSISTANT | Asks.RECAP
    )
    return case.by_assistant if about_user else None


@signal("speaker")
def recap_needs_replies(case: Case) -> Values:
    """A recap needs the substance of the long replies too."""
    return case.by_assistant if case.asks(Asks.RECAP) else None


@signal("date")
def said_then(case: Case) -> Values:
    """It was said in the period that the question names."""
    return case.evidence.said_apart == 0 if case.question.dates else None


@signal("date")
def said_about_then(case: Case) -> Values:
    """It was said within days of that period."""
    return np.exp(case.evidence.said_apart / -7) if case.question.dates else None


@signal("date")
def tells_of_then(case: Case) -> Values:
    """Its "yesterday" or "next week" falls in that period."""
    return case.evidence.told_apart == 0 if case.question.dates else None


@signal("answer type")
def gives_a_time(case: Case) -> Values:
    """The question asks when, and it has a word of time."""
    return case.on_topic * case.has(Trait.TIME) if case.asks(Asks.WHEN) else None


@signal("answer type")
def gives_a_number(case: Case) -> Values:
    """The question asks how many, and it has a number."""
    return case.on_topic * case.has(Trait.NUMBER) if case.asks(Asks.AMOUNT) else None


@signal("answer type")
def gives_a_name(case: Case) -> Values:
    """The question asks who, where or which, and it has a proper name."""
    return case.on_topic * case.has(Trait.NAME) if case.asks(Asks.NAME) else None


@signal("answer type")
def rule_for_advice(case: Case) -> Values:
    """The question asks for advice, and it states a rule or limit of the user's."""
    if not case.asks(Asks.ADVICE):
        return None
    return case.on_topic * (case.has(Trait.RULE) & ~case.by_assistant)


@signal("prior", -1)
def very_short(case: Case) -> Values:
    """A message of a few words seldom says much."""
    return np.maximum(2.3 - case.size, 0)


@signal("prior", -1)
def very_long(case: Case) -> Values:
    """A long text matches many questions by chance."""
    return case.excess


@signal("prior", -1)
def words_by_chance(case: Case) -> Values:
    """The longer the text, the less it means that the words are in it."""
    return case.excess * case.alike


@signal("prior", -1)
def is_question(case: Case) -> Values:
    """It asks, and so tells less."""
    return case.has(Trait.ASKS)


@signal("prior")
def about_self(case: Case) -> Values:
    """Its speaker talks of themselves."""
    return case.has(Trait.FIRST_PERSON)


@signal("prior", -1)
def about_listener(case: Case) -> Values:
    """It is mostly about the listener, as praise and sympathy are."""
    return case.evidence.you_share * 10


@signal("prior")
def reports_event(case: Case) -> Values:
    """It dates something, with words such as "last week"."""
    return case.has(Trait.DATED)


@signal("prior")
def tells_of_past(case: Case) -> Values:
    """It is in the past tense."""
    return case.has(Trait.PAST)


@signal("prior")
def opens_session(case: Case) -> Values:
    """People open a conversation with their news or their need."""
    return case.evidence.opens
