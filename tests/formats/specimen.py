"""A small database with every kind of record, made through the public API."""

import io
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from tests.helpers import Clock, user
from tests.transfer.lives import Life, scope_of
from wellkept import Memory, Settings
from wellkept._core import blocks
from wellkept._runtime.access import access_of
from wellkept._stores.sessions.rewrite import add_injected
from wellkept.testing import ScriptedModel

PARROT = "I keep a parrot called Kiwi."
KEY = f"wk_ZGVmYXVsdA_{'0' * 48}"  # opens nothing but the specimens
SCHEMA = "wellkept_specimen"  # as the dump calls it
FOLDER = Path(__file__).parent


def open_specimen(url, clock=None, **options):
    """By default a few minutes after it was made, when none of its records has expired."""
    clock = clock or (lambda: Clock().now + timedelta(minutes=10))
    settings = Settings(summary_after_messages=6, background_jobs=False)
    return Memory(url, clock=clock, settings=settings, **options)


def scripted_model():
    def answer(request):
        fact = {"message": 1, "text": "Keeps a parrot called Kiwi", "category": "general"}
        has_parrot = PARROT in request.messages[-1]["content"]
        return {"facts": [fact] * has_parrot} if request.schema else "They talked about tea."

    return ScriptedModel(default=answer)


def make_specimen(url):
    """One job is left waiting."""
    # These are slow to import, and only a writer needs them.
    from starlette.testclient import TestClient

    from wellkept.integrations import mem0
    from wellkept.integrations.langgraph import WellkeptStore
    from wellkept.server import create_app

    clock = Clock()
    with open_specimen(url, clock, model=scripted_model()) as memory:
        alice = scope_of(memory)
        Life(memory, alice, clock, seed=1).live()
        alice.session("pets").add(user(PARROT))
        alice.session("photos").add(user([{"type": "image", "source": {"data": "QUJD" * 600}}]))
        guide = "# Kettle\n\n" + "Descale it monthly. " * 40
        alice.import_(io.BytesIO(guide.encode()), name="guide.md")
        alice.session("home").add([user("I live in Leeds."), user("We moved to York.")])
        alice.session("rules").add(user("From now on, answer in French."))
        (rule,) = [found for found in alice.statements.list() if "French" in found.text]
        alice.statements.dismiss(rule.id)
        shop = memory.user(alice.user, project="shop", private_to_project=True)
        tabs = shop.remember("Indents with tabs")
        (prompt,) = shop.session("work").add(user("Fix the indentation. This repo uses pnpm."))
        with access_of(shop).write("user") as writer:
            (record,) = writer.find("message", ids=[prompt.id])
            block = blocks.render({"Facts": [blocks.item(tabs.id, tabs.text)]})
            add_injected(writer, record, {"prompt": block})
        for name in ("Robert", "Bobby"):
            alice.entities.upsert(name)
        alice.entities.merge("Bobby", into="Robert")
        memory.retention.set({"message": timedelta(days=36_500)})
        WellkeptStore(alice).put(("drinks",), "morning", {"text": "green tea"})
        mem0.Memory(memory).add("Rows on Sundays", user_id="alice", infer=False)
        bob = scope_of(memory, "bob")
        calls = [{"tool": name, "arguments": {}, "success": True} for name in ("fetch", "sum")]
        pattern = bob.patterns.record("report", "cache the totals", visibility="project")
        procedure = bob.procedures.record("Add up the sales", calls, visibility="project")
        alice.patterns.apply(pattern.id, outcome="success")
        alice.procedures.record_outcome(procedure.id, "success")
        with patch("secrets.token_hex", lambda size: "00" * size):
            memory.keys.create("default", user="bob")
        headers = {"authorization": f"Bearer {KEY}", "idempotency-key": "once"}
        client = TestClient(create_app(memory), base_url="http://localhost", headers=headers)
        client.post("/v1/facts", json={"text": "Plays the oboe"}).raise_for_status()
        assert memory.flush().ok
        alice.session("pets").add(user("It can say hello."))
        while memory._runtime.vectors.fill():
            continue
