"""How people talk to a coding agent about its last attempt."""

import re

from wellkept._language.cues import is_small_talk
from wellkept._language.follow_ups import asks_to_go_on

_NOT_SOLVED = re.compile(
    r"^\W*(?:no|nope|wait|wrong|undo|revert|actually|instead|hm+|that['’]?s (?:not|wrong))\b"
    r"|\bstill (?:fail|broke|break|crash|hang|happen|get|see|the same|not|does|is|red|throw)"
    r"|\b(?:that|this|it) (?:did|does)(?: not|n['’]?t) (?:work|help|fix)"
    r"|\b(?:same (?:error|problem|failure)|try again|(?:that|this|it) broke)\b",
    re.IGNORECASE,
)


def continues_the_task(prompt: str) -> bool:
    """Whether it rejects the last attempt or says to go on, so that the outcome comes after it."""
    opening = prompt[:200]
    return asks_to_go_on(opening) if is_small_talk(opening) else bool(_NOT_SOLVED.search(opening))
