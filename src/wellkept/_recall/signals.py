"""The signals. A record's score is their weighted sum, and each docstring is the reason.

A signal returns a number for each candidate, or `None` if the question gives it nothing to say.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from wellkept._language.cues import Asks, Trait
from wellkept._recall.arrays import Floats, Mask
from wellkept._recall.features import LEAD_IN, NOTE, OWN, PROMPT, REPLY, SELF, Features
from wellkept._recall.matching import WeightedTerms
from wellkept._recall.question import Question

Group = Literal["words", "meaning", "neighbours", "speaker", "date", "answer type", "prior"]
Values = Floats | Mask | None

_TRAIT_BITS = np.array([[trait] for trait in Trait], np.uint16)
_ASKS = Trait.ASKS.value


class RankingInput:
    """A question and its candidates, with the figures that several signals share."""

    def __init__(
        self, question: Question, terms: WeightedTerms, features: Features, *, has_vectors: bool
    ) -> None:
        self.question = question
        self.terms = terms
        self.features = features
        self.has_vectors = has_vectors
        self.is_note: Mask = features.setting == NOTE
        self.meaning: Floats = features.meaning[OWN]
        self.keyword_share = self.weighed(features.repeats > 0)
        self.related_share = self.weighed(features.window[:, SELF])
        damping = 0.5 + 0.7 / terms.mean_length * features.length
        self.bm25 = self.weighed(features.repeats / (features.repeats + damping))
        self.log_length = np.log1p(features.length)
        # It grows from 26 to 550 terms.
        self.excess_length: Floats = np.minimum(np.maximum(self.log_length - 3.3, 0), 3)
        self._traits = (features.flags & _TRAIT_BITS).astype(np.bool_)
        self.by_assistant: Mask = self.has(Trait.ASSISTANT) | self.has(Trait.TOOL)
        self.was_asked: Mask = (features.prompt_flags & _ASKS).astype(np.bool_)
        self.answers_a_match: Mask = self.was_asked & (features.prompt_words == 1).any(axis=0)
        self.best_nearby: Floats = features.window.max(axis=1)  # [term]
        self.nearby_share = self.weighed(self.best_nearby)
        # From 0 to 1. The right kind of answer is worth nothing on another subject.
        closeness = np.maximum(self.meaning, 0) + self.nearby_share
        self.on_topic: Floats = closeness / max(float(closeness.max()), 0.1)

    def meaning_of(self, partner: int) -> Floats:
        cosines: Floats = self.features.meaning[partner]
        return cosines

    def weighed(self, by_term: Floats | Mask) -> Floats:
        total: Floats = np.add.reduce(self.features.weights * by_term)
        return total

    def has(self, trait: Trait) -> Mask:
        having: Mask = self._traits[trait.bit_length() - 1]
        return having

    def asks(self, what: Asks) -> bool:
        return what in self.question.asks


_Compute = Callable[[RankingInput], Values]


class Signal(NamedTuple):
    name: str
    group: Group
    sign: int  # that its weight must have, or 0 for either
    needs_vectors: bool
    compute: _Compute


SIGNALS: list[Signal] = []


def signal(group: Group, sign: int = 1, *, vectors: bool = False) -> Callable[[_Compute], None]:
    return lambda compute: SIGNALS.append(Signal(compute.__name__, group, sign, vectors, compute))


def measure(ranking: RankingInput) -> Floats:
    """Return a row of values for each signal."""
    values = np.zeros((len(SIGNALS), len(ranking.meaning)), np.float32)
    for place, signal in enumerate(SIGNALS):
        is_usable = ranking.has_vectors or not signal.needs_vectors
        if is_usable and (row := signal.compute(ranking)) is not None:
            values[place] = row
    return values


@signal("words")
def keywords(ranking: RankingInput) -> Values:
    """It has the question's words. Rare ones count for more."""
    return ranking.keyword_share


