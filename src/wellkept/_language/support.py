"""Whether the user's words support what the model made of them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from wellkept._language import german
from wellkept._language.clauses import Clause, Utterance, clauses_of
from wellkept._language.lazy_regex import lazy_regex
from wellkept._language.meaning import (
    exact_terms,
    is_negative,
    is_turned_around,
    meaning,
    resembles,
)
from wellkept._language.text import fold, letter_runs

_LONGEST_RUN = 3
_MOST_MENTIONS = 4
_COVERAGE = 0.75
_WORD_PART = lazy_regex("[a-zA-Z0-9]")
_NAME_BEFORE, _NAME_AFTER = lazy_regex(" [A-Z][a-z]+ $"), lazy_regex(" [A-Z][a-z]")
_YOU, _ME = lazy_regex(r"(?i)\byour?\b"), lazy_regex(r"(?i)\b(?:me|my)\b")
_AM = r"\b(?:i'?m|i am)"
_NOT_A_ROLE = (
    r"vegan|vegetarian|pescatarian|fan|person|lover|owl|bit|little|mother|father|mom|mum|dad"
    r"|parent|man|woman|beginner|smoker|diabetic"
)
# How people state each field of the profile, with {} for its value.
_PROFILE_CUES = {
    "name": rf"(?:\bmy (?:\w+ )?name(?:'s| is)|\bcall me|\bi go by|{_AM}|\bthis is) {{}}",
    "role": rf"(?:{_AM}(?: now)? (?:an?|the)|\b(?:work\w*|job|role)\b.* as(?: an?| the)?"
    rf"|\bmy (?:job|role|title) is(?: an?)?|\bpromoted to) (?!.*\b(?:{_NOT_A_ROLE})\b)"
    r"(?:\w+ )?{}",
    "company": rf"(?:\b(?:work\w*|job)\b.*\b(?:at|for)|{_AM} (?:an?|the) .*\bat|\bjoined"
    r"|\b(?:company|employer) is) (?:the )?{}",
    "timezone": r"(?=.*\btime).*{}",
    "language": r"\b(?:reply|answer|respond|write|talk|speak to me|language)\b.*\b(?:in|is) {}",
}
_PROFILE_QUESTIONS = {
    "name": r"your name|call you",
    "role": r"your (?:job|role)|for (?:a living|work)",
    "company": r"you work|your (?:company|employer)",
    "timezone": r"time ?zone",
    "language": r"language.*(?:prefer|should i)",
}
_SOMEONE_ELSE = lazy_regex(
    r"(?:he|she|they|his|her|their)\b|(?:my|our) (?!(?:\w+ )?(?:name|job|role|title|company"
    r"|employer|time|timezone|language)\b)|my \w+'s"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    said: Utterance
    text: str  # the words that support an item
    span: tuple[int, int]  # of the whole sentences that hold them
    english: bool
    clauses: Sequence[Clause] = ()

    @classmethod
    def of(cls, clauses: Sequence[Clause]) -> "Evidence":
        """From neighbours in one message."""
        first = clauses[0]
        text = " ".join(clause.text for clause in clauses)
        span = first.sentence[0], clauses[-1].sentence[1]
        return cls(said=first.said, text=text, span=span, english=first.english, clauses=clauses)

    @property
    def place(self) -> tuple[int, int]:
        return self.said.position, self.span[0]

    @property
    def quote(self) -> str:
        return self.said.text[slice(*self.span)]

    @property
    def sources(self) -> dict[str, str | None]:
        return {self.said.id: self.quote}

    def points_at_user(self, relation: str) -> bool:
        """True of "manages" in "Tom manages me" and in "Tom is my manager"."""
        text = fold(self.text)
        roles = meaning(" ".join(re.findall(r"\b(?:my|our) (\w+(?: \w+)?)", text)))
        return bool(
            not self.english or re.search(r"\b(?:me|us)\b", text) or {*roles} & {*meaning(relation)}
        )


class UserStatements:
    """All that the user asserted in a batch. `cited` is the model's number for a message."""

    def __init__(self, messages: Sequence[Utterance]) -> None:
        self._messages = [*filter(None, clauses_of(messages))]

    @property
    def most_items(self) -> int:
        """How many items of one kind it could support: each needs a word of its own."""
        return sum(len(clause.terms) or 1 for clauses in self._messages for clause in clauses)

    def supporting(self, claim: str, cited: object, *, rule: bool = False) -> Evidence | None:
        """A `rule` may rest on a sentence with "if"; a fact may not."""
        wanted, exact, negative = set(meaning(claim)), exact_terms(claim), is_negative(claim)
        for run in self._runs(cited, _LONGEST_RUN):
            if not rule and any(clause.conditional for clause in run):
                continue
            if (
                negative == any(clause.negative for clause in run)
                and _says(run, wanted, exact)
                and not _turns_me_into_you(claim, run[0].said.text)
                and not any(is_turned_around(claim, clause.text) for clause in run)
            ):
                return Evidence.of(run)
        return None

    def about(self, name: str, claim: str, cited: object) -> Evidence | None:
        """Support for a claim whose subject is not the user: "I like Acme" says nothing of Acme."""
        evidence = self.supporting(f"{name} {claim}", cited)
        for clause in evidence.clauses if evidence else ():
            acts = clause.about_speaker and (clause.heads | clause.borrowed) & set(meaning(claim))
            if acts and not re.match(r"(?:is )?an? ", fold(claim)):
                return None
        return evidence

    def first(self, cited: object, test: Callable[[Clause], object]) -> Evidence | None:
        runs = (run for run in self._runs(cited, 1) if not run[0].conditional and test(run[0]))
        return next(map(Evidence.of, runs), None)

    def naming(self, name: str, cited: object, *, in_part: bool = False) -> Evidence | None:
        """Where the user wrote this as a name: with a capital, if they use capitals at all."""

        def names(clause: Clause) -> bool:
            start = next(_whole_words(_lowered(name), _lowered(clause.text)), None)
            if start is None:
                return False
            text, end = clause.text, start + len(name)
            # Half of a full name would become a second entity.
            goes_on = _NAME_BEFORE.search(text, 0, start) or _NAME_AFTER.match(text, end)
            if goes_on and clause.english and not in_part:
                return False
            by_capital = not (in_part or clause.english or clause.said.text.islower())
            if by_capital and _is_a_german_noun(text, start):
                return False
            return not text[start:end].islower() or clause.said.text.islower()

        return self.first(cited, names) if meaning(name) else None

    def stating_profile(self, field: str, value: str, cited: object) -> Evidence | None:
        if field == "timezone":
            value = value.rpartition("/")[2].replace("_", " ")
        wanted, cue = fold(value), _PROFILE_CUES[field].replace("{}", "\0")

        def states(clause: Clause) -> bool:
            text = fold(clause.text).replace("_", " ")
            starts = list(_whole_words(wanted, text))
            if clause.negative or _SOMEONE_ELSE.match(text) or not starts:
                return False
            is_bare = field == "name" and "name" not in text
            if is_bare and not self.naming(value, cited, in_part=True):
                return False  # "I'm vegetarian"
            marked = (f"{text[:at]}\0{text[at:]}" for at in starts[:_MOST_MENTIONS])
            was_asked = re.search(_PROFILE_QUESTIONS[field], fold(clause.said.prompted_by))
            return bool(not clause.english or was_asked or any(map(re.compile(cue).search, marked)))

        return self.first(cited, states) if meaning(value) else None

    def _runs(self, cited: object, longest: int) -> Iterator[Sequence[Clause]]:
        """The cited message first. Small models miscount, so the others are tried too."""
        for clauses in sorted(self._messages, key=lambda clauses: clauses[0].said.number != cited):
            for length in range(1, longest + 1):
                for start in range(len(clauses) - length + 1):
                    yield clauses[start : start + length]


