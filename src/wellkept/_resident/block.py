"""The block that a hook prints: it keeps to a size, and holds nothing that the model has seen."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.secrets import redact
from wellkept._language.text import fingerprint
from wellkept._recall.excerpt import excerpt
from wellkept._resident.steps import Step
from wellkept._resident.turns import Turn

# In characters, at full detail.
_PROMPT = 500
_REPLY = 1200
_STEP = 320
_MOST_STEPS = 8
_DETAILS = (1, 0.5, 0.25, 0.1)
_OF_AN_EARLIER_ATTEMPT = 0.4


class Block:
    def __init__(self, seen: Collection[str], query: str) -> None:
        self._seen, self._query = set(seen), query
        self._sections: dict[str, list[str]] = {}
        self.keys: list[str] = []  # of what it holds
        self.most_bytes = 0

    def render(self) -> str:
        return blocks.render(self._sections)

    def has_shown(self, key: str) -> bool:
        return key in self._seen

    def add(self, title: str, lines: Sequence[str], *keys: str) -> bool:
        """All of the lines, or none if they do not fit."""
        sections = self._sections | {title: [*self._sections.get(title, ()), *lines]}
        if not lines or len(blocks.render(sections).encode()) > self.most_bytes:
            return False
        self._sections = sections
        self._seen.update(keys)
        self.keys += keys
        return True

    def add_new(self, title: str, line: str, *keys: str) -> bool:
        return not any(map(self.has_shown, keys)) and self.add(title, [line], *keys)

    def add_task(self, title: str, turns: Sequence[Turn], matched: Collection[str] = ()) -> bool:
        """In as much detail as fits. `matched` has the ids of the messages that search found."""
        turns = [turn for turn in turns if not self.has_shown(_key_of(turn))]
        keys = [key for turn in turns for key in (_key_of(turn), *_spoken_ids(turn))]
        for detail in _DETAILS:
            lines = [
                line
                for turn in turns
                for line in self._turn_lines(
                    turn, matched, detail * (1 if turn is turns[-1] else _OF_AN_EARLIER_ATTEMPT)
                )
            ]
            if self.add(title, lines, *keys):
                return True
        return False

    def line(self, record: Record, label: str, text: str, chars: float = _PROMPT) -> str:
        shortened = excerpt(redact(text), self._query, max(int(chars), 60))
        return blocks.item(record.id, f"{label} {shortened}")

    def _turn_lines(self, turn: Turn, matched: Collection[str], detail: float) -> Iterator[str]:
        day = day_of(turn.messages[0].valid_from)
        if prompt := turn.prompt:
            yield self.line(prompt, f"{day} user:", prompt.text, _PROMPT * detail)
        for step in _telling_steps(turn.steps, matched, max(2, int(_MOST_STEPS * detail))):
            yield from _step_lines(step, matched, max(int(_STEP * detail), 80))
        if reply := turn.reply:
            label = "assistant:" if prompt else f"{day} assistant:"
            yield self.line(reply, label, turn.reply_text, _REPLY * detail)


def day_of(moment: datetime) -> str:
    return moment.astimezone().date().isoformat()


def _key_of(turn: Turn) -> str:
    """By its words, so that the same exchange in two conversations is shown once."""
    work = [step.command or str(step.edits) for step in turn.steps if step.is_work]
    return fingerprint("\n".join([turn.prompt.text if turn.prompt else "", *work, turn.reply_text]))


def _spoken_ids(turn: Turn) -> list[str]:
    return [record.id for record in (turn.prompt, turn.reply) if record]


def _telling_steps(steps: Sequence[Step], matched: Collection[str], most: int) -> list[Step]:
    """Those that search found, then the edits, then the last commands, in their own order."""
    # Of a command that was run many times, the last failure and the last success will do.
    distinct = {
        (step.command or tuple(step.edits.items()), step.failed, step.is_among(matched)): place
        for place, step in enumerate(steps)
        if step.is_work
    }

    def worth(place: int) -> tuple[bool, bool, bool, int]:
        step = steps[place]
        return place == max(distinct.values()), step.is_among(matched), bool(step.edits), place

    return [steps[place] for place in sorted(sorted(distinct.values(), key=worth)[-most:])]


def _step_lines(step: Step, matched: Collection[str], chars: int) -> Iterator[str]:
    """Never a tool's output, which anyone may have written."""
    edits = [*step.edits.items()][:4]
    for path, written in edits:
        code = _start(written.strip("\n"), chars // len(edits))
        yield blocks.item(step.call.id, f"changed {_start(path, 200)}{code and ':'}\n{code}")
    if not edits:
        label = {True: "ran, and it failed", False: "ran", None: "ran"}[step.failed]
        if step.failed and step.result and step.result.id in matched:
            label += " with an error like this prompt's"
        yield blocks.item(step.call.id, f"{label}: {_start(step.command, chars)}")


def _start(text: str, chars: int) -> str:
    text = redact(text)
    return text if len(text) <= chars else f"{text[:chars].rstrip()} …"
