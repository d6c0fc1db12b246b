"""Comparing a context with a publisher's labels by their words, so that no LLM has to judge."""

import re

import Stemmer

_ENOUGH = 0.6
_THOUSANDS_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_NUMBER_OR_WORD = re.compile(r"\d+\.\d+|\d+|[^\W\d_]{3,}")
_COMMON_WORDS = """
about also and are assistant but can for from had has have how into its not than that the their
them then they this user users was were what when which who will with would you your
"""
_IGNORED = frozenset(_COMMON_WORDS.split())
_stem = Stemmer.Stemmer("english").stemWord


def stems(text: str) -> set[str]:
    """Its numbers, and the stems of its words of three letters or more."""
    plain = _THOUSANDS_COMMA.sub("", text.lower())
    return {_stem(word) for word in set(_NUMBER_OR_WORD.findall(plain)) - _IGNORED}


def share_shown(wanted: set[str], text: str) -> float:
    return len(wanted & stems(text)) / len(wanted) if wanted else 0.0


def conveys(text: str, wanted: set[str]) -> bool:
    return share_shown(wanted, text) >= _ENOUGH
