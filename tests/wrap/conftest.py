import pytest

from tests.wrap.chatbots import CHATBOTS


@pytest.fixture(params=CHATBOTS, ids=lambda kind: kind.__name__)
def chatbot(request, caplog):
    """Makes a chatbot on each API. A refused request or a logged failure fails the test."""
    made = []

    def make(*arguments, **options):
        made.append(request.param(*arguments, **options))
        return made[-1]

    make.expects_failure = False
    yield make
    assert [reason for bot in made for reason in bot.api.rejected] == []
    failures = [log.message for log in caplog.get_records("call") if log.name == "wellkept.wrap"]
    assert bool(failures) == make.expects_failure, failures
