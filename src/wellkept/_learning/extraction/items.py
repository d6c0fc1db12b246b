"""The items of a model's reply, whose fields may hold anything."""

from collections.abc import Mapping
from typing import Any

from wellkept._core import blocks
from wellkept._core.checks import Checks
from wellkept._core.secrets import REDACTED, find_secrets
from wellkept._language import cues
from wellkept._language.text import words
from wellkept.errors import InvalidInput

USER_ENTITY = "User"
TEXT_CHARS, NAME_CHARS = 500, 100


class Dropped(Exception):
    def __init__(self, reason: str, why: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.why = why


class Item:
    def __init__(self, given: object, check: Checks) -> None:
        self._check = check
        self.given = given
        self.fields: dict[str, Any] = given if isinstance(given, dict) else {}
        self.message = self.fields.get("message")  # the number of the one that it cites
        quote = self.fields.get("quote")
        self.quote = quote if isinstance(quote, str) else None

    def required(self, name: str, most: int = TEXT_CHARS) -> str:
        text = blocks.one_line(self._check.text(self.fields.get(name), name))
        if REDACTED in text or find_secrets(text):
            raise Dropped("secret", f"Its {name} holds a secret.")
        if not text or len(text) > most:
            raise Dropped("malformed", f"Its {name} must have 1 to {most} characters.")
        return text

    def optional(self, name: str, most: int = NAME_CHARS) -> str | None:
        """A bad detail is left out, and does not cost the item."""
        try:
            text = self.required(name, most)
        except (Dropped, InvalidInput):
            return None
        return None if text.lower() in ("null", "none") else text

    def statement(self) -> str:
        text = cues.STARTS_WITH_THE_USER.sub("", self.required("text"))
        return text[0].upper() + text[1:] if words(text)[:1] == text.split()[:1] else text


def items_by_list(reply: Mapping[str, Any], check: Checks) -> dict[str, list[Item]]:
    """A lone item counts as a list of one."""
    return {
        name: [Item(given, check) for given in (listed if isinstance(listed, list) else [listed])]
        for name, listed in reply.items()
        if listed
    }
