"""What a query asks for, beyond its words."""

from collections.abc import Sequence
from dataclasses import dataclass

from wellkept._recall import english
from wellkept._recall.request import Request
from wellkept._recall.text import keywords, terms
from wellkept._recall.working_set import WorkingSet


@dataclass(frozen=True, slots=True)
class Question:
    embedded_text: str
    terms: list[str]
    is_small_talk: bool


def read_question(request: Request, sets: Sequence[WorkingSet]) -> Question:
    small_talk = english.PLEASANTRIES.issuperset(keywords(request.query))
    return Question(request.query, list(dict.fromkeys(terms(request.query))), small_talk)
