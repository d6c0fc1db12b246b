"""Whether the user's words end a known fact, and from when a new one holds.

A wrong closing hides something true, so under the strict checks the model's word is not enough.
"""

import re
from datetime import UTC, date, datetime, time

from wellkept._language.clauses import Clause
from wellkept._language.dates import all_mentions, relative_mentions
from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.meaning import LIKE, LIVE, WORK, is_negative, meaning, names_and_numbers
from wellkept._language.sameness import has_opposite_relation
from wellkept._language.support import Evidence
from wellkept._language.text import fold

# Verbs that say little without their object.
_LIGHT_VERBS = frozenset(
    {LIKE, LIVE, WORK, *meaning("drink eat play speak know drive go take want need read watch")}
)
_CHANGE = lazy_regex(
    r"\b(?:now|instead|anymore|no longer|these days|actually|switch\w*|chang\w*|mov(?:ed|ing)"
    r"|relocated|became|joined|promoted|replaced|resched\w*|upgraded|correction)\b"
)
_ADDITION = lazy_regex(r"\b(?:also|too|as well|another|second|both)\b")
_ENDING = lazy_regex(
    r"\b(?:left|lost|died|passed away|ended|finished|cancell?ed|broke up|divorced|retired"
    r"|graduated|resigned|dropped|moved (?:out|away)|got rid|is over)\b"
)
# A whole sentence. With more in it ("to tea after six", "but went back"), the habit may go on.
_SWITCH = lazy_regex(
    r"i(?:'ve| have)? (?:finally |recently |just )?(?:switched|changed) "
    r"from (.{1,60}?) to ((?:\w+ )?\w+)\W*"
)
# What a switch ends. One from coffee to tea does not end liking or selling coffee.
_HABITS = frozenset(meaning("drink eat drive"))
_BEGINNING = lazy_regex(r"\b(?:since|started|began|moved|joined|became|switched|bought|adopted)\b")
_ONE_AT_A_TIME = lazy_regex(r"\b(?:liv(?:es?|ing)|moved|based|work(?:s|ing)?|joined)\b")
_PLACE = lazy_regex(r"\b(?:(?:liv\w+|based) in|moved to|work\w* (?:at|for)|joined)\b")
_VALUE = lazy_regex(r" (?:is|are) |: ")
_MANY_VALUED_KEYS = _LIGHT_VERBS | {
    *meaning("identity general schedule fact hobby interest allergy pet friend child skill"),
    *meaning("language food sport family health activity goal dislike null none"),
}
_PREPOSITION = in_any_case(r"\b(?:since|from|until|till|by|on|in|for|of|before|after) $")


def usable_key(key: str | None) -> str | None:
    """None for a key such as "likes", under which each new fact would close the last."""
    name = re.sub(r"\W+", "_", fold(key or "")).strip("_")[:64]
    terms = meaning(name.replace("_", " "))
    return name if len(terms) > 1 or set(terms) - _MANY_VALUED_KEYS else None


def contradicts(new: str, old: str) -> bool:
    """The same thing, once affirmed and once denied."""
    subject = _subject(old)
    opposed = is_negative(new) != is_negative(old)
    return bool(subject) and subject == _subject(new) and opposed and _same_predicate(new, old)


def updates(text: str, old: str, evidence: Evidence) -> bool:
    """News of a change that differs from the old fact only in a name or a number.

    That needs no word from the model, as long as the thing has one value at a time.
    """
    frame, old_frame = (set(meaning(fact)) - names_and_numbers(fact) for fact in (text, old))
    has_one_value = bool(_about(text)) or all(_PLACE.search(fold(fact)) for fact in (text, old))
    return (
        bool(evidence.english and frame and _CHANGE.search(fold(evidence.text)))
        and has_one_value
        and frame == old_frame
        and _about(text) == _about(old)
        and may_replace(text, old, evidence, same_key=False)
    )


def adds_another(evidence: Evidence) -> bool:
    return bool(_ADDITION.search(fold(evidence.quote)))


def may_replace(text: str, old: str, evidence: Evidence, *, same_key: bool) -> bool:
    """Given that the model says so, by naming the old fact or by using its key."""
    said = fold(evidence.quote)
    if contradicts(text, old):
        return True
    if adds_another(evidence):
        return False
    shared = set(meaning(text)) & set(meaning(old))
    if shared - _LIGHT_VERBS and _differs_in_one_respect(text, old):
        return True
    if not evidence.english:
        return same_key or bool(shared)
    if is_negative(text) != is_negative(old):
        return bool(shared - _LIGHT_VERBS and _CHANGE.search(said))
    if shared & {LIVE, WORK} and all(_ONE_AT_A_TIME.search(fold(fact)) for fact in (text, old)):
        return _owner(text) == _owner(old)
    about, about_old = _about(text), _about(old) or meaning(old)
    if about and about[-1:] == about_old[-1:]:
        return set(about) <= set(about_old) or set(about_old) <= set(about)
    is_change = (shared or same_key) and _CHANGE.search(said)
    return bool(is_change or (shared - _LIGHT_VERBS and same_key))


