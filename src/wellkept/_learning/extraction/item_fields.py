"""Reading the text fields of an item, which may hold anything."""

from wellkept._core import blocks
from wellkept._core.secrets import REDACTED, find_secrets
from wellkept._language import cues
from wellkept._language.text import words
from wellkept._learning.extraction.items import Dropped, Item
from wellkept._runtime.access import Access
from wellkept.errors import InvalidInput

TEXT_CHARS, NAME_CHARS = 500, 100


def required_text(access: Access, item: Item, name: str, most: int = TEXT_CHARS) -> str:
    text = blocks.one_line(access.check.text(item.get(name), name))
    if REDACTED in text or find_secrets(text):
        raise Dropped("secret", f"Its {name} holds a secret.")
    if not text or len(text) > most:
        raise Dropped("malformed", f"Its {name} must have 1 to {most} characters.")
    return text


def optional_text(access: Access, item: Item, name: str, most: int = NAME_CHARS) -> str | None:
    """A bad detail is left out, and does not cost the item."""
    try:
        text = required_text(access, item, name, most)
    except (Dropped, InvalidInput):
        return None
    return None if text.lower() in ("null", "none") else text


def statement(access: Access, item: Item) -> str:
    text = cues.STARTS_WITH_THE_USER.sub("", required_text(access, item, "text"))
    return text[0].upper() + text[1:] if words(text)[:1] == text.split()[:1] else text
