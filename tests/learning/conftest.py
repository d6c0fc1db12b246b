import pytest

from tests.helpers import assistant, user
from wellkept.testing import ScriptedModel


@pytest.fixture
def replies():
    """What the model answers next, in order. After those it finds nothing."""
    return []


@pytest.fixture
def model(replies):
    def answer(request):
        reply = replies.pop(0) if replies else {"facts": []}
        return reply(request) if callable(reply) else reply

    return ScriptedModel(default=answer)


@pytest.fixture
def learner(open_memory, model):
    return open_memory(model=model, background_jobs=False)


@pytest.fixture
def ann(learner):
    return learner.user("ann")


@pytest.fixture
def tell(learner, ann, replies):
    """Ann and the assistant speak in turn, and the model gives this reply."""

    def tell_(turns, reply, **more):
        turns = [turns] if isinstance(turns, str) else turns
        replies.append(reply)
        ann.session("s").add(
            [(user, assistant)[n % 2](text, **more) for n, text in enumerate(turns)]
        )
        assert learner.flush().ok
        replies.clear()

    return tell_
