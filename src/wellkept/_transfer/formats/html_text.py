"""A reply that was saved as HTML, as plain text. It must work without the `documents` extra."""

import re
from html.parser import HTMLParser

from wellkept.errors import InvalidInput

_PARAGRAPHS = frozenset({"p", "pre", "blockquote", "table", "hr", *(f"h{n}" for n in range(1, 7))})
_LINES = frozenset({"div", "tr", "ul", "ol", "li", "dt", "dd"})
_UNSEEN = frozenset({"script", "style", "button", "svg"})


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._line_ends = 0  # owed before the next text
        self._prefix = ""  # likewise
        self._open = dict.fromkeys((*_UNSEEN, "pre"), 0)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._pass(tag, 1)
        if tag == "br":
            self._line_ends += 1
        elif tag == "li":
            self._prefix = "- "
        elif tag in ("td", "th") and not self._line_ends:
            self.pieces.append(" | ")

    def handle_endtag(self, tag: str) -> None:
        self._pass(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self._open["pre"]:
            data = re.sub(r"\s+", " ", data)
            data = data.lstrip() if self._line_ends else data
        if data and not any(self._open[tag] for tag in _UNSEEN):
            if self._line_ends and self.pieces:
                self.pieces[-1] = self.pieces[-1].rstrip()
            self.pieces.append("\n" * self._line_ends + self._prefix + data)
            self._line_ends, self._prefix = 0, ""

    def _pass(self, tag: str, step: int) -> None:
        self._line_ends = max(self._line_ends, 2 * (tag in _PARAGRAPHS) + (tag in _LINES))
        if tag in self._open:
            self._open[tag] = max(0, self._open[tag] + step)


def html_text(html: str) -> str:
    parser = _TextParser()
    # Some versions of the parser take quadratic time over tags that never close.
    html = re.sub(r"<(?![a-zA-Z/][^<>]*+>|!--[^<>]*+>)", "&lt;", html)
    try:
        parser.feed(html)
        parser.close()
    except ValueError:  # a character reference with thousands of digits
        raise InvalidInput("Its HTML cannot be read.") from None
    return "".join(parser.pieces).strip()
