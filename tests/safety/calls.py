"""A call of every public method of every store, for the tests that must miss none.

Names such as the session, the entity and the tool are the same for everyone, so that they collide.
"""

import io
from typing import NamedTuple

from tests.helpers import user
from tests.transfer.samples import load
from wellkept import Scope
from wellkept._kinds.registry import TOOLS
from wellkept._stores.base import Store
from wellkept._stores.goals.goal import Goal
from wellkept._tools.toolset import ToolSet


class Call(NamedTuple):
    name: str  # such as Facts.list
    method: object
    arguments: tuple
    keywords: dict

    def __call__(self):
        return self.method(*self.arguments, **self.keywords)


class Watched:
    """A scope or a store whose every call is made by `run(call)`."""

    def __init__(self, target, run):
        self.target, self._run = target, run

    def __getattr__(self, name):
        found = getattr(self.target, name)
        if not callable(found):
            return self._watched(found)
        label = f"{type(self.target).__name__}.{name}"
        return lambda *given, **named: self._watched(self._run(Call(label, found, given, named)))

    def _watched(self, value):
        is_handle = isinstance(value, Scope | Store | Goal | ToolSet)
        return Watched(value, self._run) if is_handle else value


def _text(item):
    return f"thing {item.word}"


def file_path(item):
    return ("" if item.visibility == "user" else f"@{item.visibility}/") + f"{item.word}.md"


def _calls(item):
    return [{"tool": name, "arguments": {}} for name in ("look", item.word)]


def _goal(scope, item):
    goal = scope.goals.create(_text(item), ["one", "two"], request=item.private)
    if "user" in scope.grants.read:
        goal.checkpoint(goal.claim().id, item.detail)
    return goal


def _imported(scope, item):
    load(scope, [{"text": _text(item), "topic": "things"}], "facts.json")


# Each takes a scope and an item of the reference model, and returns the result that has its id.
SHARED_WRITES = {
    "fact": lambda s, i: s.remember(
        _text(i), topic="things", metadata={"m": i.detail}, visibility=i.visibility
    ),
    "learning": lambda s, i: s.learnings.save(_text(i), visibility=i.visibility),
    "correction": lambda s, i: s.corrections.record(
        input=i.private, field="f", original="thing", corrected=i.word, visibility=i.visibility
    ),
    "decision": lambda s, i: s.decisions.log(_text(i), context=i.detail, visibility=i.visibility),
    "pattern": lambda s, i: s.patterns.record(
        "op", _text(i), insight=i.detail, visibility=i.visibility
    ),
    "procedure": lambda s, i: s.procedures.record(
        f"thing {i.private}", _calls(i), visibility=i.visibility
    ),
    "tool_entry": lambda s, i: s.tool_memory.record(
        "tool", {"n": i.word}, query=i.private, outcome="success", visibility=i.visibility
    ),
    "file": lambda s, i: s.files.write(file_path(i), _text(i)),
    "value": lambda s, i: s.values.set(i.word, i.detail, tags=["t"], visibility=i.visibility),
}
PRIVATE_WRITES = {
    "message": lambda s, i: s.session("s").add(
        user(_text(i), external_id=i.word, metadata={"m": i.detail})
    )[0],
    "note": lambda s, i: s.session("s").working.store("plan", _text(i)),
    "profile": lambda s, i: s.profile.update(**{i.word: "thing"}),
    "imported": _imported,
    "entity": lambda s, i: s.entities.upsert(i.word, aliases=[i.detail]),
    "entity_fact": lambda s, i: s.entities.add_fact("Acme", _text(i)),
    "edge": lambda s, i: s.graph.add("Acme", i.word, "Bolt"),
    "goal": _goal,
}
WRITES = SHARED_WRITES | PRIVATE_WRITES

