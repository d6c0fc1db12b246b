"""Paths below /memories. A path alone says who may read the file."""

import re
import unicodedata
from dataclasses import dataclass

from wellkept._core.checks import Checks
from wellkept._core.records import VISIBILITIES, Visibility
from wellkept.errors import InvalidInput

ROOT = "/memories"
# A model may well choose a name like "project" for private notes, but hardly "@project".
SHARED: dict[str, Visibility] = {
    f"@{visibility}": visibility for visibility in VISIBILITIES if visibility != "user"
}

# A dot, slash, backslash or NUL, percent-encoded any number of times.
_ENCODED = re.compile(r"%(?:25)*(?:2e|2f|5c|00)", flags=re.IGNORECASE)
_BREAKS_A_LINE = ("Cc", "Zl", "Zp")


@dataclass(frozen=True, slots=True)
class FilePath:
    names: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "/".join((ROOT, *self.names))

    @property
    def visibility(self) -> Visibility:
        return SHARED.get(self.names[0], "user") if self.names else "user"

    @property
    def is_top(self) -> bool:
        """The root and the shared folders always exist, and cannot be moved or deleted."""
        return len(self.names) == (self.visibility != "user")

    @property
    def parents(self) -> list["FilePath"]:
        """From the root down."""
        return [FilePath(self.names[:depth]) for depth in range(len(self.names))]

    def holds(self, other: "FilePath") -> bool:
        return other.names[: len(self.names)] == self.names


def stored_path(key: str | None) -> FilePath:
    return FilePath(tuple(str(key).split("/")[2:]))


def parse_path(check: Checks, value: object, name: str, *, relative: bool = False) -> FilePath:
    """With `relative`, a path that has no leading slash is taken to lie in the root."""
    text = check.id(value, name)
    if relative and not text.startswith("/"):
        text = check.id(f"{ROOT}/{text}", name)
    if text != ROOT and not text.startswith(ROOT + "/"):
        raise InvalidInput(f"{name} must start with {ROOT}/, as in {ROOT}/notes.md.")
    names = tuple(part for part in text.split("/")[2:] if part not in ("", "."))
    if ".." in names or "\\" in text or _ENCODED.search(text):
        raise InvalidInput(
            f"{name} must stay in {ROOT}: no '..', backslash or percent-encoded dot or slash."
        )
    if any(unicodedata.category(character) in _BREAKS_A_LINE for character in text):
        raise InvalidInput(f"{name} must not hold line breaks or control characters.")
    return FilePath(names)
