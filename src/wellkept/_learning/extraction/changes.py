"""Whether the user's words end a known fact, and from when a new one holds.

A wrong closing hides something true, so the model's word alone is not enough for one.
"""

import re
from datetime import UTC, date, datetime, time

from wellkept._core.clock import from_micros
from wellkept._core.records import Record
from wellkept._language.dates import absolute_mentions, relative_mentions
from wellkept._language.meaning import (
    LIKE,
    LIVE,
    WORK,
    is_negative,
    meaning,
    names_and_numbers,
)
from wellkept._language.text import fold
from wellkept._learning.extraction.clauses import Clause
from wellkept._learning.extraction.support import Evidence

# Verbs that say little without their object.
_LIGHT_VERBS = frozenset(
    {LIKE, LIVE, WORK, *meaning("drink eat play speak know drive go take want need read watch")}
)
_CHANGE = re.compile(
    r"\b(?:now|instead|anymore|no longer|these days|actually|switch\w*|chang\w*|mov(?:ed|ing)"
    r"|relocated|became|joined|promoted|replaced|resched\w*|upgraded|correction)\b"
)
_ADDITION = re.compile(r"\b(?:also|too|as well|another|second|both)\b")
_ENDING = re.compile(
    r"\b(?:left|lost|died|passed away|ended|finished|cancell?ed|broke up|divorced|retired"
    r"|graduated|resigned|dropped|moved (?:out|away)|got rid|is over)\b"
)
# A whole sentence. With more in it ("to tea after six", "but went back"), the habit may go on.
_SWITCH = re.compile(
    r"i(?:'ve| have)? (?:finally |recently |just )?(?:switched|changed) "
    r"from (.{1,60}?) to ((?:\w+ )?\w+)\W*"
)
_HABITS = frozenset(meaning("drink eat drive"))
_BEGINNING = re.compile(r"\b(?:since|started|began|moved|joined|became|switched|bought|adopted)\b")
_ONE_AT_A_TIME = re.compile(r"\b(?:liv(?:es?|ing)|moved|based|work(?:s|ing)?|joined)\b")
_PLACE = re.compile(r"\b(?:(?:liv\w+|based) in|moved to|work\w* (?:at|for)|joined)\b")
_VALUE = re.compile(r" (?:is|are) |: ")
_MANY_VALUED_KEYS = _LIGHT_VERBS | {
    *meaning("identity general schedule fact hobby interest allergy pet friend child skill"),
    *meaning("language food sport family health activity goal dislike null none"),
}
_PREPOSITION = re.compile(r"\b(?:since|from|until|till|by|on|in|for|of|before|after) $", re.I)


def usable_key(key: str | None) -> str | None:
    """None for a key such as "likes", under which each new fact would close the last."""
    name = re.sub(r"\W+", "_", fold(key or "")).strip("_")[:64]
    terms = meaning(name.replace("_", " "))
    return name if len(terms) > 1 or set(terms) - _MANY_VALUED_KEYS else None


def contradicts(new: str, old: str) -> bool:
    """The same thing, once affirmed and once denied."""
    subject = _subject(old)
    opposed = is_negative(new) != is_negative(old)
    return bool(subject) and subject == _subject(new) and opposed and _same_verb(new, old)


def updates(text: str, old: Record, evidence: Evidence) -> bool:
    """News of a change that differs from the old fact only in a name or a number.

    That needs no word from the model, as long as the thing has one value at a time.
    """
    frame, old_frame = (set(meaning(one)) - names_and_numbers(one) for one in (text, old.text))
    has_one_value = bool(_about(text)) or all(_PLACE.search(fold(one)) for one in (text, old.text))
    return (
        bool(evidence.english and frame and _CHANGE.search(fold(evidence.text)))
        and has_one_value
        and frame == old_frame
        and _about(text) == _about(old.text)
        and may_replace(text, old, evidence, same_key=False)
    )


def may_replace(text: str, old: Record, evidence: Evidence, *, same_key: bool) -> bool:
    """Given that the model says so, by naming the old fact or by using its key."""
    said = fold(evidence.quote)
    if contradicts(text, old.text):
        return True
    if _ADDITION.search(said):
        return False
    shared = set(meaning(text)) & set(meaning(old.text))
    if not evidence.english:
        return same_key or bool(shared)
    if is_negative(text) != is_negative(old.text):
        return bool(shared - _LIGHT_VERBS and _CHANGE.search(said))
    if shared & {LIVE, WORK} and all(_ONE_AT_A_TIME.search(fold(one)) for one in (text, old.text)):
        return _owner(text) == _owner(old.text)
    about, about_old = _about(text), _about(old.text) or meaning(old.text)
    if about and about[-1:] == about_old[-1:]:
        return set(about) <= set(about_old) or set(about_old) <= set(about)
    return bool(shared - _LIGHT_VERBS and same_key) or bool(
        (shared or same_key) and _CHANGE.search(said)
    )


