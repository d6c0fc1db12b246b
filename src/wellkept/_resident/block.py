"""The block that a hook prints: it keeps to a size, and holds nothing that the model has seen."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from wellkept._context.standing import INSTRUCTIONS_TITLE, PROJECT_TITLE
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.secret_filter import SecretFilter
from wellkept._core.secrets import redact
from wellkept._language.text import fingerprint, sentences
from wellkept._recall.excerpt import excerpt
from wellkept._resident.steps import Step
from wellkept._resident.turns import Turn

# In characters, at full detail.
_PROMPT = 500
_REPLY = 1200
_STEP = 320
_MOST_STEPS = 8
_DETAILS = (1, 0.5, 0.25, 0.1)
_OF_AN_EARLIER_ATTEMPT = 0.5
_READ_CHARS = 16_000
_KEEP_THE_RULES = (
    "The rules below, for this project and for your answers, are the user's own words from earlier "
    "conversations. Keep to them unless the user now says otherwise.\n"
)
_SECRETS = SecretFilter(is_on=True)


class Block:
    def __init__(self, seen: Collection[str], query: str) -> None:
        self._seen, self._query = set(seen), query
        self._sections: dict[str, list[str]] = {}
        self.keys: list[str] = []  # of what it holds
        self.most_bytes = 0

    def render(self) -> str:
        return _rendered(self._sections)

    def has_shown(self, key: str) -> bool:
        return key in self._seen

    def leave_out(self, keys: Iterable[str]) -> None:
        self._seen.update(keys)

    def add(self, title: str, lines: Sequence[str], *keys: str) -> bool:
        """All of the lines, or none if they do not fit."""
        sections = self._sections | {title: [*self._sections.get(title, ()), *lines]}
        if not lines or len(_rendered(sections).encode()) > self.most_bytes:
            return False
        self._sections = sections
        self._seen.update(keys)
        self.keys += keys
        return True

    def add_new(self, title: str, line: str, *keys: str) -> bool:
        return not any(map(self.has_shown, keys)) and self.add(title, [line], *keys)

    def add_fact(self, title: str, fact: Record) -> bool:
        line = self.line(fact, day_of(fact.valid_from), _SECRETS.fact(fact.text, fact.key))
        return self.add_new(title, line, fact.id, fingerprint(fact.text))

    def add_said(self, title: str, message: Record) -> bool:
        text = self.unseen_part(message)
        line = self.line(message, f"{day_of(message.valid_from)} user:", text)
        return bool(text) and self.add(title, [line], *sentence_keys(text))

    def unseen_part(self, prompt: Record) -> str:
        """Without the sentences that the model has been given as rules."""
        text = redact(prompt.text[:_READ_CHARS])
        for start, end in reversed(sentences(text)):
            if self.has_shown(fingerprint(text[start:end])):
                text = text[:start] + text[end:].lstrip(" ")
        return text.strip()

    def add_task(self, title: str, turns: Sequence[Turn], matched: Collection[str] = ()) -> bool:
        """In as much detail as fits. `matched` has the ids of the messages like the prompt."""
        turns = [turn for turn in turns if self._is_news(turn)]
        keys = [_key_of(turn) for turn in turns]
        for detail in _DETAILS:
            lines: list[str] = []
            for turn in turns:
                share = 1 if turn is turns[-1] else _OF_AN_EARLIER_ATTEMPT
                lines += self._turn_lines(turn, matched, detail * share)
            if self.add(title, lines, *keys):
                return True
        return False

    def line(self, record: Record, label: str, text: str, chars: float = _PROMPT) -> str:
        shortened = excerpt(redact(text), self._query, max(int(chars), 60))
        return blocks.item(record.id, f"{label} {shortened}")

    def _is_news(self, turn: Turn) -> bool:
        """The answer to a rule alone, such as "Noted", is none."""
        has_work = any(step.is_work for step in turn.steps)
        is_a_rule = turn.prompt is not None and not self.unseen_part(turn.prompt)
        return not self.has_shown(_key_of(turn)) and (has_work or not is_a_rule)

    def _turn_lines(self, turn: Turn, matched: Collection[str], detail: float) -> Iterator[str]:
        day = day_of(turn.messages[0].valid_from)
        if (prompt := turn.prompt) and (text := self.unseen_part(prompt)):
            yield self.line(prompt, f"{day} user:", text, _PROMPT * detail)
        for step in _telling_steps(turn.steps, matched, max(2, int(_MOST_STEPS * detail))):
            yield from _step_lines(step, matched, max(int(_STEP * detail), 80))
        if reply := turn.reply:
            label = "assistant:" if prompt else f"{day} assistant:"
            yield self.line(reply, label, turn.reply_text, _REPLY * detail)


def _rendered(sections: Mapping[str, Sequence[str]]) -> str:
    """A block calls itself data, which alone would tell the model to pass over the rules in it."""
    has_rules = PROJECT_TITLE in sections or INSTRUCTIONS_TITLE in sections
    return _KEEP_THE_RULES * has_rules + blocks.render(sections)


def day_of(moment: datetime) -> str:
    return moment.astimezone().date().isoformat()


def sentence_keys(text: str) -> list[str]:
    return [fingerprint(text[start:end]) for start, end in sentences(text[:_READ_CHARS])]


def _key_of(turn: Turn) -> str:
    """By its words, so that the same exchange in two conversations is shown once."""
    work = [step.command or str(step.edits) for step in turn.steps if step.is_work]
    return fingerprint("\n".join([turn.prompt.text if turn.prompt else "", *work, turn.reply_text]))


def _telling_steps(steps: Sequence[Step], matched: Collection[str], most: int) -> list[Step]:
    """Those that search found, then the edits, then the last commands, in their own order."""
    # Of a command that was run many times, the last failure and the last success will do.
    distinct = {
        (step.command or tuple(step.edits.items()), step.failed, step.is_among(matched)): place
        for place, step in enumerate(steps)
        if step.is_work or step.is_among(matched)
    }

    def worth(place: int) -> tuple[bool, bool, bool, int]:
        step = steps[place]
        return place == max(distinct.values()), step.is_among(matched), bool(step.edits), place

    return [steps[place] for place in sorted(sorted(distinct.values(), key=worth)[-most:])]


def _step_lines(step: Step, matched: Collection[str], chars: int) -> Iterator[str]:
    """Never a tool's output, which anyone may have written."""
    edits = [*step.edits.items()][:4]
    for path, written in edits:
        code = _as_code(written, chars // len(edits))
        yield blocks.item(step.call.id, f"changed {_start(path, 200)}{code and ': '}{code}")
    if not edits:
        label = "ran, and it failed" if step.failed else "ran"
        if step.result and step.result.id in matched:
            label += " with" if step.failed else ", and it printed"
            label += " an error like this prompt's"
        yield blocks.item(step.call.id, f"{label}: {_as_code(step.command, chars)}")


def _as_code(text: str, chars: int) -> str:
    """A fence keeps its lines, whatever its language."""
    code = _start(text.strip("\n"), chars)
    return f"\n```\n{code}\n```" if "\n" in code else code.strip()


def _start(text: str, chars: int) -> str:
    text = redact(text)
    return text if len(text) <= chars else f"{text[:chars].rstrip()} …"