def _says(run: Sequence[Clause], wanted: set[str], exact: set[str]) -> bool:
    available = {term for clause in run for term in clause.terms | clause.borrowed}
    if not exact <= available:
        return False
    alike = partial(resembles, english=run[0].english)
    covered = {term for term in wanted if any(alike(term, other) for other in available)}
    if len(covered) < _COVERAGE * len(wanted):
        return False
    for clause in run:
        taken = {term for term in clause.terms if any(alike(term, other) for other in wanted)}
        # One word from here and one from there make a statement that nobody made.
        if not taken or (len(run) > 1 and len(taken) < min(2, len(clause.terms))):
            return False
        if clause.english and not clause.heads & (wanted | taken):
            return False
    return True


def _turns_me_into_you(claim: str, said: str) -> bool:
    """Recalled, "Nuts make you ill" would be about the model that reads it."""
    return bool(_YOU.search(claim) and _ME.search(said)) and not _YOU.search(said)


def _is_a_german_noun(text: str, start: int) -> bool:
    """As in "ich habe Hunger", but not in "bei Siemens" or "meine Schwester Anna"."""
    before = "".join(letter_runs(text[:start])[-1:])
    is_unmarked = before.islower() and fold(before) not in german.BEFORE_A_NAME
    return (is_unmarked or text[start].islower()) and german.is_german(text)


def _whole_words(wanted: str, text: str) -> Iterator[int]:
    """Where it stands as whole words. A pattern made of it would stay in `re`'s cache."""
    at = -1
    while (at := text.find(wanted, at + 1)) >= 0:
        end = at + len(wanted)
        if not _WORD_PART.search(text[max(at - 1, 0) : at] + text[end : end + 1]):
            yield at


def _lowered(text: str) -> str:
    """Of the same length, which `İ`.lower() is not."""
    return text.replace("İ", "i").lower()
