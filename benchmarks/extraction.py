"""Precision and recall of extraction, with a real chat model or one that is always right.

python -m benchmarks.extraction --model correct
OPENAI_BASE_URL=http://127.0.0.1:8081/v1 python -m benchmarks.extraction --model openai:NAME
"""

import argparse
import hashlib
import json
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import repeat
from pathlib import Path

from benchmarks.extraction_cases import DEVELOPMENT, HELD_OUT, Case
from benchmarks.extraction_reworded import OTHER_LANGUAGES, REWORDED
from wellkept import Memory, Scope, Settings
from wellkept._learning.extraction.items import USER_ENTITY
from wellkept._models import resolve_model
from wellkept._runtime.access import access_of
from wellkept.models import ChatModel, ModelReply, ModelRequest
from wellkept.testing import ScriptedModel

SETS = {
    "development": DEVELOPMENT,
    "held-out": HELD_OUT,
    "reworded": REWORDED,
    "other-languages": OTHER_LANGUAGES,
}
CHECKS = ("quotes", "strict")
NOW = datetime(2025, 3, 12, 12, tzinfo=UTC)
STORED_KINDS = ("fact", "entity", "entity_fact", "edge", "learning")


class Recorded:
    """Keeps a model's replies, in a folder too if given, so that checks can be rerun for free."""

    def __init__(
        self, model: ChatModel, folder: Path | None, most_tokens: int | None = None
    ) -> None:
        self.name, self.format = model.name, model.format
        self.replies: list[ModelReply] = []
        self._model, self._folder, self._most_tokens = model, folder, most_tokens

    def complete(self, request: ModelRequest) -> ModelReply:
        asked = json.dumps([self.name, request.system, request.messages, request.schema])
        path = self._folder and self._folder / hashlib.sha256(asked.encode()).hexdigest()
        if path and path.exists():
            reply = ModelReply(**json.loads(path.read_text("utf-8")))
        else:
            max_tokens = self._most_tokens or request.max_tokens
            reply = self._model.complete(replace(request, max_tokens=max_tokens))
            if path:
                message = {"role": "assistant", "content": reply.text}
                path.write_text(json.dumps({"message": message, "stop": reply.stop}), "utf-8")
        self.replies.append(reply)
        return reply


def correct_model(case: Case) -> ChatModel:
    """It gives the case's own reply, as far as the prompt shows the words that it rests on."""

    def answer(request: ModelRequest) -> dict[str, list[dict[str, object]]]:
        prompt = request.messages[-1]["content"]
        messages = re.findall(r"(?m)^(\d+)\. user: (.*)", prompt)
        known = {text: int(n) for n, text in re.findall(r"\[(\d+)\] (.*?)(?= \[\d|\n)", prompt)}
        reply = {name: [] for name in request.schema["properties"]}
        for item in case.reply:
            number = next((int(n) for n, text in messages if item.quote in text), None)
            closes = known.get(item.closes)
            every = {"message": number, "quote": item.quote, "known": closes, "replaces": closes}
            every |= item.fields
            asked = request.schema["properties"][item.kind]["items"]["properties"]
            if number:
                reply[item.kind].append({name: every.get(name) for name in asked})
        return reply

    return ScriptedModel(default=answer)


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def judge(self, case: Case, items: list[tuple[str, str]], closed: list[str]) -> None:
        """`items` are pairs of a kind and a text. Closing a known fact counts as an item."""
        for kind, text in items:
            self._count(kind, any(_matches(fact, text) for fact in case.facts + case.allowed), text)
        for text in closed:
            self._count("closing", text in case.ends, text)
        texts = [text for _, text in items]
        missed = [fact for fact in case.facts if not any(_matches(fact, text) for text in texts)]
        missed += [f"the end of {text}" for text in case.ends if text not in closed]
        self.counts.update(expected=len(case.facts + case.ends), missed=len(missed))
        self.notes += [f"missed {fact}" for fact in missed]

    def _count(self, kind: str, right: bool, text: str) -> None:
        self.counts.update({"items": 1, "right": right, kind: 1, f"right {kind}": right})
        self.notes.append(f"{'right' if right else 'WRONG'} {kind}: {text}")


def _matches(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, flags=re.IGNORECASE))


def stored(scope: Scope, known: dict[str, str]) -> tuple[list[tuple[str, str]], list[str]]:
    records = [record for kind in STORED_KINDS for record in access_of(scope).find(kind)]
    new = [record for record in records if record.id not in known and record.text != USER_ENTITY]
    closed = [known[record.id] for record in records if record.id in known and record.valid_to]
    return [(record.kind, record.text) for record in new], closed