@signal("words")
def keyword_density(ranking: RankingInput) -> Values:
    """Those words are much of what it says (BM25), beside the best candidate."""
    return ranking.bm25 / max(float(ranking.bm25.max()), 0.1)


@signal("words")
def related_words(ranking: RankingInput) -> Values:
    """It has related words, such as "puppy" for "dog"."""
    return ranking.related_share - ranking.keyword_share


@signal("words")
def all_keywords(ranking: RankingInput) -> Values:
    """It has every word of the question, and few others do."""
    complete = ranking.keyword_share > 0.999
    return complete / max(int(np.count_nonzero(complete)), 1)


@signal("meaning", vectors=True)
def meaning(ranking: RankingInput) -> Values:
    """Its closest passage means something like the question."""
    return ranking.meaning


@signal("meaning", vectors=True)
def closest_meaning(ranking: RankingInput) -> Values:
    """It comes close in meaning to the best candidate."""
    return ranking.meaning / max(float(ranking.meaning.max()), 0.2)


@signal("meaning", vectors=True)
def meaning_for_advice(ranking: RankingInput) -> Values:
    """What bears on a request for advice seldom shares its wording, so meaning counts more."""
    return ranking.meaning if ranking.asks(Asks.ADVICE) else None


@signal("neighbours")
def words_leading_up(ranking: RankingInput) -> Values:
    """With the two messages before it, it covers them."""
    return ranking.weighed(ranking.features.window[:, SELF - 2 : SELF + 1].max(axis=1))


@signal("neighbours")
def words_nearby(ranking: RankingInput) -> Values:
    """The stretch of conversation around it covers them."""
    return ranking.nearby_share


@signal("neighbours")
def answers_those_words(ranking: RankingInput) -> Values:
    """It answers a question that had those words."""
    return ranking.weighed(ranking.features.prompt_words) * ranking.was_asked


@signal("neighbours", vectors=True)
def answers_like_question(ranking: RankingInput) -> Values:
    """It answers a question that meant the same."""
    return ranking.meaning_of(PROMPT) * ranking.was_asked


@signal("neighbours", vectors=True)
def reply_on_topic(ranking: RankingInput) -> Values:
    """The reply to it is on the subject."""
    return ranking.meaning_of(REPLY)


@signal("neighbours", vectors=True)
def continues_topic(ranking: RankingInput) -> Values:
    """Its speaker was on the subject just before."""
    return ranking.meaning_of(LEAD_IN)


@signal("neighbours", vectors=True)
def exchange_asked_about(ranking: RankingInput) -> Values:
    """The question is about what the assistant said, and this exchange's other half fits it."""
    if not ranking.asks(Asks.OF_ASSISTANT):
        return None
    return np.where(ranking.by_assistant, ranking.meaning_of(PROMPT), ranking.meaning_of(REPLY))


@signal("neighbours")
def session_on_topic(ranking: RankingInput) -> Values:
    """Its session holds a good match."""
    sessions = ranking.features.session
    best = np.zeros(sessions.max() + 1, np.float32)
    np.maximum.at(best, sessions, (ranking.meaning + ranking.related_share).astype(np.float32))
    return best.take(sessions)


@signal("speaker")
def speaker_named(ranking: RankingInput) -> Values:
    """The question names its speaker."""
    return ranking.features.named if ranking.question.speakers else None


@signal("speaker")
def speaker_named_first(ranking: RankingInput) -> Values:
    """The question names its speaker before anyone else."""
    return ranking.features.first_named if ranking.question.speakers else None


@signal("speaker")
def names_the_person(ranking: RankingInput) -> Values:
    """It mentions the person asked about."""
    return ranking.features.names_person


@signal("speaker", 0)
def assistant_wrote(ranking: RankingInput) -> Values:
    """The assistant or a tool wrote it, and not the user."""
    return ranking.by_assistant


