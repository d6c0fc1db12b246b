"""How people talk to a coding agent: pasted errors, routine orders, and asking for another go."""

import re
from itertools import chain

from wellkept._language.code import name_terms
from wellkept._language.cues import is_small_talk
from wellkept._language.follow_ups import asks_to_go_on
from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.text import sentences, terms

_NOT_SOLVED = in_any_case(
    r"^\W*(?:no|nope|wait|wrong|undo|revert|actually|instead|hm+|that['’]?s (?:not|wrong))\b"
    r"|\bstill (?:fail|broke|break|crash|hang|happen|get|see|the same|not|does|is|red|throw)"
    r"|\b(?:that|this|it) (?:did|does)(?: not|n['’]?t) (?:work|help|fix)"
    r"|\b(?:same (?:error|problem|failure)|try again|(?:that|this|it) broke)\b"
)
_STACK_FRAME = lazy_regex(
    r'^(?:Traceback \(most recent.*|[ \t]*+File ".*", line \d.*(?:\n[ \t]{3}.*)*+'
    r"|[ \t]++(?:at .*[:(]|from \S+:\d+:in |--> |\.\.\. \d+ more).*|[ \t]*+[~^]++[ \t]*"
    r"|goroutine \d+ \[.*|.*+\n\t\S+\.go:\d.*|[ \t>]*+\d++ \|.*)$\n?",
    re.MULTILINE,
)
# What a build tool says after any failure.
_CLOSING_LINE = lazy_regex(
    r"^[ \t=]*+(?:error: (?:could not compile|aborting due to)|g?make(?:\[\d+\])?: \*\*\* \["
    r"|collect2: error|ninja: build stopped|(?:\[\w+\] )?BUILD FAIL|FAILURE: Build failed|FAIL\s*$"
    r"|(?:exit status|Exit code:?) \d|For more information about|note: run with `RUST_BACKTRACE"
    r"|(?:ELIFECYCLE|error)\s+Command failed|npm (?:ERR!|error) (?:A complete log|code \d)"
    r"|(?:##\[error\]|Error: )Process completed with|Found \d+ errors?\b|\d+ errors? generated"
    r"|\d+ (?:failed|errors?)(?:, \d+ \w+)* in \d|short test summary info).*+\n?",
    re.MULTILINE,
)
_ERROR = lazy_regex(
    r"(?:Error|Exception)\b(?: \[\w+\])?:|\berror(?:\[\w+\]| \w+\d)?:|\b(?:ERR[_!]|E[A-Z]{4,}:)"
    r"|\b(?:ERROR|FATAL|FAILED)\b|\b(?:panic|fatal):|\bpanicked\b"
)
_TROUBLE = in_any_case(
    r"\b(?:refused|denied|timed out|not found|no such|no module named|no space left|already in use"
    r"|cannot|could not|unable to|failed to|undefined reference|segmentation fault|out of memory)\b"
    r"|OOMKilled|(?:Loop|Pull)BackOff"
)
# Not a name such as TypeError or JavaScript, which many unrelated texts share.
_OWN_NAME = lazy_regex(r"\b[a-z_]\w++")
# A prompt of these alone is about whatever its conversation was about.
_VAGUE = frozenset(
    terms(
        "add ahead another anything apply approach better break broken bug carry change check "
        "clean code commit continue crash debug delete detail done else error everything explain "
        "fail file fine finish first fix go good great happen help idea implement instead issue "
        "keep last left lgtm like longer look make mean next nice now one open option others "
        "perfect plan please pr problem proceed push redo refactor remove rest retry revert review "
        "right run second seem short shorter show simpler simplify something sound start step "
        "still stop summarise summarize thing think third try undo update use way work write wrong"
    )
)
_ROUTINE = _VAGUE | frozenset(
    terms("branch build bump create docstring function merge method rename test version")
)
_POINTS_BACK = in_any_case(r"\b(?:it|this|that|these|those|them|the same)\b")


def without_boilerplate(log: str) -> str:
    """Stack frames, quoted source and a build's last words are alike in unrelated failures."""
    return _CLOSING_LINE.sub("", _STACK_FRAME.sub("", log))


def error_lines(log: str) -> list[str]:
    lines = without_boilerplate(log).split("\n")
    return [line.strip() for line in lines if _ERROR.search(line) or _TROUBLE.search(line)]


def last_error(prompt: str) -> str:
    """The line of a pasted log that states the error, or else the sentence that tells of one."""
    lines = error_lines(prompt)[::-1]
    told = (line[slice(*span)] for line in lines for span in sentences(line))
    return next(chain(filter(_ERROR.search, lines), filter(_TROUBLE.search, told)), "")


def shows_error_like(output: str, prompt: str) -> bool:
    """Whether a line of it states an error, in one of the words that set the prompt apart."""
    wanted = set(terms(prompt)) - _ROUTINE
    return any(not wanted.isdisjoint(terms(line)) for line in error_lines(output))


def own_names(text: str) -> set[str]:
    """The terms of the functions and variables that it names."""
    return name_terms(" ".join(_OWN_NAME.findall(text)))


def is_routine(prompt: str) -> bool:
    """Whether it has only the words of every task, as "fix the tests" has."""
    return _ROUTINE.issuperset(terms(prompt))


def names_a_subject(prompt: str) -> bool:
    """Not so "still failing" or "add tests for it", which are typed in many unrelated tasks."""
    empty = _ROUTINE if _POINTS_BACK.search(prompt) else _VAGUE
    return any(
        term not in empty and not (term.isdigit() and len(term) < 3) for term in terms(prompt)
    )


def continues_the_task(prompt: str) -> bool:
    """Whether it rejects the last attempt or says to go on, so that the outcome comes after it."""
    opening = prompt[:200]
    return asks_to_go_on(opening) if is_small_talk(opening) else bool(_NOT_SOLVED.search(opening))
