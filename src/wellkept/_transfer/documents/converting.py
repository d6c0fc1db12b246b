"""A document's bytes as text."""

from collections import Counter

from wellkept._core.extras import needs_extra
from wellkept._transfer.documents.recognising import DocumentKind


def convert(kind: DocumentKind, content: bytes, encoding: str | None, skipped: Counter[str]) -> str:
    """Raises `InvalidInput` for one that cannot be read. What is left out goes in `skipped`."""
    import ftfy

    with needs_extra("documents"):
        from wellkept._transfer.documents import html, pdf, word

    if kind == "pdf":
        text = pdf.to_text(content, skipped)
    else:
        text = word.to_markdown(content) if kind == "word" else html.to_markdown(content, encoding)
    # Ligatures and soft hyphens would hide words from a search.
    return ftfy.fix_text(
        text.replace("\xad", "").replace("\xa0", " "),
        unescape_html=False,
        uncurl_quotes=False,
        fix_character_width=False,
    )
