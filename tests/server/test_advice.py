"""An error advises in the terms of the interface that the call came through."""

import re

import pytest

from wellkept import Grants
from wellkept._runtime.access import Access
from wellkept.errors import PermissionDenied, StorageError

NOT_HTTP = re.compile(r"Grants|\w\(|--\w|scope|dict|instance|disabled_stores")
AMBIGUOUS = b"date,role,text\n01/02/2024,user,Hello\n"


@pytest.mark.parametrize(
    ("request_line", "body", "expected"),
    [
        ("POST /facts", {"text": "x", "visibility": "tenant"}, "Use one of: user."),
        ("POST /facts", {"text": "x", "visibility": "project"}, "Add ?project=NAME."),
        ("POST /project/erase", {}, "add ?project=NAME."),
        ("POST /tools/save_learning", {"text": "x", "visibility": "global"}, "This key may not"),
        (
            "POST /patterns?project=p",
            {"operation": "t", "approach": "a", "visibility": "project"},
            "a key with the 'share_patterns' grant",
        ),
        ("POST /facts", {"text": "x", "metadata": [1]}, "a JSON object"),
        ("POST /facts", [], "a JSON object"),
        ("POST /decisions", {"decision": "x", "alternatives": "y"}, "a JSON array"),
        ("POST /decisions", {"decision": "x", "alternatives": 5}, "a JSON array"),
        ("GET /facts/nosuchrecord", None, "There is no fact"),
        ("GET /topics/none", None, "GET /v1/topics"),
        ("GET /files/content?path=none", None, "GET /v1/files"),
        ("POST /extraction", {}, "This server has none."),
        ("POST /import?name=chat.csv", AMBIGUOUS, "?date_order=dmy"),
    ],
)
def test_over_http(shared_site, request_line, body, expected):
    method, path = request_line.split()
    sent = {"content" if isinstance(body, bytes) else "json": body}
    client = shared_site.keyed(user="alice", projects=["p"])
    message = client.request(method, f"/v1{path}", **sent).json()["error"]["message"]
    assert expected in message and not NOT_HTTP.search(message), message


@pytest.mark.parametrize(
    ("request_line", "body", "expected"),
    [
        ("POST /facts", {"text": "x", "visibility": "project"}, "beside the user's name"),
        ("POST /facts", {"text": "x", "valid_from": "soon"}, "Valid from: "),
        ("GET /topics/none", None, "There is no topic of that name."),
        ("GET /files/content?path=none", None, "There is no file at that path."),
        ("GET /records?cursor=x", None, "This list has no such page."),
        ("POST /import?name=chat.csv", AMBIGUOUS, "“Day first” or “Month first”"),
    ],
)
def test_on_the_page(shared_site, request_line, body, expected):
    method, path = request_line.split()
    sent = {"content" if isinstance(body, bytes) else "json": body}
    client, headers = shared_site.keyed(user="alice"), {"wellkept-interface": "page"}
    answer = client.request(method, f"/v1{path}", headers=headers, **sent)
    message = answer.json()["error"]["message"]
    assert expected in message and not NOT_HTTP.search(message), message
    assert not re.search(r"/v1|\?\w+=|query|body|_", message), message


def remember_over_mcp(site, arguments):
    params = {"name": "memory_remember", "arguments": arguments}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    with site.keyed(user="alice") as client:
        accept = {"accept": "application/json, text/event-stream"}
        return client.post("/mcp", json=call, headers=accept).text


def test_a_failure_of_storage_is_for_the_log_and_not_for_a_remote_model(
    site, alice, monkeypatch, caplog
):
    def fail(*_arguments, **_options):
        raise StorageError("/srv/memory.db is full.")

    monkeypatch.setattr(Access, "write", fail)
    answer = remember_over_mcp(site, {"text": "x"})
    assert "not available" in answer and "/srv" not in answer and "/srv" in caplog.text
    assert "/srv" in alice.tools().call("memory_remember", {"text": "x"}).content


def test_over_mcp_and_then_in_python(site, alice):
    arguments = {"text": "x", "visibility": "project"}
    answer = remember_over_mcp(site, arguments)
    assert "There is no project here. Use one of: user." in answer
    assert alice.tools().call("memory_remember", arguments).content in answer
    with pytest.raises(PermissionDenied, match=r"Grants\(write"):
        alice.remember("x", visibility="tenant")


@pytest.mark.parametrize(
    ("options", "offered"),
    [
        ({}, ["user"]),
        ({"project": "p", "agent": "a"}, ["user", "project", "agent"]),
        ({"project": "p", "grants": Grants(write={"project", "tenant"})}, ["project", "tenant"]),
        ({"grants": Grants(write=())}, None),
    ],
)
def test_a_schema_offers_only_what_the_scope_may_write(memory, options, offered):
    tools = memory.user("alice", **options).tools()
    schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in tools.schemas()}
    for name in ("memory_remember", "save_learning", "log_decision", "record_correction"):
        field = schemas[name]["properties"].get("visibility", {})
        assert field.get("anyOf", [field])[0].get("enum") == offered
    remember = schemas["memory_remember"]
    assert ("visibility" in remember["required"]) == (offered == ["project", "tenant"])
    assert "everywhere" not in remember["properties"]
    for visibility in offered or ():
        assert not tools.call("memory_remember", {"text": "x", "visibility": visibility}).is_error


def test_a_default_that_the_scope_may_not_write_is_not_offered(memory):
    scope = memory.user("alice", agent="a", grants=Grants(write={"user"}))
    schema = scope.tools(["record_correction"]).schemas()[0]["function"]["parameters"]
    field = schema["properties"]["visibility"]
    assert "visibility" in schema["required"]
    assert field == {"description": "Who may read it.", "enum": ["user"], "type": "string"}


def test_a_model_is_told_of_json_and_of_the_arguments_that_it_was_offered(alice):
    assert (
        "a JSON object" in alice.tools().call("create_goal", {"title": "t", "steps": [5]}).content
    )
    assert alice.tools().call("memory_remember", {}).content.endswith("visibility, pinned.")


def test_only_a_scope_that_keeps_to_a_project_is_offered_everywhere(site):
    client = site.keyed(user="alice", projects=["p"])
    assert "everywhere" not in client.get("/v1/tools?project=p").text
    assert "everywhere" in client.get("/v1/tools?project=p&private_to_project=true").text


@pytest.mark.parametrize(
    ("body", "setting"),
    [({"text": "x" * (2**20 + 1)}, "max_text_bytes"), ({"key": "k" * 513}, "max_id_length")],
    ids=["text", "key"],
)
def test_a_limit_s_setting_is_named_except_on_the_page(shared_site, body, setting):
    client = shared_site.keyed(user="alice")
    over_http, on_the_page = (
        client.post("/v1/facts", json={"text": "x", **body}, headers=headers).json()["error"]
        for headers in ({}, {"wellkept-interface": "page"})
    )
    assert f" ({setting})." in over_http["message"]
    assert on_the_page["message"] == over_http["message"].replace(f" ({setting})", "")
