"""How people talk to a coding agent: pasted errors, routine orders, and asking for another go."""

import re

from wellkept._language.code import name_terms
from wellkept._language.cues import is_small_talk
from wellkept._language.follow_ups import asks_to_go_on
from wellkept._language.text import terms

_NOT_SOLVED = re.compile(
    r"^\W*(?:no|nope|wait|wrong|undo|revert|actually|instead|hm+|that['’]?s (?:not|wrong))\b"
    r"|\bstill (?:fail|broke|break|crash|hang|happen|get|see|the same|not|does|is|red|throw)"
    r"|\b(?:that|this|it) (?:did|does)(?: not|n['’]?t) (?:work|help|fix)"
    r"|\b(?:same (?:error|problem|failure)|try again|(?:that|this|it) broke)\b",
    re.IGNORECASE,
)
_STACK_FRAME = re.compile(
    r'^(?:Traceback \(most recent.*|[ \t]*+File ".*", line \d.*(?:\n[ \t]{3}.*)*+'
    r"|[ \t]++at .*[:(].*|[ \t]++\S++:\d.*|[ \t]*+[~^]++[ \t]*)$\n?",
    re.MULTILINE,
)
_ERROR = re.compile(
    r"(?:Error|Exception)\b(?: \[\w+\])?:|\berror(?:\[\w+\]| \w+\d)?:|\b(?:ERR_|E[A-Z]{4,}:)"
    r"|\b(?:ERROR|FATAL|FAILED)\b|\b(?:panic|fatal):|\bpanicked\b"
)
# Not a name such as TypeError or JavaScript, which many unrelated texts share.
_OWN_NAME = re.compile(r"\b[a-z_]\w++")
_ROUTINE = frozenset(
    terms(
        "add branch bug build bump change check clean code commit create debug delete docstring "
        "error fail file finish fix function implement issue look make merge method please "
        "problem push refactor remove rename review run start test try update use version "
        "work write"
    )
)


def without_stack_frames(text: str) -> str:
    """They are alike in unrelated failures."""
    return _STACK_FRAME.sub("", text)


def last_error(text: str) -> str:
    """The last line of a pasted log that states an error, if one does."""
    return next((line.strip() for line in reversed(text.split("\n")) if _ERROR.search(line)), "")


def own_names(text: str) -> set[str]:
    """The terms of the functions and variables that it names."""
    return name_terms(" ".join(_OWN_NAME.findall(text)))


def is_routine(prompt: str) -> bool:
    """Whether it has only the words of every task, as "fix the tests" has."""
    return _ROUTINE.issuperset(terms(prompt))


def continues_the_task(prompt: str) -> bool:
    """Whether it rejects the last attempt or says to go on, so that the outcome comes after it."""
    opening = prompt[:200]
    return asks_to_go_on(opening) if is_small_talk(opening) else bool(_NOT_SOLVED.search(opening))
