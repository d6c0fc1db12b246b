"""A probe: one message, with what its context must and must not show."""

import re
from datetime import datetime
from typing import Annotated, Any

import msgspec

from wellkept._context.result import Context
from wellkept._core.blocks import one_line

Phrase = Annotated[str, msgspec.Meta(pattern=r"\S")]
AnyOf = Phrase | Annotated[list[Phrase], msgspec.Meta(min_length=1)]

_LINE_START = re.compile(
    r"\[[a-z]+\] (?:\d{4}-\d\d-\d\d )?(?P<outdated>\(outdated[^)]*\) )?(?:user: )?"
)


class Probe(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """Phrases match as whole words, in any letter case."""

    message: str
    kind: str = "other"  # the score is also given for each kind
    at: datetime | None = None
    session: str | None = None
    recent: list[dict[str, Any]] | None = None
    must: list[AnyOf] = []  # in the core, the recalled lines or the session's history
    must_not: list[AnyOf] = []  # among the recalled lines
    current: list[AnyOf] = []  # on a line that is not marked as outdated
    outdated: dict[Phrase, AnyOf] = {}  # an old value, shown only with this new one or with a mark
    core: list[AnyOf] = []
    not_core: list[AnyOf] = []
    max_recalled: Annotated[int, msgspec.Meta(ge=0)] | None = None

    def misses(self, context: Context, history: list[str]) -> list[str]:
        """What is wrong with a context, each as a short sentence."""
        core: list[str] = []
        recalled: list[str] = []
        marked: list[str] = []
        unmarked: list[str] = []
        for item in context.items:
            start = _LINE_START.match(item.text)
            line = item.text[start.end() :] if start else item.text
            (core if item.tier == "core" else recalled).append(line)
            (marked if start and start["outdated"] else unmarked).append(line)
        shown = [*marked, *unmarked, *history]
        found = [f"{_name(wanted)} is missing" for wanted in self.must if not _has(shown, wanted)]
        for unwanted in self.must_not:
            if _has(recalled, unwanted):
                found.append(f"{_name(unwanted)} is recalled")
        for wanted in self.current:
            if not _has([*unmarked, *history], wanted):
                state = "marked as outdated" if _has(marked, wanted) else "missing"
                found.append(f"{_name(wanted)} is {state}")
        for old, new in self.outdated.items():
            if _has(unmarked, old) and not _has(shown, new):
                found.append(f"{_name(old)} is shown without {_name(new)}")
        for wanted in self.core:
            if not _has(core, wanted):
                found.append(f"{_name(wanted)} is not in the core")
        for unwanted in self.not_core:
            if _has(core, unwanted):
                found.append(f"{_name(unwanted)} is in the core")
        if self.max_recalled is not None and len(recalled) > self.max_recalled:
            found.append(f"Lines recalled: {len(recalled)}, where {self.max_recalled} would do")
        return found


def _has(lines: list[str], wanted: str | list[str]) -> bool:
    phrases = [wanted] if isinstance(wanted, str) else wanted
    pattern = "|".join(re.escape(_plain(phrase)) for phrase in phrases)
    # Scripts without spaces have no word boundaries to look for.
    return any(
        re.search(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])", _plain(line)) for line in lines
    )


def _plain(text: str) -> str:
    return one_line(text).casefold().replace("’", "'")


def _name(wanted: str | list[str]) -> str:
    return " or ".join(map(repr, [wanted] if isinstance(wanted, str) else wanted))
