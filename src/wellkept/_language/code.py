"""Code in a text: the names in it, and whether its lines matter."""

import re
from collections.abc import Iterable, Iterator

from wellkept._language.lazy_regex import lazy_regex
from wellkept._language.text import stems, terms
from wellkept._language.word_lists import STOP_WORDS

_JOINT = lazy_regex(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_")
# Anything longer is more likely a token or encoded data than a name.
_NAME = lazy_regex(r"(?<![A-Za-z0-9_])[A-Za-z_][A-Za-z0-9_]{2,79}+(?![A-Za-z0-9_])")
_PART = lazy_regex(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z]+[0-9]*|[0-9]+")

_FENCE = lazy_regex(r"^[ \t]*(?:```|~~~)|```\w*\n", re.MULTILINE)
# Nested lists and quotations are indented too.
_INDENTED = lazy_regex(r"^(?:\t|  )[ \t]*+(?![-*+•>] |\d+[.)] )\S", re.MULTILINE)
_LINE_OF_CODE = lazy_regex(
    r"^[ \t]*+(?:…$|\$ |>>> |@@ |[+-]{3} [ab/]|#(?:include|define|!)|(?:import|export) [\w{*]"
    r"|from [\w.]+ import |(?:def|fn|func|function|class) \w+ ?[(:{<]|[\w.\[\]]++ ?[+:]?= ?\S"
    r"|[\w.]++\(|(?:SELECT|FROM|WHERE|JOIN|RUN|COPY) |File \"|at \S++ \(|\w*+(?<=Error): "
    r"|(?:git|npm|pnpm|pip|uv|cd|make|docker|cargo|sudo|curl|python3?) [\w./-]|[\w./-]++:\d+:)"
    r"|[{};]$|\):$| \\$",
    re.MULTILINE,
)


def search_terms(text: str) -> list[str]:
    """The text's terms, and those that its names from code add."""
    found = terms(text)
    return found + added_terms(text, found)


def added_terms(text: str, known: Iterable[str]) -> list[str]:
    """The further terms, each once, by which its names from code are found in any spelling.

    `parse_config`, `parseConfig` and `ParseConfig` all have their two words, and the two joined.
    """
    words = [
        word
        for parts in _compound_names(text)
        for word in ("".join(parts), *parts)
        if len(word) > 1 and word not in STOP_WORDS
    ]
    have = set(known) if words else ()
    return [term for term in dict.fromkeys(stems(words)) if term not in have]


def name_terms(text: str) -> set[str]:
    """The one term that stands for each whole name, however it is spelt."""
    return set(stems("".join(parts) for parts in _compound_names(text)))


def holds_code(text: str) -> bool:
    """Whether it has lines of a program, a command or their output, which must stay lines."""
    if "\n" not in text.strip():
        return False
    text = text.replace("\r\n", "\n")
    lines_of_code = len(_LINE_OF_CODE.findall(text))
    return lines_of_code > 1 or bool(_FENCE.search(text) or _INDENTED.search(text))


def _compound_names(text: str) -> Iterator[list[str]]:
    """The parts of each, in lower case."""
    for name in dict.fromkeys(_NAME.findall(text)) if _JOINT.search(text) else ():
        if _JOINT.search(name) and len(parts := _PART.findall(name)) > 1:
            yield [part.lower() for part in parts]
