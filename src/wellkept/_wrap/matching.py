"""Which of a request's messages a session already holds.

A caller sends the whole history each time, and may cut it, edit it or send it twice. So a stored
message is named by its content and a count of its repeats, and notes the message that it followed.
That makes a session a tree, of which a request is normally one path.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from wellkept._core.records import Record
from wellkept._messages import parts
from wellkept._messages.parts import Json
from wellkept._runtime.access import Access
from wellkept._stores.sessions.append import external_key
from wellkept._stores.sessions.stored import unpack

# The key of a stored message under which `wrap` keeps "follows", "recalled" and "response".
NOTES = "wellkept"


@dataclass(frozen=True)
class Stored:
    name: str  # its external id
    record: Record

    @property
    def is_forgotten(self) -> bool:
        """Only its name is left, so that a history which still has it does not bring it back."""
        return self.record.kind != "message"

    @cached_property
    def notes(self) -> Json:
        notes = unpack(self.record).get(NOTES)
        return notes if isinstance(notes, dict) else {}

    @property
    def follows(self) -> str | None:
        return self.notes.get("follows")


def fingerprint(message: Json) -> str:
    """It ignores what callers change as they keep a history: spacing, thinking, old results."""
    words = "".join(parts.own_words(message).split())
    calls = [[call.id, call.name] for call in parts.calls(message)]
    said = [message["role"], message.get("name"), words, calls, message.get("tool_call_id")]
    return hashlib.sha256(json.dumps(said).encode()).hexdigest()[:20]


class Matcher:
    """Finds some messages in a session, and names those that are new."""

    def __init__(self, access: Access, session_id: str, messages: Sequence[Json]) -> None:
        self._prints = [*map(fingerprint, messages)]
        self._stored: dict[str, list[Stored]] = defaultdict(list)
        self._counts: Counter[str] = Counter()
        self._children: dict[tuple[str | None, str], Stored] = {}
        # One more of each than the request has, and further until a name is free.
        wanted = {found: range(count + 1) for found, count in Counter(self._prints).items()}
        while wanted:
            self._load(access, session_id, wanted)
            wanted = {
                found: range(tried.stop, 4 * tried.stop)
                for found, tried in wanted.items()
                if self._counts[found] == tried.stop
            }

    def _load(self, access: Access, session_id: str, wanted: dict[str, range]) -> None:
        by_key = {
            external_key(session_id, f"{found}-{number}"): (found, number)
            for found, numbers in wanted.items()
            for number in numbers
        }
        # A project's session is its own, but what the user forgot elsewhere must not come back.
        for kind, where in (("forgotten", "user"), ("message", access.own)):
            for record in access.find(kind, where, key=list(by_key)):
                found, number = by_key[str(record.key)]
                stored = Stored(f"{found}-{number}", record)
                self._stored[found].append(stored)
                self._counts[found] = max(self._counts[found], number + 1)
                if not stored.is_forgotten:
                    self._children[stored.follows, found] = stored

    def new_name(self, message: Json) -> str:
        found = fingerprint(message)
        self._counts[found] += 1
        return f"{found}-{self._counts[found] - 1}"

    def following(self, parent: Stored) -> list[Stored | None]:
        """For messages that are said after `parent`: each is known only in that very place."""
        matched: list[Stored | None] = []
        previous: Stored | None = parent
        for found in self._prints:
            previous = previous and self._children.get((previous.name, found))
            matched.append(previous)
        return matched

    def history(self, last_turn: int) -> list[Stored | None]:
        """For a history, whose last message is new unless the request is a retry.

        `last_turn` is the position at which the session's latest turn starts.
        """
        matched: list[Stored | None] = []
        used: set[str] = set()
        for place, found in enumerate(self._prints):
            previous = matched[-1] if matched else None
            chosen = previous and self._children.get((previous.name, found))
            if not chosen and place < len(self._prints) - 1:
                free = [stored for stored in self._stored[found] if stored.name not in used]
                chosen = self._likeliest(free, place, last_turn)
            elif not matched and (alone := self._children.get((None, found))):
                # Without a history, only a repeat of the latest message can be told to be a retry.
                chosen = alone if alone.record.position >= last_turn else None
            matched.append(chosen)
            used |= {chosen.name} if chosen else set()
        return matched

    def _likeliest(self, candidates: list[Stored], place: int, last_turn: int) -> Stored | None:
        """The one from which the most of the next messages follow, and then the newest."""

        def rank(candidate: Stored) -> tuple[int, bool, int]:
            length, reached = 0, candidate
            for after in range(place + 1, len(self._prints)):
                child = self._children.get((reached.name, self._prints[after]))
                is_last = after == len(self._prints) - 1
                if child is None or (is_last and child.record.position < last_turn):
                    break
                length, reached = length + 1, child
            return length, not candidate.is_forgotten, candidate.record.position

        return max(candidates, key=rank, default=None)
