"""The strict checks: an item must be in the user's own words, whatever the model says."""

from collections.abc import Sequence
from functools import partial

from wellkept._core.records import Record
from wellkept._language import changes, cues
from wellkept._language.clauses import Utterance
from wellkept._language.support import Evidence, UserStatements
from wellkept._language.text import fold, words
from wellkept._learning.extraction.items import TEXT_CHARS, USER_ENTITY, Dropped, Item
from wellkept._stores.facts.fact import FACT


class WordChecks:
    """Each method that returns evidence raises `Dropped` if there is none."""

    follows_the_model = False

    def __init__(self, messages: Sequence[Utterance]) -> None:
        self._people = UserStatements([said for said in messages if said.role != "assistant"])
        self._assistant = UserStatements([said for said in messages if said.role == "assistant"])

    @property
    def most_items(self) -> int:
        return self._people.most_items + self._assistant.most_items

    def place(self, item: Item) -> tuple[int, int]:
        text = item.optional("text", TEXT_CHARS)
        evidence = self._people.supporting(text, item.message) if text else None
        return evidence.place if evidence else (0, 0)

    def fact(self, item: Item, text: str) -> Evidence:
        return _required(self._people.supporting(_substantial(text), item.message))

    def action(self, item: Item, text: str) -> Evidence:
        return _required(self._assistant.supporting(_substantial(text), item.message))

    def learning(self, item: Item, text: str) -> Evidence:
        evidence = _required(self._people.supporting(_substantial(text), item.message, rule=True))
        if evidence.english and not cues.STATES_A_LESSON.search(fold(evidence.quote)):
            raise Dropped("trivial", "The user's words state no lesson.")
        return evidence

    def profile(self, item: Item, field: str, value: str) -> Evidence:
        return _required(self._people.stating_profile(field, value, item.message))

    def ending(self, item: Item, old: Record) -> Evidence:
        value = FACT.read(old).value if old.kind == "fact" else None
        ends_it = partial(changes.ends, old=old.text, value=value)
        return _required(self._people.first(item.message, ends_it))

    def entity(self, item: Item, name: str) -> Evidence:
        return _required(self._people.naming(name, item.message))

    def entity_fact(self, item: Item, name: str, text: str) -> Evidence:
        return _required(self._people.about(name, text, item.message))

    def edge(self, item: Item, source: str, verb: str, target: str) -> Evidence:
        for name in {source, target} - {USER_ENTITY}:
            self.entity(item, name)
        if source == USER_ENTITY:
            evidence = self.fact(item, f"{source} {verb} {target}")
        else:
            evidence = self.entity_fact(item, source, f"{verb} {target}")
        names_both_ends = target != USER_ENTITY or evidence.points_at_user(verb)
        return _required(evidence if names_both_ends else None)

    def replaces(
        self, text: str, old: str, evidence: Evidence, *, named: bool, same_key: bool
    ) -> bool:
        if named or same_key:
            return changes.may_replace(text, old, evidence, same_key=same_key)
        return changes.contradicts(text, old) or changes.updates(text, old, evidence)


def _substantial(text: str) -> str:
    every = words(text)
    if (len(every) == 1 and every[0].isascii()) or cues.has_no_content(text):
        raise Dropped("trivial", "It says too little to be a fact.")
    return text


def _required(evidence: Evidence | None) -> Evidence:
    if evidence is None:
        raise Dropped("unsupported", "The strict checks find no statement of it in these words.")
    return evidence
