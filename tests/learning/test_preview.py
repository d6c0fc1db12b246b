"""A dry run says what extraction would do, and does none of it."""

import json

import pytest

from tests.cli.in_process import cli, cli_json
from tests.fake_apis import KEY, FakeOpenAI, served
from tests.helpers import assistant, texts, user
from tests.learning.replies import ended, fact, facts, quoted
from tests.server.conftest import Site
from wellkept import Grants
from wellkept.errors import InvalidInput, ModelError, PermissionDenied

SAID = "Bern is home now. I'm off coffee."
REPLY = facts(
    fact("Lives in Bern", quote="Bern is home now", replaces=1),
    fact("Lives near Thun", quote="Bern is home now"),
)


def test_it_shows_each_outcome_and_stores_nothing(learner, ann, replies, tell):
    ann.remember("Lives in Rome")
    before, events = ann.facts.list(), []
    learner.events.subscribe(events.append)
    replies.append(REPLY)
    kept, dropped = ann.extraction.preview([user(SAID), assistant("Noted.")])
    assert (kept.kind, kept.text, kept.quote) == ("fact", "Lives in Bern", "Bern is home now")
    assert (kept.outcome, kept.why, kept.closes) == ("kept", None, ("Lives in Rome",))
    assert (dropped.text, dropped.outcome, dropped.closes) == ("Lives near Thun", "unsupported", ())
    assert "'Thun'" in dropped.why
    assert (ann.facts.list(), ann.sessions.list(), ann.search("Bern")) == (before, [], [])
    assert (learner.jobs.list(), events, ann.extraction.status().kept) == ([], [], 0)

    tell(SAID, REPLY)
    assert texts(ann.facts.list()) == [kept.text]


def test_it_names_what_would_end(ann, replies):
    ann.remember("Drinks coffee")
    replies.append(ended("I'm off coffee"))
    [item] = ann.extraction.preview(user(SAID))
    assert (item.kind, item.text, item.closes) == ("ended", "Drinks coffee", ("Drinks coffee",))


def test_it_shows_no_secret_and_survives_junk(ann, replies):
    secret = "My password is Tr0ub4dor&3"
    replies.append({"facts": [None, {"text": "\ud800"}, {"text": secret, "quote": secret}]})
    found = ann.extraction.preview(user(f"I row. {secret}"))
    assert [item.outcome for item in found] == ["malformed", "malformed", "secret"]
    assert all(item.why for item in found)
    assert "Tr0ub4dor" not in repr(found)


def test_it_takes_batches_and_speakers_as_the_job_does(open_memory, model, replies):
    ann = open_memory(model=model, extraction_batch=1).user("ann")
    replies += [quoted("Is a rower", "I row")] * 2
    found = ann.extraction.preview([user("I row."), user("I row.", name="Bo")])
    assert [item.outcome for item in found] == ["kept", "other_speaker"]
    assert ann.erase() == {}


def test_errors(learner, ann, alice, model, replies):
    assert ann.extraction.preview([]) == []
    with pytest.raises(InvalidInput, match="needs a chat model"):
        alice.extraction.preview(user(SAID))
    with pytest.raises(InvalidInput, match="Pass a dict"):
        ann.extraction.preview(SAID)
    for grants in (Grants(write=set()), Grants(read=set())):
        with pytest.raises(PermissionDenied):
            learner.user("ann", grants=grants).extraction.preview(user(SAID))
    assert model.requests == []
    replies.append("No.")
    with pytest.raises(ModelError):
        ann.extraction.preview(user(SAID))


def test_the_route(learner, replies):
    client = Site(learner).keyed(user="ann")
    replies += [REPLY, "No."]
    request = {"json": {"messages": [user(SAID)]}, "headers": {"idempotency-key": "k"}}
    found = client.post("/v1/extraction/preview", **request).json()["items"]
    assert [item["outcome"] for item in found] == ["kept", "unsupported"]
    assert client.post("/v1/extraction/preview", **request).status_code == 503
    assert learner.user("ann", "acme").erase() == {"api_key": 1}


def test_the_command(monkeypatch, tmp_path):
    command = ["extraction", "preview", "--model", "openai:x", "--embedder", "none"]
    with served(FakeOpenAI(default=json.dumps(REPLY), hosted=False)) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        assert [item["outcome"] for item in cli_json(*command, SAID)] == ["kept", "unsupported"]
        assert list(tmp_path.iterdir()) == []
        cli("remember", "Lives in Rome", "--embedder", "none")
        table = cli(*command, "--file", "-", input=json.dumps([user(SAID)])).stdout
    assert all(words in table for words in ("Lives in Bern", "Lives in Rome", "'Thun'"))
    assert [item["text"] for item in cli_json("facts", "--embedder", "none")] == ["Lives in Rome"]
    for bad in ([], ["--file", tmp_path / "missing.json"], ["--file", "-"], [SAID, "--file", "-"]):
        result = cli(*command, *bad, input="{")
        assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