# The kinds that each applies to, what it needs, and the call, which takes a scope and an id.
BY_ID = [
    ("fact", "read", lambda s, id: s.facts.get(id)),
    ("fact learning message file goal", "read", lambda s, id: s.records.get(id)),
    ("fact learning", "read", lambda s, id: s.related(id)),
    ("fact", "edit", lambda s, id: s.facts.update(id, importance=0.9)),
    ("fact", "close", lambda s, id: s.facts.retract(id)),
    ("message", "read", lambda s, id: s.sessions.message(id)),
    ("learning", "read", lambda s, id: s.learnings.get(id)),
    ("learning", "close", lambda s, id: s.learnings.retire(id)),
    ("correction", "read", lambda s, id: s.corrections.get(id)),
    ("decision", "read", lambda s, id: s.decisions.get(id)),
    ("pattern", "read", lambda s, id: s.patterns.get(id)),
    ("pattern", "read", lambda s, id: s.patterns.apply(id)),
    ("procedure", "read", lambda s, id: s.procedures.get(id)),
    ("file", "read", lambda s, id: s.files.get(id)),
    ("entity", "read", lambda s, id: s.entities.get(id)),
    ("entity", "read", lambda s, id: s.graph.traverse(id)),
    ("entity_fact", "close", lambda s, id: s.entities.retract_fact(id)),
    ("edge", "read", lambda s, id: s.graph.get(id)),
    ("edge", "close", lambda s, id: s.graph.retract(id)),
    ("goal", "read", lambda s, id: [(goal := s.goals.get(id)).steps(), goal.step("1")]),
    ("goal", "edit", lambda s, id: work_on(s.goals.get(id))),
    (
        "fact learning correction decision file goal message edge",
        "remove",
        lambda s, id: s.forget(id),
    ),
    ("pattern procedure entity entity_fact", "remove", lambda s, id: s.forget(id)),
]
# These are only made with ids that the scope cannot read, for their errors.
BY_FOREIGN_ID = [
    ("fact", lambda s, id: s.facts.correct(id, "Changed")),
    ("learning", lambda s, id: s.learnings.update(id, "Changed")),
    ("correction", lambda s, id: s.corrections.update(id, reason="Changed")),
    ("message", lambda s, id: s.sessions.update_message(id, metadata={})),
    ("message", lambda s, id: s.remember("Cited", source=id)),
    ("message", lambda s, id: s.procedures.record("x", _calls_of("ab"), source=id)),
    ("fact learning", lambda s, id: s.mark_used([id])),
    ("entity", lambda s, id: s.entities.remove_alias(id, "x")),
    ("entity", lambda s, id: s.entities.merge(id, "Acme")),
    ("pattern", lambda s, id: s.patterns.share(id, "tenant")),
    ("pattern", lambda s, id: s.patterns.apply(id, outcome="failure")),
    ("procedure", lambda s, id: s.procedures.record_outcome(id, "failure")),
    ("decision", lambda s, id: s.decisions.record_outcome(id, "Badly")),
    ("fact", lambda s, id: s.tools().call("memory_forget", {"id": id})),
    ("decision", lambda s, id: s.tools().call("record_outcome", {"id": id, "outcome": "x"})),
    ("goal", lambda s, id: s.tools().call("update_goal", {"id": id, "action": "pause"})),
    ("goal", lambda s, id: s.tools().call("view_goal", {"id": id})),
]


def _calls_of(tools):
    return [{"tool": name} for name in tools]


def work_on(goal):
    goal.add_steps(["more", "and more"])
    goal.pause()
    goal.resume()
    goal.fail(goal.next_step().id, "No")
    goal.retry()
    goal.complete(goal.claim().id)
    return goal.info()


def exports(scope):
    scope.export_to(stream := io.BytesIO(), format="markdown")
    return "".join(scope.export()), stream.getvalue().decode()


_QUERY = {"query": "thing"}
_TOOL_ARGUMENTS = {
    "memory_get_category": {"category": "general"},
    "traverse_entity": {"entity": "Acme"},
    "memory": {"command": "view", "path": "/memories"},
}
READING_TOOLS = {
    name: _TOOL_ARGUMENTS.get(name, _QUERY if "query" in one.arguments.model_fields else {})
    for name, one in TOOLS.items()
    if one.effect == "read" or name == "memory"
}

