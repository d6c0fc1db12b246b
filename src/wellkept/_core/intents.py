"""Intents: phrases in a message that call for certain memories, whatever words those have."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property

from wellkept._core import checks
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept.errors import InvalidInput

_GAP = r"(?:\W+\w+){0,3}"
_READ_CHARS = 4000


@dataclass(frozen=True)
class Intent:
    """Matches any of its phrases as whole words; a `*` in one stands for up to three words.

    It then offers the facts of its `categories`, and gives more room to hits of its `kinds`.
    """

    name: str
    phrases: Collection[str]
    categories: Collection[str] = ()
    kinds: Collection[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise InvalidInput("An intent needs a name.")
        for name in ("phrases", "categories", "kinds"):
            given: object = getattr(self, name)
            texts = [given] if isinstance(given, str) else given
            if not isinstance(texts, Collection) or not all(
                isinstance(one, str) and one.strip("* ") for one in texts
            ):
                raise InvalidInput(f"An intent's {name} must be a list of non-empty texts.")
            object.__setattr__(self, name, tuple(texts))
        for kind in self.kinds:
            checks.choice(kind, "Each of an intent's kinds", SEARCHABLE_KINDS)

    def matches(self, message: str) -> bool:
        text = message[:_READ_CHARS].casefold().replace("’", "'")
        return bool(self.phrases and self._pattern.search(text))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        def words(part: str) -> str:
            return r"\s+".join(map(re.escape, part.split()))

        choices = (
            (_GAP + r"\W+").join(map(words, phrase.casefold().strip("* ").split("*")))
            for phrase in self.phrases
        )
        return re.compile(rf"(?<!\w)(?:{'|'.join(choices)})(?!\w)")


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",")]


@cache
def built_in() -> tuple[Intent, ...]:
    """A function, because the kinds that they name are registered after this module loads."""
    return (
        Intent(
            "schedule",
            _phrases(
                "calendar, schedule, scheduled, reschedule, agenda, meeting, meetings, appointment, "
                "appointments, event, events, deadline, deadlines, availability, am i free, "
                "am i available, am i busy, my plans, my day, my week"
            ),
            categories=("schedule", "timezone"),
        ),
        Intent(
            "identity",
            _phrases(
                "about me, about myself, who am i, who i am, know me, describe me, my background, "
                "my details"
            ),
            categories=("identity", "user"),
        ),
        Intent(
            "recall",
            _phrases(
                "remember, recall, remind me, last time, we * discuss, we * discussed, we * talked, "
                "we * talk about, we * decide, we * decided, you said, you told, you say, "
                "you recommend, you recommended, you suggested, you mentioned, i told you, "
                "did i tell, did i say, did i mention, i mentioned"
            ),
            kinds=("message", "summary"),
        ),
        Intent(
            "file",
            _phrases("file, files, document, documents, folder, folders, my notes"),
            kinds=("file",),
        ),
        Intent(
            "recent",
            _phrases(
                "we just, i just say, i just said, i just tell, i just told, i just ask, you just, "
                "just now, a moment ago, we * recently, we * lately, we * earlier, i * recently, "
                "you * recently, recent conversation, recent conversations, recent memories, "
                "last conversation, last chat, last session, we * last time, where were we, "
                "were we talking, we leave off, we left off, catch me up, "
                "what we talked about, what we discussed"
            ),
        ),
        Intent(
            "preference",
            _phrases(
                "prefer, prefers, preference, preferences, my favorite, my favourite, my favorites, "
                "my favourites, my taste, do i like, do i enjoy, do i dislike, would i like, "
                "what i like"
            ),
            categories=("preference",),
        ),
    )


def with_built_in(extra: object) -> tuple[Intent, ...]:
    """An intent with a built-in one's name takes its place."""
    if not isinstance(extra, Collection) or not all(isinstance(one, Intent) for one in extra):
        raise InvalidInput("intents must be a list of Intent.")
    return tuple({one.name: one for one in (*built_in(), *extra)}.values())