def proposed(reply: ModelReply | None) -> list[tuple[str, str]]:
    """The reply's new items as they would be stored without any check."""
    shapes = {
        "facts": "{text}",
        "profile": "{field}: {value}",
        "entities": "{name} ({type})",
        "edges": "{source} {relation} {target}",
        "learnings": "{text}",
    }
    try:
        lists = json.loads(reply.text if reply else "")
        found = [(kind, shapes[kind].format(**item)) for kind in shapes for item in lists[kind]]
    except (ValueError, KeyError, TypeError):
        return []
    return list(dict.fromkeys((kind, text.replace("_", " ")) for kind, text in found))


def run(case: Case, model: Recorded, checks: str, timeout: float = 600) -> tuple[Score, Score]:
    settings = Settings(
        background_jobs=False,
        job_attempts=1,
        model_timeout=timeout,
        extraction_strict=checks == "strict",
    )
    with Memory(":memory:", embedder=None, model=model, settings=settings, clock=lambda: NOW) as db:
        scope = db.user("user")
        known = {
            scope.remember(text, valid_from=NOW - timedelta(days=100 + age)).id: text
            for age, text in enumerate(sorted(case.ends + case.stays))
        }
        roles = ("user", "assistant")
        turns = [{"role": roles[n % 2], "content": text} for n, text in enumerate(case.turns)]
        scope.session("chat").add(turns)
        checked, unchecked = Score(), Score()
        checked.notes += [f"FAILED {job.error}" for job in db.flush().failed]
        checked.counts["failed"] = len(checked.notes)
        checked.judge(case, *stored(scope, known))
        checked.counts["dropped"] = sum(scope.extraction.status().dropped.values())
    unchecked.judge(case, proposed(next(reversed(model.replies), None)), [])
    return checked, unchecked


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.2f} ({part}/{whole})" if whole else "none"


def report(name: str, scores: list[tuple[Score, Score]]) -> None:
    checked, unchecked = (sum((pair[n].counts for pair in scores), Counter()) for n in (0, 1))
    kinds = [kind for kind in (*STORED_KINDS, "closing") if checked[kind]]
    print(f"{name}: {len(scores)} conversations, {checked['failed']} without a usable reply")
    print("  precision", _share(checked["right"], checked["items"]))
    print("   ", ", ".join(f"{kind} {checked[f'right {kind}']}/{checked[kind]}" for kind in kinds))
    print("  recall", _share(checked["expected"] - checked["missed"], checked["expected"]))
    print("  dropped by the checks", checked["dropped"])
    print("  precision without the checks", _share(unchecked["right"], unchecked["items"]))


def show(cases: list[Case], scores: list[tuple[Score, Score]]) -> None:
    for case, (checked, unchecked) in zip(cases, scores, strict=True):
        offered = [f"proposed, {note}" for note in unchecked.notes if not note.startswith("missed")]
        print(" / ".join(case.turns), *offered, *checked.notes, sep="\n    ")


def sampled(size: int | None) -> dict[str, list[Case]]:
    """Each set's share of one fixed shuffle, so that a larger sample extends a smaller one."""
    every = [case for cases in SETS.values() for case in cases]
    random.Random(0).shuffle(every)
    return {name: [case for case in every[:size] if case in cases] for name, cases in SETS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="anthropic:NAME, openai:NAME or correct")
    parser.add_argument("--checks", choices=CHECKS, help="both unless given")
    parser.add_argument("--set", choices=SETS, help="all unless given")
    parser.add_argument("--sample", type=int, help="this many conversations of all the sets")
    parser.add_argument("--reply-tokens", type=int, help="a longer reply counts as unusable")
    parser.add_argument("--replies", type=Path, help="a folder that keeps the model's replies")
    parser.add_argument("--parallel", type=int, default=1, help="conversations at once")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for one reply")
    parser.add_argument("--show", action="store_true", help="list each item and each miss")
    options = parser.parse_args()
    if options.replies:
        options.replies.mkdir(parents=True, exist_ok=True)
    model = None if options.model == "correct" else resolve_model(options.model)

    def score(case: Case, checks: str) -> tuple[Score, Score]:
        recorded = (
            Recorded(model, options.replies, options.reply_tokens)
            if model
            else Recorded(correct_model(case), None)
        )
        return run(case, recorded, checks, options.timeout)

    sets = sampled(options.sample)
    for checks in [options.checks] if options.checks else CHECKS:
        every = []
        for name in [options.set] if options.set else SETS:
            with ThreadPoolExecutor(options.parallel) as pool:
                scores = list(pool.map(score, sets[name], repeat(checks)))
            if options.show:
                show(sets[name], scores)
            report(f"{checks}, {name}", scores)
            every += scores
        if not options.set:
            report(f"{checks}, all", every)


if __name__ == "__main__":
    main()
