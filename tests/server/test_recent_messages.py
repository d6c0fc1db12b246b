"""A caller that holds the conversation itself passes its last messages as `recent`."""

import pytest

from tests.helpers import assistant, user

FACT = "The greenhouse has tomato plants"
RECENT = [
    user("The tomato plants in the greenhouse look dry."),
    assistant("Shall I write a watering plan for the greenhouse?"),
]


@pytest.fixture
def client(site):
    site.memory.user("alice", "acme").remember(FACT)
    return site.keyed(user="alice")


def over_http(client, **arguments):
    response = client.post("/v1/context", json=arguments)
    return response.status_code in range(400, 500), response.text


def over_mcp(client, **arguments):
    params = {"name": "memory_context", "arguments": arguments}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    accept = {"accept": "application/json, text/event-stream"}
    result = client.post("/mcp", json=call, headers=accept).json()["result"]
    return result.get("isError", False), result["content"][0]["text"]


@pytest.mark.parametrize("ask", [over_http, over_mcp])
def test_yes_please_is_read_in_its_conversation(site, client, ask):
    assert FACT not in ask(client, message="yes please")[1]
    assert FACT in ask(client, message="yes please", recent=RECENT)[1]
    assert site.memory.user("alice", "acme").sessions.list() == []


@pytest.mark.parametrize("ask", [over_http, over_mcp])
@pytest.mark.parametrize("recent", ["Hello", ["Hello"], [{"role": "robot", "content": "Hello"}]])
def test_what_is_no_list_of_messages_is_refused(client, ask, recent):
    is_refused, text = ask(client, message="yes please", recent=recent)
    assert is_refused
    assert "recent" in text
