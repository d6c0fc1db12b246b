"""What a hook gave the model is kept with the prompt, and is forgotten like any stored context."""

import io
import json
import socket
import time

import pytest

from wellkept import Memory
from wellkept._hooks.conversation import nothing_seen
from wellkept._hooks.events import Event
from wellkept._resident.capture import capture, injection, own_scope
from wellkept._resident.service import Service

FACT, PIN = "The quokka service listens on port 7001", "Is called Wombat"


@pytest.fixture
def shop(memory):
    return own_scope(memory, "default", "me", "shop")


@pytest.fixture
def send(url, tmp_path):
    """Hands an event to the resident process's service, and returns what it would inject."""
    service = Service(tmp_path / "state", url, "none")

    def send(kind, text="", *, hangs_up=False):
        event = Event(kind, "codex", "one", "shop", time.time(), text=text)
        seen = nothing_seen() | {"needs_opening": kind == "start"}
        request = {"tenant": "default", "user": "me", "event": event._asdict(), "seen": seen}
        ours, theirs = socket.socketpair()
        with ours, theirs:
            if hangs_up:
                ours.close()
            service.answer(request, theirs)
            return json.loads(ours.recv(2**16))["context"]

    yield send
    service.close()


def test_it_is_kept_exported_forgotten_and_erased(send, shop, memory):
    pin = memory.user("me").remember(PIN, pinned=True)
    opening = send("start")
    fact = shop.remember(FACT)
    recalled = send("prompt", "Which port does the quokka service use?")
    assert PIN in opening and FACT in recalled
    send("prompt", "Thanks!")
    with pytest.raises(BrokenPipeError):
        send("prompt", "The quokka service port again?", hangs_up=True)

    def injected(scope=shop):
        return [message.injected for message in scope.session("one").messages()]

    assert injected() == [{"start": opening, "prompt": recalled}, {}, {}]
    assert "7001" not in str(shop.session("one").history())
    assert [hit.id for hit in shop.search("7001")] == [fact.id]

    memory.user("me").export_to(export := io.BytesIO())
    with Memory(":memory:", embedder=None) as other:
        other.user("me").import_(io.BytesIO(export.getvalue()), name="export.jsonl")
        restored = own_scope(other, "default", "me", "shop")
        assert injected(restored) == injected()
        restored.forget(fact.id)
        assert injected(restored)[0] == {"start": opening}

    memory.user("me").forget(pin.id)
    assert injected()[0] == {"prompt": recalled}
    assert "Wombat" not in "".join(memory.user("me").export())
    shop.erase_project()
    assert "quokka" not in "".join(memory.user("me").export())


def test_what_went_while_it_was_queued_does_not_come_back(shop):
    fact = shop.remember(FACT)
    prompt = Event("prompt", "codex", "one", "shop", time.time(), text="Which port has quokka?")
    late = injection(prompt, {"prompt": shop.context(prompt.text).recalled})
    assert FACT in late.arguments["prompt"]
    capture(shop, prompt)
    shop.forget(fact.id)
    capture(shop, late)
    assert [message.injected for message in shop.session("one").messages()] == [{}]
    shop.erase_project()
    capture(shop, late)
    assert shop.sessions.list() == []
