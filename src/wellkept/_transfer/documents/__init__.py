"""PDF, Word and HTML files as Markdown. Their libraries are in the `documents` extra."""