def ends(clause: Clause, old: str, value: object = None) -> bool:
    """Whether the clause says that a fact, which may be a profile's value, is over."""
    subject = _subject(value or old) - {"user"}
    if not subject or 2 * len(subject & (clause.terms | clause.borrowed)) < len(subject):
        return False
    if not clause.english:
        return bool(subject & clause.terms)
    if _switches_from(clause, old):
        return True
    if endings := " ".join(_ENDING.findall(fold(clause.text))):
        return bool(subject & clause.terms and clause.heads & {*meaning(old), *meaning(endings)})
    # "I don't drink coffee after six" and "My son quit coffee" say more, and end nothing.
    beyond = _subject(_without_dates(clause.text)) - set(meaning(old))
    return clause.negative != is_negative(old) and not beyond and _same_predicate(clause.text, old)


def valid_from(evidence: Evidence, since: str | None, *, is_change: bool) -> datetime:
    """When it was said, or the earlier day that the user named. We resolve that day ourselves."""
    said_at, day = evidence.said.at, None
    today, text = said_at.date(), evidence.text
    dated = [found.period.first for found in all_mentions(text, today) if not found.any_year]
    if len(dated) == 1 and (since or is_change or _BEGINNING.search(fold(text))):
        day = dated[0]
    elif since and (dated or not evidence.english):
        day = _iso_date(since)
        day = day if not dated or day in dated else None
    # A plan for next week is true from the moment it is told.
    if day is None or day >= today:
        return said_at.astimezone(UTC)
    return datetime.combine(day, time(), said_at.tzinfo).astimezone(UTC)


def with_absolute_dates(text: str, today: date) -> str:
    """ "Tomorrow" would mean another day each time that it was read."""
    for phrase, period, _ in relative_mentions(text, today):
        before, _phrase, rest = text.partition(phrase)
        if not _PREPOSITION.search(before):
            before += "on " if period.first == period.last else "in "
        text = f"{before}{period.label}{rest}"
    return text


def _differs_in_one_respect(new: str, old: str) -> bool:
    """The same words, but for a number, their order, or "after" in place of "before"."""
    ours, theirs = ([term for term in meaning(text) if term != "without"] for text in (new, old))
    return (
        is_negative(new) == is_negative(old)
        and len(ours) == len(theirs)
        and all(term.isdigit() for term in set(ours) ^ set(theirs))
        and (ours != theirs or has_opposite_relation(new, old))
    )


def _switches_from(clause: Clause, old: str) -> bool:
    """A switch from Google to Bing ends using Google, and not working there."""
    switch = _SWITCH.fullmatch(fold(clause.said.text[slice(*clause.sentence)]).strip())
    if not switch or is_negative(old):
        return False
    left, taken_up = (set(meaning(side)) for side in switch.groups())
    return set(meaning(old)) - _HABITS == left and not left <= taken_up


def _subject(text: object) -> set[str]:
    return set(meaning(_without_dates(str(text)))) - _LIGHT_VERBS


def _about(text: str) -> list[str]:
    """What is given a value: "budget" in "The budget is 300 euros"."""
    return meaning(_VALUE.split(text)[0]) if _VALUE.search(text) else []


def _same_predicate(new: str, old: str) -> bool:
    # "Doesn't live in Rome" leaves "Likes Rome" alone, and "Quit tea" ends "Drinks tea".
    verbs = [set(meaning(text)) & _LIGHT_VERBS for text in (new, old)]
    return (not all(verbs) or bool(verbs[0] & verbs[1])) and not has_opposite_relation(new, old)


def _owner(text: str) -> list[str]:
    """The words before the verb: nothing for the user, "sister" for their sister."""
    return meaning(_ONE_AT_A_TIME.split(fold(text))[0])


def _without_dates(text: str) -> str:
    for mention in all_mentions(text, date(2000, 1, 1)):
        text = text.replace(mention.phrase, " ")
    return text


def _iso_date(text: str) -> date | None:
    try:
        day = date.fromisoformat(text[:10])
    except ValueError:
        return None
    return day if day.year >= 1900 else None
