"""The clauses in which a user asserts something: not asks, supposes, requests or quotes it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from wellkept._language.dates import relative_mentions
from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.meaning import STOPPING, has_english_words, is_negative, meaning
from wellkept._language.text import fold, sentences, words
from wellkept._language.word_lists import FIRST_PERSON, STOP_WORDS

_LONGEST_SENTENCE = 1000

_SUBJECT = r"(?:i|we|my|our|he|she|they|it|his|her|their)\b"
_ASKING = (
    r"(?:(?:can|could|would|will|should|shall|do|does|did|is|are|am|have) "
    r"(?:you|i|we|there|it)|what|which|how|why|any)\b"
)
_VERB = (
    r"(?:live|work|love|like|hate|enjoy|prefer|ha(?:ve|s)|am|is|never|(?:do|does|ca)n['’]?t)s?\b"
)
_BREAK = in_any_case(
    rf"(?:[,:;—–]| -|,? (?:and|so|because|since|though|although|while|as)|(?<=remember) that) "
    rf"(?={_SUBJECT}|{_ASKING}|please\b)|,? but |; |,? and (?={_VERB})|, (?=not\b)"
)
QUESTION_MARK = lazy_regex(r"[?؟](?!\w)|？")
QUOTED_BLOCK = lazy_regex(r"(?s:```.*?(?:```|\Z))|(?m:^[ \t]*>.*$)")
_SOMEONE_ELSES = in_any_case(QUOTED_BLOCK.pattern + r"|[\"“](?:i|my|we)\b[^\"”\n]{0,500}[\"”]")
# All that follows one of these in a message is make-believe, or text to work on.
_FICTION = in_any_case(
    r"\b(?:pretend|imagine|suppos(?:e|ing)|hypothetical\w*|role-?play\w*|let['’]?s say"
    r"|(?<!\bi )assum(?:e|ing) (?:that )?(?:i|we|my|our)|^\W*say,? (?:that )?(?:i|we|my|our)"
    r"|in (?:a|my|the) story|translate|proofread|rewrite|rephrase|^(?:oh,? sure|yeah,? right)"
    r"|übersetze|traduis(?:ez)?|traduce|traduza|traduci|vertaal|переведи|stell dir vor|imagina)\b"
)
_WITHHELD = in_any_case(
    r"(?<!n't )(?<!n’t )(?<!not )(?<!never )\bforget (?:that|what|about|my)\b|\boff the record\b"
    r"|\b(?:don['’]?t|do not|never) (?:remember|store|save|record) (?:this|that|it)\b|\bkidding\b"
)
_CONDITION = in_any_case(r"\b(?:if|unless)\b")
_UNSURE = in_any_case(
    r"\b(?:would(?! (?:rather|prefer))|could|might|may(?= (?:be|have|go|try|get|move))|maybe"
    r"|perhaps|wish|someday|one day|wonder\w*|considering|thinking (?:of|about))\b"
    r"|\bi['’]d(?! (?:rather|prefer))\b"
    rf"|\bi(?:['’]ll| (?:\w+ )?(?:should|must|will|(?:ought|have|need) to)) (?:\w+ )?{STOPPING}"
)
_REQUEST = in_any_case(
    r"^(?:please |now |just )?(?:write|tell|give|find|show|help|make|explain|list|suggest|create"
    r"|recommend|summari[sz]e|draft|generate|fix|check|book|send|describe|search|let['’]?s)\b"
    r"|\b(?:need|want|looking for) (?:an?|some|help|advice|you to|to know)\b"
)
# The commonest orders in French, Spanish, Portuguese, Italian, German, Russian and Chinese.
_TRANSLATED_REQUEST = in_any_case(
    r"^(?:(?:trouve|cherche|[ée]cris|donne|aide|montre|explique|dis)z?-moi"
    r"|(?:b[uú]sca|encu[eé]ntra|escr[ií]be|ay[uú]da|expl[ií]ca|da|di)me|(?:me )?(?:ajude|escreva)"
    r"|(?:trova|cerca|scrivi|aiuta|spiega|dam|dim)mi"
    r"|(?:finde?|such|schreib|gib|zeig|hilf|erkl[aä]re?) mir|найди|напиши|помоги|покажи|объясни)\b"
    r"|^[请請]?[帮幫]我"
)
_STANDING = in_any_case(
    r"\b(?:always|never|every|from now on|make sure|toujours|jamais|si?empre|nunca|mai|immer|nie"
    r"|всегда|никогда)\b|总是|總是|以后|以後|记住|記住"
)
_PASSING = in_any_case(
    r"\b(?:i['’]?m|i am|feel\w*) (?:\w+ )?(?:tired|exhausted|hungry|bored|sleepy|busy|confused"
    r"|curious|sorry|back|fine|good|great|happy|sad|glad|excited|stuck|done|ready)\b|\bweather\b"
    r"|^(?:thanks(?! to)|thank you|that was|have an? (?:nice|good|great|lovely))\b"
)
# Going without something for a day ends no habit.
_ONE_OFF = in_any_case(
    r"(?:n['’]t|\bnot?)\b(?!.*\b(?:since|anymore|as of|from|starting)\b)"
    r".*\b(?:today|tonight|yesterday|last night|this (?:morning|afternoon|evening))\b"
)
_LEARNED = in_any_case(r"^(?:i|we)(?:['’]ve| have)? (?:learn(?:ed|t)|found(?: out)?|noticed) that ")
_SPEAKER = in_any_case(r"\b(?:i|im|ive|we)\b")
_IS_A = in_any_case(r"\b(?:i['’]?m|i am|i work as) an? ")
_POINTS_BACK = in_any_case(r"(?:he|she|they|it|his|her|their|its)\b")
_OTHER_SUBJECT = in_any_case(r"(?:my|our|the)\b")


@dataclass(frozen=True, slots=True, kw_only=True)
class Utterance:
    """A message as extraction reads it."""

    id: str
    number: int  # by which the model cites it
    role: Literal["user", "other", "assistant"]  # "other" is a person who is not the user
    position: int
    text: str
    shown: str  # to the model: without secrets, and bounded
    secrets: list[tuple[int, int]]  # the spans in `text` of secrets, redacted or not
    prompted_by: str
    speaker: str
    at: datetime  # in the zone where it was said

    @property
    def author(self) -> tuple[str, str]:
        """The same for all messages of one speaker. The user may write with or without a name."""
        return self.role, fold(self.speaker) if self.role == "other" else ""

    @property
    def is_answer(self) -> bool:
        return bool(QUESTION_MARK.search(self.prompted_by))

    @property
    def is_plain_english(self) -> bool:
        """One small word is not enough: "is" and "of" are Dutch too."""
        every = words(self.shown)
        small = sum(word in STOP_WORDS for word in every)
        return has_english_words(self.shown) and 3 * small >= len(every)

    @property
    def may_tell(self) -> bool:
        """Even a question may: "What can I cook for my vegan son?"."""
        is_personal = bool(FIRST_PERSON.intersection(words(self.shown)))
        return is_personal or self.is_answer or not self.is_plain_english

    def has_secret(self, start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in self.secrets)


@dataclass(frozen=True, slots=True, kw_only=True)
class Clause:
    said: Utterance
    text: str
    sentence: tuple[int, int]  # its span in the message
    terms: frozenset[str]
    borrowed: frozenset[str]  # from the question that it answers, or what its pronoun points to
    heads: frozenset[str]  # a restatement that has none of these is about something else
    about_speaker: bool
    negative: bool
    conditional: bool
    english: bool


def clauses_of(messages: Sequence[Utterance]) -> list[list[Clause]]:
    """The asserted clauses of each message."""
    found: list[list[Clause]] = []
    earlier: frozenset[str] = frozenset()
    for said in messages:
        found.append([])
        english = has_english_words(f"{said.text} {said.prompted_by}")
        asked = said.prompted_by if said.prompted_by.endswith(("?", "？")) else ""
        about_another = False
        for sentence, text, continues in _asserted(said):
            speaker = _SPEAKER.search(text)
            is_other = not speaker and bool(_OTHER_SUBJECT.match(text))
            points_back = bool(_POINTS_BACK.match(text)) or (
                continues and about_another and not speaker and not is_other
            )
            terms = frozenset(meaning(text))
            implied = f"{said.speaker} {'' if found[-1] else asked} {_dates(text, said)}"
            borrowed = frozenset(meaning(implied))
            clause = Clause(
                said=said,
                text=text,
                sentence=sentence,
                terms=terms,
                borrowed=borrowed | earlier if points_back else borrowed,
                heads=(earlier - terms or terms) if points_back else _heads(text, speaker),
                about_speaker=bool(speaker or (asked and not found[-1] and len(terms) < 3)),
                negative=is_negative(text),
                conditional=bool(_CONDITION.search(said.text, *sentence)),
                english=english,
            )
            found[-1].append(clause)
            about_another = is_other or points_back
            earlier = earlier if points_back or not terms else terms
    return found


def _asserted(said: Utterance) -> Iterator[tuple[tuple[int, int], str, bool]]:
    """Each clause, with its sentence's span and whether it continues that sentence."""
    message = said.text
    if _WITHHELD.search(message):
        return
    own = _SOMEONE_ELSES.sub(lambda match: " " * len(match[0]), message)
    for start, end in sentences(own):
        sentence = own[start:end]
        if _FICTION.search(sentence):
            return
        if message[start:end] not in said.shown:  # the model did not see it
            continue
        if said.has_secret(start, end) or len(sentence) > _LONGEST_SENTENCE:
            continue
        parts = [part.strip() for part in _BREAK.split(sentence)]
        if sentence.rstrip("!").endswith(("?", "？", "؟")):
            parts.pop()
        for number, part in enumerate(parts):
            if re.match(_ASKING, fold(part)):
                break
            is_order = _REQUEST.search(part) or _TRANSLATED_REQUEST.match(part)
            is_request = is_order and not _STANDING.search(part)
            is_idle = any(cue.search(part) for cue in (_UNSURE, _PASSING, _ONE_OFF))
            if part and not (is_request or is_idle):
                yield (start, end), _LEARNED.sub("", part), number > 0


def _dates(text: str, said: Utterance) -> str:
    """A model may write out the day that "tomorrow" meant."""
    periods = [mention.period for mention in relative_mentions(text, said.at.date())]
    return " ".join(f"{period.label} {period.first:%B} {period.first.day}" for period in periods)


def _heads(text: str, speaker: re.Match[str] | None) -> frozenset[str]:
    """What the speaker does or is ("want" in "I want to be a vet"), or else the subject."""
    if _IS_A.search(text):
        return frozenset(meaning(text))
    if speaker and not _OTHER_SUBJECT.match(text):
        parts = re.split(r",| and ", text[speaker.start() :])
        return frozenset(term for part in parts for term in meaning(part)[:1])
    # In "my colleague Sam", either word names the subject.
    named = re.match(r"(?i:my|our) \w+,? ([A-Z]\w+)", text)
    return frozenset([*meaning(text)[:1], *meaning(named[1] if named else "")])
