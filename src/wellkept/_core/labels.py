"""Labels that more than one store understands. A store may add its own, as `name:value`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from wellkept._core.records import Author

# Search filters on these, so the search index holds them too.
FILTER_PREFIXES = ("category:", "meta:")


def category(name: str) -> str:
    return f"category:{name}"


def metadata(pairs: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(f"meta:{json.dumps(pair, sort_keys=True)}" for pair in pairs.items())


def derived_from(record_id: str) -> str:
    """The labelled record is forgotten along with the one named."""
    return f"from:{record_id}"


def origins(labels: Iterable[str]) -> list[str]:
    """The ids in the `derived_from` labels."""
    return [label[5:] for label in labels if label.startswith("from:")]


def formerly(record_id: str) -> str:
    """The one named was merged into the labelled record, which now answers to its id."""
    return f"was:{record_id}"


def former_ids(labels: Iterable[str]) -> list[str]:
    return [label[4:] for label in labels if label.startswith("was:")]


def cites(record_id: str) -> str:
    """The labelled record holds a context block that shows the one named."""
    return f"cites:{record_id}"


def written_by(author: Author) -> str:
    """On a shared record, for its author and for everyone who stated it again."""
    return f"by:{json.dumps(author)}"


def writers(labels: Iterable[str]) -> list[Author]:
    return [Author(*json.loads(label[3:])) for label in labels if label.startswith("by:")]
