"""Where a file's pages and sections begin, going by its name and its text."""

import fnmatch
import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from wellkept._language.lazy_regex import lazy_regex

PROSE_SUFFIXES = frozenset(
    {".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".asciidoc", ".org", ".tex"}
)
# What an import makes of these is Markdown. The file keeps its name.
CONVERTED_SUFFIXES = frozenset({".pdf", ".html", ".htm", ".xhtml", ".docx", ".docm", ".dotx"})

_PAGE = lazy_regex(r"\[Page (\d{1,7})\]")
_LONGEST_HEADING = 200
_HASHES = lazy_regex(r"(?P<level>#{1,6})[ \t]+(?P<title>.*[^\s#]#?)(?:[ \t]+#+)?")
_EQUALS = lazy_regex(r"(?P<level>={1,6})[ \t]+(?P<title>\S.*)")
_HEADINGS = {
    ".adoc": _EQUALS,
    ".asciidoc": _EQUALS,
    ".org": lazy_regex(r"(?P<level>\*{1,6})[ \t]+(?P<title>\S.*)"),
    ".tex": lazy_regex(r"\\(?:chapter|(?P<level>(?:sub)*section))\*?\{(?P<title>[^{}]+)\}.*"),
}
_UNDERLINE = lazy_regex(r"([-=])\1{2,}")
_RST_UNDERLINE = lazy_regex(r"""([-=~^*+#"'`])\1{2,}""")
_FENCE = lazy_regex(r" {0,3}(`{3,}|~{3,})[^`]*")
_FRONT_MATTER = lazy_regex(r"--- *\n.{0,5000}?\n--- *\n", flags=re.DOTALL)

_MODIFIERS = (
    "export|default|public|private|protected|internal|static|abstract|final|async|unsafe|open"
    r"|override|sealed|data|inline|local|suspend|pub(?:\(\w+\))?"
)
_KEYWORDS = (
    "class|def|defp|defmodule|fn|fun|func|function|sub|interface|trait|impl|module|object|enum"
    "|struct|type|namespace"
)
_NOT_A_NAME = "if|else|for|while|switch|catch|return|do|try|with|new|await|throw|case|match"
_NAME = r"([\w.:$]*\w)\b(?! [a-z]+ [a-z])"  # and no sentence
_TYPES = r"[\w<>\[\],*&:|]"
_DEFINITIONS = [
    lazy_regex(rf"(?:(?:{_MODIFIERS}) )*(?:{_KEYWORDS})\*? (?:\([^()]*\) )?{_NAME}"),
    lazy_regex(r"(?:export )?(?:const|let|var) ([\w$]+) = (?:async )?(?:function\b|\(.*=>|\($)"),
    # C, Java and the methods of JavaScript have no keyword.
    lazy_regex(
        rf"(?!(?:{_NOT_A_NAME})\b)(?:{_TYPES}+ )*\**([\w:~]+) ?\([^;='\"]*\)(?:{_TYPES}| )*\{{$"
    ),
    lazy_regex(r"(?i)create (?:or replace )?(?:table|view|function) (?:if not exists )?([\w.]+)"),
]
_LEADS_A_DEFINITION = ("#", "//", "/*", "*", "@", "--")


class Section(NamedTuple):
    start: int  # of its text, which leaves out a line that only marks a page or a heading
    end: int
    headings: tuple[str, ...]  # the outermost first; in source code, the enclosing definitions
    page: int | None = None


def page_mark(number: int) -> str:
    """The line that opens a page."""
    return f"[Page {number}]"


def is_source_code(name: str) -> bool:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in PROSE_SUFFIXES or suffix in CONVERTED_SUFFIXES:
        return False
    suffixes, others = _source_names()
    return suffix in suffixes or bool(others.match(name))


@cache
def _source_names() -> tuple[frozenset[str], re.Pattern[str]]:
    """The names of the files of every language that Pygments knows."""
    from pygments.lexers import get_all_lexers

    patterns = {pattern for _, _, some, _ in get_all_lexers(plugins=False) for pattern in some}
    plain = {pattern for pattern in patterns if re.fullmatch(r"\*\.[\w+-]+", pattern)}
    others = "|".join(map(fnmatch.translate, patterns - plain))
    return frozenset(pattern[1:].lower() for pattern in plain), lazy_regex(others)


def prose_sections(name: str, text: str) -> Iterator[Section]:
    trail: list[tuple[int, str]] = []
    start, page, heading_start = 0, None, None
    for mark in (*_marks(PurePosixPath(name).suffix.lower(), text), _Mark(len(text), len(text))):
        headings = tuple(title for _, title in trail)
        if text[start : mark.start].strip():
            yield Section(start, mark.start, headings, page)
        elif heading_start is not None and not mark.page and mark.level <= trail[-1][0]:
            # Nothing stands under it, so it would else be in no passage.
            yield Section(heading_start, start, headings[:-1], page)
        start, heading_start = mark.end, mark.start if mark.title else None
        if mark.title:
            trail = [*(above for above in trail if above[0] < mark.level), (mark.level, mark.title)]
        page = mark.page or page


class _Mark(NamedTuple):
    start: int
    end: int
    level: int = 0
    title: str = ""
    page: int | None = None


def _marks(suffix: str, text: str) -> Iterator[_Mark]:
    is_rst, is_pdf = suffix == ".rst", suffix == ".pdf"
    heading, underline = _HEADINGS.get(suffix, _HASHES), _RST_UNDERLINE if is_rst else _UNDERLINE
    styles = [] if is_rst else ["=", "-"]  # of underlines, by level
    front_matter = _FRONT_MATTER.match(text)
    fence = ""
    above: _Mark | None = None  # the line before, if an underline would make it a heading
    opens_paragraph = True
    for start, end, line in _lines(text, front_matter.end() if front_matter else 0):
        title, above = above, None
        if len(line) > _LONGEST_HEADING:
            pass
        elif fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif is_pdf and (page := _PAGE.fullmatch(line)):
            yield _Mark(start, end, page=int(page[1]))
        elif not is_pdf and underline.fullmatch(line):
            if title:
                styles += [] if line[0] in styles else [line[0]]
                yield title._replace(end=end, level=styles.index(line[0]) + 1)
            line = ""
        elif not (is_pdf or is_rst) and (opening := _FENCE.fullmatch(line)):
            fence = opening[1]
        elif not is_rst and (found := heading.fullmatch(line)):
            yield _Mark(start, end, len(found["level"] or ""), found["title"])
            line = ""
        elif opens_paragraph and line:
            above = _Mark(start, end, title=line.strip())
        opens_paragraph = not line


def code_sections(text: str) -> Iterator[Section]:
    """A section is a definition, with the comments and decorators above it."""
    trail: list[tuple[int, str]] = []
    start, lead = 0, None
    for at, _, line in _lines(text, 0):
        code = line.lstrip()
        if not code or code.startswith(_LEADS_A_DEFINITION):
            lead = (at if lead is None else lead) if code else None
            continue
        indent, name = len(line) - len(code), _defined_name(code)
        # Brackets at the definition's own depth open or close it.
        is_outside = bool(trail) and indent <= trail[-1][0] and code[0].isalpha() and code != "end"
        if name or is_outside:
            cut = at if lead is None else lead
            if text[start:cut].strip():
                yield Section(start, cut, tuple(title for _, title in trail))
            trail = [above for above in trail if above[0] < indent] + [(indent, name)] * bool(name)
            start = cut
        lead = None
    if text[start:].strip():
        yield Section(start, len(text), tuple(title for _, title in trail))


def _defined_name(code: str) -> str:
    if len(code) > _LONGEST_HEADING:
        return ""
    return next((found[1] for pattern in _DEFINITIONS if (found := pattern.match(code))), "")


def _lines(text: str, start: int) -> Iterator[tuple[int, int, str]]:
    for line in text[start:].split("\n"):
        yield start, (end := min(start + len(line) + 1, len(text))), line.rstrip()
        start = end
