"""A client's settings file, in JSON or TOML, read and written in its own style."""

import json
import os
import re
import stat
from collections.abc import Iterator, MutableMapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import tomlkit

from wellkept._hooks.state import write_atomically
from wellkept.errors import Conflict, InvalidInput, StorageError

Document = MutableMapping[str, Any]

_BYTE_ORDER_MARK = "\ufeff"


class SettingsFile:
    """Change `document` in place, and save `text()`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = self._read()  # None if there is no such file
        self.document = self.parse(self.original)
        self.text()  # what cannot be written back is refused before anything is changed

    def parse(self, text: str | None) -> Document:
        text = (text or "").removeprefix(_BYTE_ORDER_MARK)
        try:
            if self.path.suffix == ".toml":
                return tomlkit.parse(text)
            document = json.loads(text) if text.strip() else {}
        except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
            has_comments = self.path.suffix == ".json" and re.search(r"(?m)(^|\s)/[/*]", text)
            raise self.refusal(f"{error}{'; it has comments' if has_comments else ''}") from None
        if not isinstance(document, dict):
            raise self.refusal("it is not a JSON object")
        return document

    def text(self) -> str:
        return self._dumped(self.document)

    def text_if_changed(self) -> str | None:
        is_changed = self.text() != self._dumped(self.parse(self.original))
        return self.text() if is_changed else self.original

    def add_table(self, parent: str, name: str, fields: dict[str, Any]) -> None:
        is_dotted = re.search(rf"(?m)^\s*{parent}\s*\.", self.original or "")
        if is_dotted and isinstance(self.document, tomlkit.TOMLDocument):
            # There, a table with a header would take in the keys after it.
            inline = tomlkit.inline_table()
            inline.update(fields)
            self.document.append(tomlkit.key([parent, name]), inline)
        else:
            self.document[parent][name] = fields

    def differing_lines(self, text: str | None) -> Iterator[str]:
        """Only ours: the rest of the file may hold keys, and its layout may change."""
        before, after = self._lines_in_its_layout(self.original), self._lines_in_its_layout(text)
        old, new = ([line.rstrip(",") for line in lines] for lines in (before, after))
        for verb, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
            if verb != "equal":
                yield from (f"- {line}" for line in before[old_start:old_end])
                yield from (f"+ {line}" for line in after[start:end])

    def _lines_in_its_layout(self, text: str | None) -> list[str]:
        return [] if text is None else self._dumped(self.parse(text)).splitlines()

    def _dumped(self, document: Document) -> str:
        original = self.original or ""
        if isinstance(document, tomlkit.TOMLDocument):
            text = tomlkit.dumps(document)
            if tomlkit.parse(text).unwrap() != document.unwrap():
                raise self.refusal("its layout cannot be kept")
        else:
            indent = re.search(r"\n([ \t]+)\S", original)
            try:
                text = json.dumps(
                    document,
                    indent=indent[1] if indent else 2,
                    ensure_ascii=False,
                    allow_nan=False,
                )
            except ValueError as error:
                raise self.refusal(str(error)) from None
            text = f"{text}\n".replace("\n", "\r\n" if "\r\n" in original else "\n")
        return _BYTE_ORDER_MARK * original.startswith(_BYTE_ORDER_MARK) + text

    def require_writable(self) -> None:
        target = self.path.resolve()
        nearest = next(folder for folder in target.parents if folder.exists())
        if not os.access(nearest, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise StorageError(f"{self.path} is read-only, so nothing was changed.")

    def save(self, text: str | None) -> None:
        """`None` deletes the file. A link stays a link, as dotfile managers need."""
        target = self.path.resolve()
        if self._read() != self.original:
            raise Conflict(f"{self.path} was changed a moment ago. Run the command again.")
        try:
            if text is None:
                target.unlink(missing_ok=True)
            else:
                mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
                # JSON may hold half of a character, which this writes as JSON's own escape.
                write_atomically(target, text.encode(errors="backslashreplace"), mode)
        except OSError as error:
            raise StorageError(f"Cannot write {self.path}: {error.strerror}.") from error

    def refusal(self, why: str) -> InvalidInput:
        return InvalidInput(
            f"Cannot read the settings in {self.path} ({why}). Nothing was changed. "
            "Mend the file, and run the command again."
        )

    def _read(self) -> str | None:
        try:
            return self.path.read_bytes().decode()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self.refusal(str(error.strerror)) from None
        except UnicodeDecodeError:
            raise self.refusal("it is not UTF-8") from None
