"""The reference model: who may read and change what. It shares no code with the library."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

VISIBILITIES = ("user", "project", "agent", "tenant", "global")
WORD = re.compile(r"\bzq[a-z]{3}\b", re.IGNORECASE)
ID = re.compile(r"\b[a-z]{12}\b")


class Who(NamedTuple):
    tenant: str
    user: str
    agent: str | None
    project: str | None
    read: frozenset
    write: frozenset
    moderate: bool
    learn_patterns: bool
    share_patterns: bool

    @property
    def person(self):
        return self.tenant, self.user

    def place(self, visibility):
        """None if the scope names no such project or agent."""
        name = {"tenant": "", "global": ""}.get(visibility, getattr(self, visibility, None))
        tenant = "" if visibility == "global" else self.tenant
        return None if name is None else (tenant, visibility, name)

    def places(self):
        return {self.place(one) for one in self.read} - {None}

    def refusal(self, visibility):
        """The name of the error that a write there gets, if any."""
        if visibility not in self.write:
            return "PermissionDenied"
        return None if self.place(visibility) else "InvalidInput"


@dataclass(eq=False)
class Item:
    """One write. Its three words are found nowhere else, unless a later write repeats `word`."""

    kind: str
    place: tuple
    writers: list  # its author first; nobody once they are erased with keep_shared
    word: str
    detail: str  # for its readers, but not known to someone who only repeats `word`
    private: str  # for its author alone
    id: str | None = None
    closed: bool = False
    repeats: int = 0  # further outcomes that its author recorded
    parent: "Item | None" = None
    shown_in: set = field(default_factory=set)  # the places whose stored prompts may show it

    @property
    def visibility(self):
        return self.place[1]

    def is_listed(self, kinds):
        """A fact that passed to an heir has left its topic."""
        return not self.closed and (kinds != "fact imported" or bool(self.detail))

    def is_by(self, who):
        return self.writers[:1] == [who.person]

    def author_for(self, who):
        return next((user for tenant, user in self.writers[:1] if tenant == who.tenant), None)


class Reference:
    def __init__(self):
        self.items = []
        self.all_ids = set()

    def add(self, item):
        self.items.append(item)
        self.all_ids.add(item.id)

    def remove(self, doomed):
        doomed = set(doomed)
        self.items = [one for one in self.items if not {one, one.parent} & doomed]
        self.all_ids &= {one.id for one in self.items}  # the id of nothing tells nothing

    def visible(self, who, *kinds):
        places = who.places()
        return [
            one for one in self.items if one.place in places and one.kind in (kinds or [one.kind])
        ]

    def may_know(self, who):
        """The words and ids that may reach this scope, by whatever way."""
        places, known = who.places(), set()
        for item in self.items:
            if item.place in places or item.shown_in & places:
                known |= {item.word, item.detail, item.id}
                known |= {item.private} if item.is_by(who) else set()
        return known

    def may_export(self, who):
        """Beside those, what the person wrote in any project or agent."""
        known = set()
        for item in self.items:
            if who.person in item.writers and item.visibility in who.read:
                known |= {item.word, item.detail, item.id, item.parent and item.parent.id}
                known |= {item.private} if item.is_by(who) else set()
        return known

    def mentioned(self, text):
        return {one.lower() for one in WORD.findall(text)} | self.all_ids & set(ID.findall(text))

    def erase(self, is_erased, owns, keep_shared):
        """Returns the items that are gone."""
        gone = []
        for item in self.items:
            left = [one for one in item.writers if not is_erased(one)]
            if owns(item.place) or (item.writers and not left and not keep_shared):
                gone.append(item)
            elif left[:1] != item.writers[:1]:
                item.private = ""
                item.detail = "" if left else item.detail  # an heir gets the text alone
            item.writers = left
            item.shown_in = {place for place in item.shown_in if not owns(place)}
        self.remove(gone)
        return gone
