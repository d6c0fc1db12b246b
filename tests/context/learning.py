"""A user who talks, and a model that is always right about what they said."""

import re

from tests.helpers import assistant, user
from wellkept.testing import ScriptedModel


def fact(text, category="user", **more):
    """`replaces` is a known fact's text. The quote is the whole message unless it is given."""
    return "facts", {"text": text, "category": category, **more}


def ended(known, **more):
    return "ended", {"known": known, **more}


def profile(field, value, **more):
    return "profile", {"field": field, "value": value, **more}


def edge(source, relation, target, **more):
    return "edges", {"source": source, "relation": relation, "target": target, **more}


def entity(name, about, **more):
    return "entities", {"name": name, "type": "person", "fact": about, **more}


def learning(text, **more):
    return "learnings", {"text": text, **more}


class Learner:
    def __init__(self, open_memory, clock, **options):
        self._items, self._clock = {}, clock
        model = ScriptedModel(default=self._answer)
        self.memory = open_memory(model=model, background_jobs=False, **options)
        self.scope = self.memory.user("noor")

    def tell(self, text, *items, session=None, learn=True):
        """Said a week after the last, in a conversation of its own unless one is named."""
        self._clock.advance(days=7)
        self._items[" ".join(text.split())] = items
        chat = self.scope.session(session or f"chat {self._clock.now:%F}")
        said, _ = chat.add([user(text), assistant("Noted.")])
        if learn:
            assert self.memory.flush().ok
            assert not self.scope.extraction.status().dropped
        self._clock.advance(minutes=5)
        return said.id

    def _answer(self, request):
        prompt = request.messages[-1]["content"]
        listed = re.findall(r"\[(\d+)\] (.*?)(?: \(key: [^)]*\))?(?= \[\d|\n)", prompt)
        known, reply = {text: int(number) for number, text in listed}, {}
        for number, text in re.findall(r"(?m)^(\d+)\. user: (.*)", prompt):
            for name, fields in self._items.get(text, ()):
                numbered = {key: known[fields[key]] for key in {"known", "replaces"} & {*fields}}
                item = {"message": int(number), "quote": text} | fields | numbered
                reply.setdefault(name, []).append(item)
        return reply
