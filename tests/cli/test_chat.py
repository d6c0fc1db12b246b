import json

import pytest

from tests.cli.in_process import cli
from tests.fake_apis import KEY, Fail, FakeAnthropic, FakeOpenAI, Say, served


@pytest.fixture
def chat(monkeypatch):
    def chat_(api, lines, *options):
        monkeypatch.setenv("WELLKEPT_EXTRACTION", "off")
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        with served(api) as url:
            monkeypatch.setenv(f"{api.format.upper()}_BASE_URL", url)
            model = f"{api.format}:test"
            return cli("chat", "--model", model, "--embedder", "none", *options, input=lines)

    return chat_


def test_what_one_chat_learns_the_next_recalls(chat):
    remember = Say(calls=[("memory_remember", {"text": "Her cabin is near Oslo"})])
    api = FakeOpenAI(remember, "Noted [b]\x1b[2J.", Say("So", stop="length"), hosted=False)
    result = chat(api, "My cabin is near Oslo.\n\nAnd?\n/exit\nUnsent\n")
    assert (result.returncode, result.stdout) == (0, "Noted [b]\ufffd[2J.\nSo\n")
    assert "Tools: memory_remember" in result.stderr
    assert "cut short" in result.stderr

    api = FakeAnthropic("Near Oslo.", thinks=True)
    assert chat(api, "Where is my cabin?", "--native-memory").stdout == "Near Oslo.\n"
    assert "Her cabin is near Oslo" in json.dumps(api.requests[0])


def test_a_failure_ends_a_piped_chat(chat):
    api = FakeOpenAI(Fail(401, message=KEY), "Hello.", hosted=False)
    result = chat(api, "Hi\nAnd?\n", "--no-tools")
    assert (result.returncode, len(api.requests)) == (1, 1)
    assert "tools" not in api.requests[0]
    assert result.stderr.splitlines()[1].endswith("HTTP 401. Check OPENAI_API_KEY.")
    assert KEY not in result.stderr