@signal("speaker")
def asks_about_assistant(ranking: RankingInput) -> Values:
    """The question is about what the assistant said."""
    return ranking.by_assistant if ranking.asks(Asks.OF_ASSISTANT) else None


@signal("speaker", -1)
def asks_about_user(ranking: RankingInput) -> Values:
    """The question is about the user, who knows that better than the assistant."""
    wants_replies = ranking.asks(Asks.OF_ASSISTANT) or ranking.asks(Asks.RECAP)
    return ranking.by_assistant if ranking.asks(Asks.OF_SELF) and not wants_replies else None


@signal("speaker")
def recap_needs_replies(ranking: RankingInput) -> Values:
    """A recap needs the substance of the long replies too."""
    return ranking.by_assistant if ranking.asks(Asks.RECAP) else None


@signal("date")
def said_then(ranking: RankingInput) -> Values:
    """It was said in the period that the question names."""
    return ranking.features.days_from_said == 0 if ranking.question.dates else None


@signal("date")
def said_about_then(ranking: RankingInput) -> Values:
    """It was said within days of that period."""
    return np.exp(ranking.features.days_from_said / -7) if ranking.question.dates else None


@signal("date")
def tells_of_then(ranking: RankingInput) -> Values:
    """Its "yesterday" or "next week" falls in that period."""
    return ranking.features.days_from_mentioned == 0 if ranking.question.dates else None


@signal("answer type")
def gives_a_time(ranking: RankingInput) -> Values:
    """The question asks when, and it has a word of time."""
    return ranking.on_topic * ranking.has(Trait.TIME) if ranking.asks(Asks.WHEN) else None


@signal("answer type")
def gives_a_number(ranking: RankingInput) -> Values:
    """The question asks how many, and it has a number."""
    return ranking.on_topic * ranking.has(Trait.NUMBER) if ranking.asks(Asks.AMOUNT) else None


@signal("answer type")
def gives_a_name(ranking: RankingInput) -> Values:
    """The question asks who, where or which, and it has a proper name."""
    return ranking.on_topic * ranking.has(Trait.NAME) if ranking.asks(Asks.NAME) else None


@signal("answer type")
def rule_for_advice(ranking: RankingInput) -> Values:
    """The question asks for advice, and it states a rule or limit of the user's."""
    if not ranking.asks(Asks.ADVICE):
        return None
    return ranking.on_topic * (ranking.has(Trait.RULE) & ~ranking.by_assistant)


@signal("prior", -1)
def very_short(ranking: RankingInput) -> Values:
    """A message of a few words seldom says much."""
    return np.maximum(2.3 - ranking.log_length, 0)


@signal("prior", -1)
def very_long(ranking: RankingInput) -> Values:
    """A long text matches many questions by chance."""
    return ranking.excess_length


@signal("prior", -1)
def words_by_chance(ranking: RankingInput) -> Values:
    """The longer the text, the less it means that the words are in it."""
    return ranking.excess_length * ranking.related_share


@signal("prior", -1)
def is_question(ranking: RankingInput) -> Values:
    """It asks, and so tells less."""
    return ranking.has(Trait.ASKS)


@signal("prior")
def about_self(ranking: RankingInput) -> Values:
    """Its speaker talks of themselves."""
    return ranking.has(Trait.FIRST_PERSON)


@signal("prior", -1)
def about_listener(ranking: RankingInput) -> Values:
    """It is mostly about the listener, as praise and sympathy are."""
    return ranking.features.you_share * 10


@signal("prior")
def reports_event(ranking: RankingInput) -> Values:
    """It dates something, with words such as "last week"."""
    return ranking.has(Trait.DATED)


@signal("prior")
def tells_of_past(ranking: RankingInput) -> Values:
    """It is in the past tense."""
    return ranking.has(Trait.PAST)


@signal("prior")
def opens_session(ranking: RankingInput) -> Values:
    """People open a conversation with their news or their need."""
    return ranking.features.opens_session