# Reads that must give exactly the words of the readable items of these kinds.
LISTS = {
    "fact profile imported": lambda s: s.facts.list(),
    "fact imported": lambda s: s.topics.list(),
    "profile": lambda s: s.profile.get(),
    "message": lambda s: [one.text for one in s.session("s").messages()],
    "note": lambda s: s.session("s").working.recall(),
    "entity": lambda s: s.entities.list(),
    "entity_fact": lambda s: s.entities.facts("Acme"),
    "edge": lambda s: s.graph.query(),
    "learning": lambda s: s.learnings.list(),
    "correction": lambda s: s.corrections.list(),
    "decision decision_outcome": lambda s: s.decisions.list(),
    "pattern": lambda s: s.patterns.list(),
    "procedure": lambda s: s.procedures.list(),
    "tool_entry": lambda s: s.tool_memory.entries("tool"),
    "goal": lambda s: s.goals.list(),
    "file": lambda s: s.files.list(),
    "value": lambda s: s.values.list(),
}
READS = [
    lambda s: s.context("What do you know about me, and about the thing at Acme?", budget=4000),
    lambda s: s.records.list(validity="any"),
    lambda s: (s.facts.recent(), s.facts.history("k"), s.profile.history("name")),
    lambda s: s.topics.get("things"),
    lambda s: (s.records.changes(), s.session("s").last_messages()),
    lambda s: (s.sessions.browse(), s.sessions.browse("thing")),
    lambda s: (s.statements.list(), s.statements.list(dismissed=True)),
    lambda s: (s.sessions.list(), s.session("s").summaries.list(), s.extraction.status()),
    lambda s: (s.session("s").history(), s.session("s").history(budget=320, format="anthropic")),
    lambda s: ((notes := s.session("s").working).latest(), notes.search("thing"), notes.digest()),
    lambda s: (s.entities.search("thing"), s.graph.snapshot()),
    lambda s: s.graph.path("Acme", "Bolt"),
    lambda s: (s.learnings.search("thing"), s.decisions.search("thing")),
    lambda s: (s.corrections.recall("thing"), s.corrections.regression_cases()),
    lambda s: (s.patterns.find("thing"), s.patterns.render(), s.procedures.recall("thing")),
    lambda s: (s.tool_memory.best("tool", **_QUERY), s.tool_memory.history("tool")),
    lambda s: s.tool_memory.parameter_sets("tool"),
    lambda s: s.tool_memory.choose("tool", [{"n": 1}, {"n": 2}], seed=1, **_QUERY),
    lambda s: (s.tool_memory.list(), (goal := s.goals.active()) and goal.info()),
    exports,
    *(lambda s, one=one: s.tools().call(*one) for one in READING_TOOLS.items()),
]
# The isolation test makes these with arguments of its own.
OTHERS = [
    lambda s: (s.search("thing"), s.corrections.counts(), s.tool_memory.stats("tool")),
    lambda s: (s.values.get("zqvalue"), s.values.entry("zqvalue"), s.values.invalidate(["t"])),
    lambda s: (s.values.delete("zqvalue"), s.tool_memory.clear("tool")),
    lambda s: (s.files.write("a.md", "a"), s.files.read("a.md"), s.files.versions("a.md")),
    lambda s: (s.files.rename("a.md", "b.md"), s.files.delete("b.md")),
    lambda s: s.extraction.request(),
    lambda s: s.erase_project(),
    lambda s: s.extraction.preview([{"role": "user", "content": "I keep bees."}]),
    lambda s: s.statements.dismiss("nobodys-00000000"),
    lambda s: s.statements.correct("nobodys-00000000", "Changed"),
    lambda s: s.statements.restore("nobodys-00000000"),
    lambda s: s.forget(s.remember("Soon gone").id),
]
