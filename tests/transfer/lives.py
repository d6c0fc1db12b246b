"""A user's life with every store, made and read back through the public API alone."""

import random
from contextlib import suppress
from datetime import timedelta

from tests.helpers import assistant, day, user
from wellkept import Grants
from wellkept._core.plain import to_plain
from wellkept.errors import Conflict, NotFound

VISIBILITIES = ["user", "project", "agent", "tenant", "global"]
ALL = Grants(write=VISIBILITIES, share_patterns=True)
WORDS = [
    "tea",
    "Lisbon",
    "北京",
    "café",
    "bees 🐝",
    "a\u2028b",
    "nul\0",
    '"q"\r\n',
    "budget",
    "\x1b[0m",
]
NAMES = ["Ann", "Acme", "Bo", "Porto"]
SESSIONS = ["s1", "s/2"]


def scope_of(memory, name="alice", tenant="default"):
    return memory.user(name, tenant, agent="helper", project="apollo", grants=ALL)


def exported(scope, format="jsonl"):
    return "".join(scope.export(format=format))


class Life:
    def __init__(self, memory, scope, clock, seed):
        self.memory, self.scope, self.clock = memory, scope, clock
        self.random = random.Random(seed)

    def live(self, steps=0):
        """Everything once, and then `steps` things at random."""
        acts = [getattr(self, name) for name in vars(Life) if name.startswith("do_")]
        for act in [*acts, *self.random.choices(acts, k=steps)]:
            self.clock.advance(seconds=self.random.randrange(5))
            with suppress(Conflict, NotFound):
                act(self.scope)

    def pick(self, *options):
        return self.random.choice(options)

    def text(self):
        return "About " + " ".join(self.random.choices(WORDS, k=3))

    def where(self):
        return self.pick("user", *VISIBILITIES)

    def when(self):
        return self.pick(None, day(self.random.randint(1, 28)))

    def do_chat(self, scope):
        chat = scope.session(self.pick(*SESSIONS))
        recalled = scope.context("What about tea in Lisbon?", session=chat).recalled
        call = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
        for _ in range(2):
            said = chat.add(
                [
                    user(f"{self.text()}\n{recalled}", name="Al", metadata={"n": 1}),
                    assistant(None, tool_calls=[call]),
                    {"role": "tool", "tool_call_id": "c1", "content": self.text()},
                    assistant([{"type": "text", "text": self.text()}], at="2024-05-01T10:00+05:30"),
                ]
            )
        scope.remember(self.text(), source=said[0].id, visibility=self.where())

    def do_forget_a_message(self, scope):
        outside = f"x{self.random.random()}"
        scope.forget(scope.session("s1").add(user(self.text(), external_id=outside))[0].id)

    def do_dismiss_a_statement(self, scope):
        scope.session("s1").add(user(f"I am allergic to {self.pick('nuts', 'eggs', 'milk')}."))
        for statement in scope.statements.list()[:1]:
            scope.statements.dismiss(statement.id)

    def do_facts(self, scope):
        for _ in range(2):
            scope.remember(
                self.text(),
                key=self.pick(None, "drink", "drink"),
                topic=self.pick(None, "Trips"),
                valid_from=self.when(),
                pinned=self.pick(True, False),
                ttl=self.pick(None, timedelta(days=9)),
                visibility=self.where(),
                metadata={"from": [1.5, None]},
            )
        scope.facts.retract(scope.remember(self.text()).id)
        scope.profile.update(name=self.pick(*NAMES), timezone="Asia/Kolkata", shoes={"size": 40})

    def do_entities(self, scope):
        scope.entities.upsert("Acme", type="company", aliases=["ACME Inc"], properties={"n": 3})
        name = self.pick(*NAMES)
        scope.entities.add_fact(name, self.text(), key=self.pick(None, "k"), valid_from=self.when())
        relation = self.pick("works_at", "knows")
        scope.graph.add("Ann", relation, self.pick(*NAMES[1:]), valid_from=self.when())

    def do_lessons(self, scope):
        scope.learnings.save(self.text(), visibility=self.where())
        fix = {
            "field": "tax",
            "original": 1,
            "corrected": [2],
            "entity_key": self.pick(None, "v:a"),
        }
        scope.corrections.record(input={"text": self.text()}, **fix, visibility=self.where())
        decision = scope.decisions.log(self.text(), alternatives=["wait"], visibility=self.where())
        scope.decisions.record_outcome(decision.id, self.text(), result="partial")

    def do_experience(self, scope):
        outcome, parameters = self.pick("success", "failure"), {"limit": self.pick(1, 2)}
        scope.tool_memory.record(
            "look", parameters, query=self.text(), outcome=outcome, visibility=self.where()
        )
        approach = self.pick("stream it", "load it")
        scope.patterns.record("parse", approach, outcome=outcome, cost=2, visibility=self.where())
        calls = [{"tool": name, "arguments": {"q": 1}, "success": True} for name in ("a", "b")]
        scope.procedures.record(self.text(), calls, visibility=self.where())

    def do_goals(self, scope):
        steps = [
            {"id": "a", "description": self.text(), "children": [{"id": "a1"}, {"id": "a2"}]},
            {"id": "b", "description": "Last", "depends_on": ["a"]},
        ]
        goal = scope.goals.create(self.text(), steps=steps, tags=["t"], request=self.text())
        self.pick(goal.complete, goal.fail)(goal.claim().id, "so it went")
        goal.checkpoint(goal.claim().id, {"row": 7})
        self.pick(goal.pause, goal.info)()

    def do_files(self, scope):
        path = self.pick("notes/a.md", "b.md", f"@project/{scope.user}.md")
        scope.files.write(path, self.text())
        scope.files.write(path, self.text() + "!")
        scope.files.write("empty/gone.md", "")
        scope.files.delete("empty/gone.md")

    def do_values(self, scope):
        for lifetime in ("session", "project", "longterm"):
            key = lifetime + scope.user + self.pick("1", "2")
            scope.values.set(key, {"v": self.text()}, lifetime=lifetime, tags=["t"])

    def do_consolidate(self, scope):
        scope.remember("Walks the dog in the park every morning")
        scope.remember("Walks the dog in the park every evening")
        self.memory.consolidate()


