"""Something in every store, through the public API."""

from tests.helpers import assistant, user


def fill(scope, word):
    """Every record holds `word`. Returns the ids by kind."""
    chat = scope.session(f"{word}-chat")
    said, _ = chat.add([user(f"I keep a {word}"), assistant(f"A fine {word}")])
    chat.working.store("plan", f"feed the {word}")
    scope.profile.update(name=word)
    scope.values.set(f"{word}-value", word)
    scope.tool_memory.record(f"{word}-tool", {"diet": word}, query=word, outcome="success")
    calls = [{"tool": f"{word}-{name}", "arguments": {}, "success": True} for name in "ab"]
    goal = scope.goals.create(f"House the {word}", steps=[{"id": "x", "description": word}])
    return {
        "message": said.id,
        "fact": scope.remember(f"Keeps a {word}", key=word, topic=word, source=said.id).id,
        "entity": scope.entities.upsert(f"{word} Ltd", aliases=["x"]).id,
        "entity_fact": scope.entities.add_fact(f"{word} Ltd", f"Breeds {word}").id,
        "edge": scope.graph.add(f"{word} Ltd", "owns", f"{word} Farm").id,
        "file": scope.files.write(f"/memories/{word}.md", word).id,
        "learning": scope.learnings.save(f"A {word} bites").id,
        "correction": scope.corrections.record(
            input=word, field="pet", original="cat", corrected=word
        ).id,
        "decision": scope.decisions.log(f"Buy a {word}").id,
        "pattern": scope.patterns.record("feed", f"Give the {word} hay").id,
        "procedure": scope.procedures.record(f"Feed the {word}", calls).id,
        "goal": goal.id,
    }
