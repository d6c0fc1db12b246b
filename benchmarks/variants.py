"""Variations on the data sets, for styles of chat that none of them has."""

import random
from dataclasses import replace

from benchmarks.datasets import Case, Item, Question
from wellkept._language.text import keywords, sentences, terms


def in_bursts(case: Case) -> Case:
    """Send each message as a burst of short ones, as people do on a phone.

    The evidence moves to the piece that shares most words with the answer, then the question.
    """
    chance = random.Random(case.name)
    items, pieces = [], []
    for item in case.items:
        spans = sentences(item.text)
        starts = [0, *(start for start, _ in spans[1:] if chance.random() < 0.5)]
        pieces.append(range(len(items), len(items) + len(starts)))
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            items.append(replace(item, text=item.text[start:end].strip()))
    words = [set(terms(item.text)) - set(terms(item.name or "")) for item in items]
    questions = []
    for question in case.questions:
        asked, answer = set(terms(question.text)), set(terms(question.answer))
        shared = [(2 * len(own & answer) + len(own & asked), len(own)) for own in words]
        evidence = frozenset(max(pieces[old], key=shared.__getitem__) for old in question.evidence)
        questions.append(replace(question, evidence=evidence))
    return Case(case.name, items, questions)


def with_assistant(case: Case) -> Case:
    """Recast a chat of two people as one between a user and an assistant who answers briefly.

    Only the questions about one of them are kept, with "I" or "you" for the name.
    """
    user, assistant = dict.fromkeys(item.name for item in case.items)
    items = [
        replace(item, name=None, role="user" if item.name == user else "assistant")
        for item in case.items
    ]
    questions = []
    for question in case.questions:
        text = question.text
        if (user in text) != (assistant in text):
            name, own, plain = (user, "my", "I") if user in text else (assistant, "your", "you")
            text = text.replace(f"{name}'s", own).replace(name, plain)
            questions.append(replace(question, text=text))
    return Case(case.name, items, questions)


def as_notes(case: Case) -> Case:
    """Keep each message as a note that stands alone and names its speaker."""
    items = [Item(f"{item.name}: {item.text}", at=item.at) for item in case.items]
    return Case(case.name, items, case.questions)


def by_keywords(case: Case, count: int = 20) -> Case:
    """Look records up by one to three of their words, as people do in a search box."""
    chance = random.Random(case.name)
    held = [set(terms(item.text)) for item in case.items]
    questions = []
    for item in chance.sample(case.items, min(count, len(case.items))):
        known = keywords(item.text)
        query = " ".join(chance.sample(known, min(len(known), chance.randint(1, 3))))
        evidence = frozenset(at for at, own in enumerate(held) if own.issuperset(terms(query)))
        if 1 <= len(evidence) <= 3:
            questions.append(Question(query, evidence))
    return Case(case.name, case.items, questions)
