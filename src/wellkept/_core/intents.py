"""Intents: phrases in a message that call for certain memories, whatever words those have."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from wellkept._core import checks
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._language.word_lists import INTENT_PHRASES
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
                isinstance(text, str) and text.strip("* ") for text in texts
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


def with_built_in(extra: object) -> tuple[Intent, ...]:
    """An intent with a built-in one's name takes its place."""
    if not isinstance(extra, Collection) or not all(isinstance(item, Intent) for item in extra):
        raise InvalidInput("intents must be a list of Intent.")
    built_in = (
        Intent("schedule", INTENT_PHRASES["schedule"], categories=("schedule", "timezone")),
        Intent("identity", INTENT_PHRASES["identity"], categories=("identity", "user")),
        Intent("recall", INTENT_PHRASES["recall"], kinds=("message", "summary")),
        Intent("file", INTENT_PHRASES["file"], kinds=("file",)),
        Intent("recent", INTENT_PHRASES["recent"]),
        Intent("preference", INTENT_PHRASES["preference"], categories=("preference",)),
    )
    return tuple({intent.name: intent for intent in (*built_in, *extra)}.values())
