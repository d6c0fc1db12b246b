"""Which kind of document a file is. This needs none of the extra's libraries."""

import re
from typing import Literal

DocumentKind = Literal["pdf", "word", "html"]

SUFFIXES: dict[str, DocumentKind] = {
    ".pdf": "pdf",
    **dict.fromkeys((".docx", ".docm", ".dotx"), "word"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
}
# Those that we do not read, each with what to do about it.
UNREAD_SUFFIXES = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "Save it as .docx or as PDF."),
    **dict.fromkeys((".ppt", ".pptx", ".odp", ".epub", ".mht", ".mhtml"), "Save it as PDF."),
    **dict.fromkeys((".xls", ".xlsx", ".xlsm", ".ods", ".numbers"), "Save it as CSV or as text."),
}
WORD_PART = re.compile(r"word/document\d*\.xml")

_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)\b", flags=re.IGNORECASE)


def document_kind(suffix: str, head: bytes) -> DocumentKind | None:
    """By the file's first bytes where they tell, since a download may have any name."""
    if head.startswith(b"%PDF-"):
        return "pdf"
    if _HTML.match(head) and suffix in ("", ".doc", *SUFFIXES):
        return "html"
    return SUFFIXES.get(suffix)


def stored_name(path: str, kind: DocumentKind) -> str:
    """The name says how the stored text is laid out, so it must fit the kind."""
    suffixes = tuple(suffix for suffix, other in SUFFIXES.items() if other == kind)
    return path if path.lower().endswith(suffixes) else path + suffixes[0]