def view(scope):
    """Everything that the scope can read, as plain values."""
    facts, entities, files = scope.facts.list(), scope.entities.list(), scope.files.list()
    sessions = [scope.session(info.id) for info in scope.sessions.list()]
    goals = [scope.goals.get(goal.id) for goal in scope.goals.list()]
    seen = {
        "facts": [facts, scope.facts.list(as_of=day(15)), scope.facts.history("drink")],
        "known": [scope.facts.list(known_at=fact.recorded_at) for fact in facts[:3]],
        "profile": [scope.profile.get(), scope.profile.history("name"), scope.topics.list()],
        "dismissed": scope.statements.list(dismissed=True),
        "sessions": scope.sessions.list(),
        "messages": [(chat.messages(), chat.summaries.list()) for chat in sessions],
        "history": [(s.history(), s.history(budget=300, format="anthropic")) for s in sessions],
        "entities": [
            (entity, scope.entities.facts(entity.id, history=True)) for entity in entities
        ],
        "graph": [scope.graph.query(history=True), [scope.graph.traverse(e.id) for e in entities]],
        "learnings": scope.learnings.list(include_retired=True),
        "corrections": [scope.corrections.list(), scope.corrections.counts(by="entity")],
        "decisions": scope.decisions.list(),
        "tools": [scope.tool_memory.list(), scope.tool_memory.history("look")],
        "advice": scope.tool_memory.best("look", query="About tea"),
        "experience": [scope.patterns.list(), scope.procedures.list()],
        "goals": [(goal.info(), goal.steps(), goal.next_step()) for goal in goals],
        "files": [scope.files.versions(file.path) for file in files],
        "values": [scope.values.list(), scope.values.list(lifetime="session")],
        "search": sorted(hit.id for hit in scope.search("about tea Lisbon Acme", limit=1000)),
    }
    return to_plain(seen)
