"""The past days that a question is about."""

from calendar import monthrange
from datetime import date
from typing import NamedTuple

from wellkept._language.dates import Mention, asked_periods
from wellkept._language.lazy_regex import in_any_case
from wellkept._language.text import keywords
from wellkept._language.word_lists import words_of

# With these and a time alone, a question asks for all that was said then.
_RECAP_WORDS = words_of("""
    discuss discussed discussing discussion discussions talk talked talking chat chats chatted
    chatting conversation conversations session say said saying tell told telling ask asked asking
    mention mentioned cover covered speak spoke work worked working go went going come came bring
    brought help helped suggest suggested recommend recommended happen happened remind remember
    recall recap summarise summarize summary sum give quick back earlier everything anything things
    consult consulted stuff topics subjects mind please pls hey ok okay exactly u ur get got list
    main last abt bout lol again natter nattering gone thru wat whats wot btw basically actually
    roughly briefly rundown overview notes points questions
""")
_UP_TO_NOW = in_any_case(r"\b(?:have|total|so far)\b")
_OF_TALK = in_any_case(r"\b(?:we|our|you|u|i|recap|summar\w+|discussed|said)\b")


class AskedPeriod(NamedTuple):
    first: date
    last: date
    is_recap: bool  # it names no subject, and so asks for the whole of that time


def period_asked_about(text: str, today: date) -> AskedPeriod | None:
    mentions, phrases, looks_back = asked_periods(text, today)
    periods = [_latest(mention, today) for mention in mentions]
    if not periods or any(first > today for first, _ in periods):
        return None
    first, last = min(first for first, _ in periods), max(last for _, last in periods)
    named = set(keywords(" ".join([*phrases, *(mention.phrase for mention in mentions)])))
    said = set(keywords(text)) - named
    looks_back = bool(looks_back or said & {"recap", "summarise", "summarize", "summary"})
    is_recap = looks_back and said <= _RECAP_WORDS and bool(_OF_TALK.search(text))
    if not (looks_back or last < today or _UP_TO_NOW.search(text)):
        return None
    return AskedPeriod(first, last, is_recap)


def _latest(mention: Mention, today: date) -> tuple[date, date]:
    """A day without a year is the last one that has come."""
    first, last, _ = mention.period
    if not mention.any_year:
        return first, last
    year = today.year - ((first.month, first.day) > (today.month, today.day))
    return _in_year(first, year), _in_year(last, year)


def _in_year(day: date, year: int) -> date:
    return date(year, day.month, min(day.day, monthrange(year, day.month)[1]))
