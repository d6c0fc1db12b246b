"""What the application wants learned. The model is told too; this is what code can enforce."""

from wellkept._core.settings import Settings
from wellkept._language.text import terms
from wellkept._learning.extraction.items import Dropped, Item
from wellkept._learning.extraction.prompt import CATEGORIES


def category_for(settings: Settings, proposed: str | None) -> str | None:
    """As it is spelled in the list. With a list of the application's, a fact must be in it."""
    for category in settings.extraction_categories or CATEGORIES:
        if category.casefold() == (proposed or "").casefold():
            return category
    if settings.extraction_categories:
        raise Dropped("excluded", "Its category is not in extraction_categories.")
    return None


def refuse_excluded(settings: Settings, item: Item) -> None:
    """Refuse an item that has all the words of an excluded subject in one of its fields."""
    for subject in sorted(settings.extraction_never_store):
        wanted = set(terms(subject))
        # A quote may hold more than its item takes from it.
        fields = (value for name, value in item.fields.items() if name != "quote")
        if wanted and any(isinstance(text, str) and wanted <= {*terms(text)} for text in fields):
            raise Dropped("excluded", f"'{subject}' is in extraction_never_store.")
