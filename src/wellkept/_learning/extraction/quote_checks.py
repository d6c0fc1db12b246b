"""The default checks: the model judges meaning, and code checks the words that it quotes."""

from collections.abc import Sequence

from wellkept._core.records import Record
from wellkept._core.secrets import REDACTED, find_secrets, redact
from wellkept._language import changes, cues
from wellkept._language.clauses import Utterance
from wellkept._language.made_up_names import has_name, made_up_name
from wellkept._language.made_up_numbers import changed_count, made_up_number
from wellkept._language.meaning import drops_the_denial, is_negative, is_plain_opposite
from wellkept._language.quotes import QuotableMessage
from wellkept._language.support import Evidence
from wellkept._language.text import words
from wellkept._language.word_lists import FIRST_PERSON
from wellkept._learning.extraction.items import USER_ENTITY, Dropped, Item

_NAMED_FIELDS = ("name", "company")
_SHORT_WORDS, _SHORT_CHARS = 3, 20  # of an answer that only points at the question


class QuoteChecks:
    """Each method that returns evidence raises `Dropped` if there is none."""

    follows_the_model = True

    def __init__(self, messages: Sequence[Utterance], known: Sequence[Record]) -> None:
        self._messages = [*map(QuotableMessage, messages)]
        self._known = [redact(record.text) for record in known]

    def place(self, item: Item) -> tuple[int, int]:
        found = self._find(item)
        return found[0].place if found else (0, 0)

    def fact(self, item: Item, text: str) -> Evidence:
        return self._supported(text, self._quoted(item))

    def action(self, item: Item, text: str) -> Evidence:
        return self._supported(text, self._quoted(item, of_assistant=True))

    def learning(self, item: Item, text: str) -> Evidence:
        return self.fact(item, text)

    def profile(self, item: Item, field: str, value: str) -> Evidence:
        if field in _NAMED_FIELDS:
            return self.entity(item, value)
        # A zone and a language are seldom named as the user names them: "Antworte auf Deutsch".
        return self.fact(item, value.lower()) if field == "role" else self._quoted(item)

    def ending(self, item: Item, old: Record) -> Evidence:
        return self._quoted(item, is_ending=True)

    def entity(self, item: Item, name: str) -> Evidence:
        evidence = self.fact(item, name.lower())
        if not has_name(name, evidence, self._sources(name, evidence)):
            raise _made_up(name)
        return evidence

    def entity_fact(self, item: Item, name: str, text: str) -> Evidence:
        return self.fact(item, text)

    def edge(self, item: Item, source: str, verb: str, target: str) -> Evidence:
        for name in sorted({source, target} - {USER_ENTITY}):
            self.entity(item, name)
        return self.fact(item, verb)

    def replaces(
        self, text: str, old: str, evidence: Evidence, *, named: bool, same_key: bool
    ) -> bool:
        # A second allergy under the same key is not the model's word that the first is over.
        by_key = same_key and not changes.adds_another(evidence)
        return named or by_key or changes.contradicts(text, old)

    def _find(self, item: Item) -> list[Evidence]:
        """In the cited message, or else in any, since models miscount."""
        if item.quote is None:
            return []
        found = [*filter(None, (message.find(item.quote) for message in self._messages))]
        return [place for place in found if place.said.number == item.message] or found

    def _quoted(
        self, item: Item, *, of_assistant: bool = False, is_ending: bool = False
    ) -> Evidence:
        quote = item.quote or ""
        if not words(quote):
            raise Dropped("unsupported", "It has no quote.")
        if REDACTED in quote or find_secrets(quote):
            raise Dropped("secret", "Its quote holds a secret.")
        found = [
            place for place in self._find(item) if (place.said.role == "assistant") == of_assistant
        ]
        if not found:
            whose = "assistant" if of_assistant else "user"
            raise Dropped("unsupported", f"Its quote is not in the {whose}'s own words.")
        if len({place.said.author for place in found}) > 1:
            raise Dropped("other_speaker", "Several people said its quote, and it cites none.")
        evidence = found[0]
        if evidence.said.has_secret(*evidence.span):
            raise Dropped("secret", "The sentence of its quote holds a secret.")
        if cues.ASKS_NOT_TO_STORE.search(evidence.said.text):
            raise Dropped("unsupported", "Its message asks not to be remembered.")
        if not is_ending and _is_to_be_forgotten(evidence):
            raise Dropped("unsupported", "Its message asks for it to be forgotten.")
        is_fragment = words(quote) != words(evidence.quote) and not evidence.said.is_answer
        if is_fragment and cues.has_no_content(quote):
            raise Dropped("unsupported", "Its quote says nothing.")
        return evidence

    def _supported(self, text: str, evidence: Evidence) -> Evidence:
        if not words(text):
            raise Dropped("trivial", "It has no words.")
        if is_plain_opposite(text, evidence.quote) or drops_the_denial(text, evidence.quote):
            raise Dropped("unsupported", "It says the opposite of its quote.")
        sources = self._sources(text, evidence)
        made_up = made_up_name(text, evidence, sources) or made_up_number(text, evidence, sources)
        if made_up := made_up or changed_count(text, evidence):
            raise _made_up(made_up)
        return evidence

    def _sources(self, claim: str, evidence: Evidence) -> list[str]:
        """Where a name or a number may come from."""
        said = evidence.said
        every = [message.said for message in self._messages]
        sources = [
            other.shown
            for other in every
            if other.author == said.author or (said.role, other.role) == ("assistant", "user")
        ]
        if _takes_up_the_question(said, claim):
            sources.append(said.prompted_by)
        return [*sources, *(other.speaker for other in every), *self._known]


def _is_to_be_forgotten(evidence: Evidence) -> bool:
    """Unless the quote reaches past the request: "Forget my old address, I live in Bath"."""
    text = evidence.said.text
    quote_end = text.rfind(evidence.text) + len(evidence.text)
    requests = cues.ASKS_TO_FORGET.finditer(text)
    return any(cues.has_no_content(text[request.end() : quote_end]) for request in requests)


def _takes_up_the_question(said: Utterance, claim: str) -> bool:
    """ "Yes" and "The second one" mean nothing without it. "No" gives only a denial of it."""
    if not said.is_answer:
        return False
    if cues.STARTS_WITH_NO.match(said.text):
        return is_negative(claim)
    # "I row" and "In Porto" say something of their own.
    is_short = len(words(said.text)) <= _SHORT_WORDS and len(said.text) <= _SHORT_CHARS
    says_more = FIRST_PERSON.intersection(words(said.text)) or any(map(str.isupper, said.text[1:]))
    return bool(cues.STARTS_WITH_YES.match(said.text)) or (is_short and not says_more)


def _made_up(word: str) -> Dropped:
    return Dropped("unsupported", f"'{word}' comes neither from the speaker nor from a known fact.")
