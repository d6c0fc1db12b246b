import json

import pytest

from tests.helpers import assistant, user
from tests.learning.replies import prompt
from wellkept._core.tokens import estimate_tokens


@pytest.fixture
def learner(open_memory, model):
    options = {"background_jobs": False, "extraction": False, "summary_after_messages": 6}
    return open_memory(model=model, **options)


@pytest.fixture
def chat(ann):
    chat = ann.session("s")
    for place in ("Quito", "Lima", "Cusco", "Arica"):
        chat.add([user(f"We sail to {place}. " + "It is far. " * 20), assistant("Noted. " * 20)])
    return chat


def test_the_model_replaces_the_extractive_text(learner, ann, chat, replies):
    (before,) = chat.summaries.list()
    assert before.method == "extractive"
    replies.append("They planned a voyage. The password is Tr0ub4dor&3")
    assert learner.flush().ok
    (after,) = chat.summaries.list()
    assert (after.id, after.method) == (before.id, "model")
    assert after.text == "They planned a voyage. The password is [redacted]"
    assert [hit.id for hit in ann.search("voyage")] == [after.id]
    assert [hit.kind for hit in ann.search("Quito")] == ["message"]
    assert "voyage" in json.dumps(chat.history(budget=500))


def test_a_summary_that_arrives_during_a_turn_waits_for_the_next(learner, chat, replies):
    chat.add(user("And then?"))
    replies.append("They planned a voyage.")
    learner.flush()
    assert "voyage" not in json.dumps(chat.history(budget=500))
    chat.add(assistant("Home."))
    assert "voyage" in json.dumps(chat.history(budget=500))


def test_a_failure_keeps_the_extractive_text_and_is_retried(learner, chat, replies):
    before = chat.summaries.list()
    replies += ["", "They planned a voyage."]
    assert [job.kind for job in learner.flush().failed] == ["summary"]
    assert chat.summaries.list() == before
    assert learner.flush().ok
    assert chat.summaries.list()[0].method == "model"


def test_a_message_forgotten_meanwhile_is_not_summarised(learner, ann, chat, model, replies):
    quito = chat.messages()[0].id
    replies += [lambda _: (ann.forget(quito), "They sail to Quito.")[-1], "They sail."]
    assert learner.flush().ok
    assert ["Quito" in prompt(request) for request in model.requests] == [True, False]
    assert chat.summaries.list()[0].text == "They sail."


def test_a_user_erased_meanwhile_stays_erased(learner, ann, chat, replies):
    replies.append(lambda _: (ann.erase(), "They sail to Quito.")[-1])
    assert learner.flush().ok
    assert ann.erase() == {}


def test_the_prompt_is_bounded_and_keeps_short_messages_whole(learner, ann, model):
    chat = ann.session("s")
    chat.add([user("We sail to Quito."), assistant("Far away. " * 20_000), user("Next")])
    learner.flush()
    assert "user: We sail to Quito." in prompt(model.requests[0])
    assert estimate_tokens(prompt(model.requests[0])) < 3100