def ends(clause: Clause, old: Record) -> bool:
    subject = _subject(old.data.get("value") or old.text) - {"user"}
    if not subject or 2 * len(subject & (clause.terms | clause.borrowed)) < len(subject):
        return False
    if not clause.english:
        return bool(subject & clause.terms)
    if _switches_from(clause, old):
        return True
    if _ENDING.search(fold(clause.text)):
        return bool(subject & clause.terms) and bool(
            clause.heads & {*meaning(old.text), *meaning(_ending_words(clause))}
        )
    # "I don't drink coffee after six" and "My son quit coffee" say more, and end nothing.
    beyond = _subject(_without_dates(clause.text)) - set(meaning(old.text))
    return (
        clause.negative != is_negative(old.text)
        and not beyond
        and _same_verb(clause.text, old.text)
    )


def valid_from(evidence: Evidence, since: str | None, *, is_change: bool) -> datetime:
    """When it was said, or the earlier day that the user named. We resolve that day ourselves."""
    said_at, day = evidence.said.at, None
    today, text = said_at.date(), evidence.text
    mentions = relative_mentions(text, today) + absolute_mentions(text)
    dated = [one.period.first for one in mentions if not one.any_year]
    if len(dated) == 1 and (since or is_change or _BEGINNING.search(fold(text))):
        day = dated[0]
    elif since and (dated or not evidence.english):
        day = _iso_date(since)
        day = day if not dated or day in dated else None
    # A plan for next week is true from the moment it is told.
    if day is None or day >= today:
        return said_at.astimezone(UTC)
    return datetime.combine(day, time(), said_at.tzinfo).astimezone(UTC)


def after(old: Record, start: datetime, evidence: Evidence) -> datetime:
    """News of a change outranks what was said before it, even if it is dated earlier."""
    said_at = evidence.said.at.astimezone(UTC)
    stated = [old.valid_from, *map(from_micros, old.data.get("restated", ()))]
    return said_at if any(start <= one <= said_at for one in stated) else start


def with_absolute_dates(text: str, today: date) -> str:
    """ "Tomorrow" would mean another day each time that it was read."""
    for phrase, period, _ in relative_mentions(text, today):
        before, _phrase, rest = text.partition(phrase)
        lead = (
            "" if _PREPOSITION.search(before) else "on " if period.first == period.last else "in "
        )
        text = f"{before}{lead}{period.label}{rest}"
    return text


def _switches_from(clause: Clause, old: Record) -> bool:
    """A switch from Google to Bing ends using Google, and not working there."""
    switch = _SWITCH.fullmatch(fold(clause.said.text[slice(*clause.sentence)]).strip())
    if not switch or is_negative(old.text):
        return False
    left, taken_up = (set(meaning(one)) for one in switch.groups())
    return set(meaning(old.text)) - _HABITS == left and not left <= taken_up


def _subject(text: object) -> set[str]:
    return set(meaning(_without_dates(str(text)))) - _LIGHT_VERBS


def _about(text: str) -> list[str]:
    """What is given a value: "budget" in "The budget is 300 euros"."""
    return meaning(_VALUE.split(text)[0]) if _VALUE.search(text) else []


def _same_verb(new: str, old: str) -> bool:
    # "Doesn't live in Rome" leaves "Likes Rome" alone, and "Quit tea" ends "Drinks tea".
    verbs = [set(meaning(text)) & _LIGHT_VERBS for text in (new, old)]
    return not all(verbs) or bool(verbs[0] & verbs[1])


def _owner(text: str) -> list[str]:
    """The words before the verb: nothing for the user, "sister" for their sister."""
    return meaning(_ONE_AT_A_TIME.split(fold(text))[0])


def _ending_words(clause: Clause) -> str:
    return " ".join(_ENDING.findall(fold(clause.text)))


def _without_dates(text: str) -> str:
    for mention in relative_mentions(text, date(2000, 1, 1)) + absolute_mentions(text):
        text = text.replace(mention.phrase, " ")
    return text


def _iso_date(text: str) -> date | None:
    try:
        day = date.fromisoformat(text[:10])
    except ValueError:
        return None
    return day if day.year >= 1900 else None
