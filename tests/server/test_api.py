import asyncio
import json
import logging
from urllib.parse import quote

import pytest
from fastapi import FastAPI
from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

from tests.helpers import texts, together, user
from wellkept import Grants
from wellkept._memory import runtime_of
from wellkept._server.logs import JsonFormatter
from wellkept._storage.query import Query
from wellkept.errors import InvalidInput, NotFound


@pytest.fixture
def client(site):
    return site.keyed(user="alice")


def code(response):
    assert set(response.json()["error"]) == {"code", "message"}
    return response.status_code, response.json()["error"]["code"]


def test_the_main_job(site, client):
    fact = client.post("/v1/facts", json={"text": "The shed is green", "key": "shed"}).json()
    client.post(
        "/v1/sessions/s/messages",
        json={"messages": [user("Paint the shed", at="2024-05-07T10:00:00Z")]},
    )
    hits = client.post("/v1/search", json={"query": "shed", "kinds": ["fact"]}).json()
    assert [hit["id"] for hit in hits["items"]] == [fact["id"]]
    context = client.post("/v1/context", json={"message": "shed"}).json()
    assert "2024-05-07 user: Paint the shed" in context["recalled"]
    assert client.get("/v1/sessions/s/history").json()["items"] == [user("Paint the shed")]
    assert client.post("/v1/erase").json() == {"api_key": 1, "fact": 1, "message": 1, "session": 1}
    assert client.get("/v1/facts").status_code == 401
    assert site.keyed(user="alice").get("/v1/facts").json() == {"items": [], "next_offset": None}


def test_lists_are_paged(site, client):
    for number in range(101):
        site.memory.user("alice", "acme").remember(f"Fact {number}")
    first = client.get("/v1/facts").json()
    last = client.get("/v1/facts", params={"offset": first["next_offset"]}).json()
    assert (len(first["items"]), last["items"][0]["text"], last["next_offset"]) == (
        100,
        "Fact 100",
        None,
    )
    assert code(client.get("/v1/facts?limit=100000")) == (422, "invalid_input")


@pytest.mark.parametrize("name", ["a/b", "a%2Fb", "100%", "北京 ?#", "a/messages"])
def test_any_id_works_in_a_path(site, client, name):
    site.memory.user("alice", "acme").session(name).add(user("Hi"))
    path = f"/v1/sessions/{quote(name, safe='')}/messages"
    assert [item["session"] for item in client.get(path).json()["items"]] == [name]


def test_a_tenants_key_names_the_user(site):
    client = site.keyed()
    assert code(client.get("/v1/facts")) == (422, "invalid_input")
    assert code(client.get("/v1/facts?user=")) == (422, "invalid_input")
    assert code(client.get("/v1/facts?user=%ff")) == (422, "invalid_input")
    client.post("/v1/facts?user=bob", json={"text": "Likes tea"})
    assert texts(site.memory.user("bob", "acme").facts.list()) == ["Likes tea"]
    assert client.get("/v1/users").json()["items"] == ["bob"]
    assert code(site.keyed(user="bob").get("/v1/users")) == (403, "permission_denied")


def test_a_key_names_only_its_own_user_projects_and_agents(site):
    client = site.keyed(user="alice", projects=["apollo"], agents=["bot"])
    assert client.get("/v1/facts?user=alice&project=apollo&agent=bot").status_code == 200
    for query in ("user=bob", "project=gemini", "agent=spy", "user=*", "project=*"):
        assert code(client.get(f"/v1/facts?{query}")) == (404, "not_found")
    correction = {"input": "invoice 7", "field": "total", "original": 1, "corrected": 2}
    assert client.post("/v1/agents/spy/corrections", json=correction).status_code == 404
    assert (
        client.post("/v1/agents/bot/corrections", json=correction).json()["visibility"] == "agent"
    )
    assert len(site.memory.user("bob", "acme", agent="bot").corrections.list()) == 1


def test_a_user_called_star_is_only_that_user(site):
    assert site.keyed(user="*").get("/v1/facts?user=alice").status_code == 404


def test_erasing_a_tenant_needs_its_grant_and_its_name(site):
    site.memory.user("bob", "acme").remember("x")
    assert site.keyed().post("/v1/tenant/erase", json={"confirm": "acme"}).status_code == 403
    client = site.keyed(grants=Grants(write={"user", "tenant"}))
    assert client.post("/v1/tenant/erase", json={"confirm": "yes"}).status_code == 422
    assert client.post("/v1/tenant/erase", json={"confirm": "acme"}).json()["fact"] == 1
    assert client.get("/v1/key").status_code == 401


def test_keys_are_stored_hashed_and_out_of_every_scopes_reach(memory):
    secret, key = memory.keys.create("acme", user="alice", name="laptop")
    assert memory.keys.list() == memory.keys.list(tenant="acme") == [key]
    with runtime_of(memory).backend.read() as tables:
        (stored,) = tables.records.find(Query(tables.audiences.list(), {}))
    assert stored.id == key.id
    assert secret[-48:] not in str(stored)
    with pytest.raises(NotFound):
        memory.user("alice", "acme", grants=Grants(moderate=True)).forget(key.id)
    with pytest.raises(NotFound):
        memory.keys.revoke(key.id, tenant="other")
    with pytest.raises(InvalidInput):
        memory.keys.create("acme", user="")


def test_revoking_in_another_worker_takes_effect_at_once(site, client, open_memory):
    open_memory().keys.revoke(client.get("/v1/key").json()["id"])
    assert client.get("/v1/key").status_code == 401


def test_an_idempotency_key_makes_a_write_happen_once(site, client):
    def send(text="Hi", sender=client):
        body, headers = {"messages": user(text)}, {"idempotency-key": "1"}
        return sender.post("/v1/sessions/s/messages", json=body, headers=headers)

    assert {response.status_code for response in together(6, lambda _: send())} <= {200, 409}
    chat = site.memory.user("alice", "acme").session("s")
    (stored,) = chat.messages()
    assert send().json()["items"][0]["id"] == stored.id
    assert code(send("Other")) == (422, "invalid_input")
    assert send(sender=site.keyed(user="bob")).json()["items"][0]["id"] != stored.id


def test_a_receipt_does_not_outlast_a_refusal_a_forget_or_its_day(site, client, clock):
    alice, headers = site.memory.user("alice", "acme"), {"idempotency-key": "1"}
    assert client.post("/v1/facts", json={"text": " "}, headers=headers).status_code == 422
    fact = client.post("/v1/facts", json={"text": "zebra"}, headers=headers).json()
    alice.forget(fact["id"])
    assert "zebra" not in str(alice._access.find(None))
    assert code(client.post("/v1/facts", json={"text": "zebra"}, headers=headers)) == (
        409,
        "already_done",
    )
    client.patch("/v1/profile", json={"fields": {"pet": "zebra"}}, headers={"idempotency-key": "2"})
    alice.forget(alice.facts.list()[0].id)
    assert "zebra" not in str(alice._access.find(None))
    clock.advance(hours=25)
    assert client.post("/v1/facts", json={"text": "two"}, headers=headers).json()["text"] == "two"
    assert alice.erase() == {"api_key": 1, "fact": 1}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b'{"text": "' + b"x" * 300_000 + b'"}', (413, "too_large")),
        ([b'{"text": "', *[b"x" * 100_000] * 3, b'"}'], (413, "too_large")),
        (b"[" * 100_000, (422, "limit_exceeded")),
        (b'{"text": "x", "metadata": {"a": NaN}}', (422, "invalid_input")),
        (b'{"text": "\\ud800"}', (422, "invalid_input")),
        (b'{"text": "x", "\\ud800": 1}', (422, "invalid_input")),
        (b'{"text": "\xff"}', (422, "invalid_input")),
        (b'{"text": "x", "user": "bob"}', (422, "invalid_input")),
        (b"{oops", (422, "invalid_input")),
    ],
    ids=range(9),
)
def test_bad_bodies_are_refused(make_site, body, expected):
    client = make_site(max_body_bytes=200_000).keyed(user="alice")
    body = body if isinstance(body, bytes) else iter(body)  # sent with no length
    response = client.post("/v1/facts", content=body, headers={"content-type": "application/json"})
    assert code(response) == expected


def test_brackets_in_text_are_not_nesting(client):
    assert client.post("/v1/facts", json={"text": '\\"' + "[" * 500}).status_code == 200


def test_a_misspelt_filter_is_an_error(client):
    assert "category" in client.get("/v1/facts?catgory=x").json()["error"]["message"]


def test_other_ambiguous_requests_are_errors(site):
    client = site.keyed()
    assert (
        client.post("/v1/import?user=a&dryrun=true", content=b"[]")
        .json()["error"]["message"]
        .startswith("Unknown")
    )
    assert client.get("/v1/facts?user=a&user=b").status_code == 422
    fact = client.post("/v1/facts?user=a", json={"text": "x", "valid_from": "20240521"}).json()
    assert fact["valid_from"].startswith("2024-05-21")


def test_each_key_has_its_own_rate(make_site):
    site = make_site(requests_per_minute=3)
    busy = site.keyed(user="alice")
    responses = [busy.get("/v1/key") for _ in range(8)]
    assert [response.status_code for response in responses[:3]] == [200] * 3
    assert code(responses[-1]) == (429, "rate_limited")
    assert int(responses[-1].headers["retry-after"]) >= 1
    assert site.keyed(user="alice").get("/v1/key").status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "127.0.0.1:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "Memory.example.com"}, 200),
        ({"host": "rebound.example"}, 421),
        ({"host": "localhost.rebound.example"}, 421),
        ({"host": "*"}, 421),
        ({"origin": "http://localhost"}, 200),
        ({"origin": "https://app.example.com"}, 200),
        ({"origin": "http://localhost:9999"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(shared_site, headers, status):
    site = type(shared_site)(
        shared_site.memory,
        allowed_hosts={"memory.example.com"},
        allowed_origins={"https://app.example.com"},
    )
    assert site.client().get("/healthz", headers=headers).status_code == status


def test_the_app_can_be_mounted(site):
    outer = FastAPI()
    outer.mount("/memory", site.app)
    secret, _ = site.memory.keys.create("acme", user="alice")
    client = TestClient(outer, base_url="http://localhost")
    assert client.get("/memory/healthz").json() == {"status": "ok"}
    assert client.get("/memory/v1/facts").status_code == 401
    client.headers["authorization"] = f"Bearer {secret}"
    assert client.post("/memory/v1/facts", json={"text": "x"}).status_code == 200
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    accept = {"accept": "application/json, text/event-stream"}
    assert "memory_context" in client.post("/memory/mcp", json=listing, headers=accept).text


def test_failures_show_neither_paths_nor_content(site, client, monkeypatch, caplog):
    caplog.handler.setFormatter(JsonFormatter())
    monkeypatch.setattr("wellkept._scope.remember", lambda _access, fact, *_: {}[fact.text])
    with caplog.at_level(logging.INFO, "wellkept"):
        assert code(client.post("/v1/facts?user=alice", json={"text": "zebra"})) == (
            500,
            "internal",
        )
        site.memory.close()
        assert code(client.get("/healthz")) == (503, "unavailable")
    crash, request, *_ = map(json.loads, caplog.text.splitlines())
    assert (crash["error"], request["route"], request["status"]) == ("KeyError", "/v1/facts", 500)
    assert "zebra" not in caplog.text
    assert "alice" not in caplog.text


def test_export_and_import(site, client):
    client.post("/v1/facts", json={"text": "The shed is green"})
    exported = client.get("/v1/export")
    assert "The shed is green" in client.get("/v1/export?format=markdown").text
    bob = site.keyed(user="bob")
    assert bob.post("/v1/import?name=alice.jsonl", content=exported.content).status_code == 200
    assert bob.get("/v1/facts").json()["items"][0]["text"] == "The shed is green"


def test_an_import_takes_an_encoding(client):
    content = "text\nI live in Łódź".encode("cp1250")
    assert code(client.post("/v1/import?encoding=nonsense", content=content))[0] == 422
    assert client.post("/v1/import?encoding=cp1250", content=content).json()["repaired"] == {}
    assert client.get("/v1/facts").json()["items"][0]["text"] == "I live in Łódź"


def test_with_progress_an_import_ends_in_its_report_or_its_error(client):
    def answer(content):
        response = client.post("/v1/import?name=a.csv&progress=true", content=content)
        *shares, last = map(json.loads, response.text.splitlines())
        assert shares and all(0 <= line["progress"] <= 1 for line in shares)
        return last

    assert answer("text\nKeeps bees")["report"]["added"] == {"fact": 1}
    assert answer("")["error"] == {"code": "invalid_input", "message": "a.csv is empty."}


def test_an_upload_has_its_own_limit(make_site):
    client = make_site(max_upload_bytes=1000).keyed(user="alice")
    assert code(client.post("/v1/import", content=iter([b"x" * 600] * 2))) == (413, "too_large")


def test_metrics_are_protected_and_bounded(site):
    for number in range(120):
        site.memory.user("u", f"tenant{number}").remember("x")
    client = site.keyed("tenant0")
    client.post("/v1/tools/memory_search?user=u", json={"query": "x"})
    client.post("/v1/tools/memory_forget?user=u", json={"id": "nosuchrecord"})
    client.post("/v1/patterns?user=u", json={"operation": "a", "approach": "b"})

    def samples(client):
        families = list(text_string_to_metric_families(client.get("/metrics").text))
        return [sample for family in families for sample in family.samples]

    own = samples(client)
    assert {sample.labels["tenant"] for sample in own} == {"tenant0"}
    rates = {s.labels["tool"]: s.value for s in own if s.name == "tool_execution_success_rate"}
    assert rates == {"memory_search": 1, "memory_forget": 0}
    assert {"tool_execution_count", "patterns_learned_total", "pattern_confidence_avg"} < {
        s.name for s in own
    }
    everything = samples(site.keyed(operator=True))
    operations = [sample for sample in everything if sample.name == "memory_operations_total"]
    assert len({sample.labels["tenant"] for sample in operations}) == 101
    assert max(s.value for s in everything if s.name == "memory_storage_size_bytes") > 10_000
    assert site.keyed(user="u").get("/metrics").status_code == 403


def test_the_remaining_metrics_carry_their_values(site):
    alice, meter = site.memory.user("alice", "acme"), site.memory._runtime.meter
    alice.patterns.apply(alice.patterns.record("feed", "Give hay").id)
    alice._access.emit("context_cleared", alice._access.own, "session", None, tokens_saved=700)
    for hit in (1, 1, 1, 0):
        meter.record("cache_lookup", hit, lifetime="project")
    meter.record("token_budget_utilization", 0.4)
    meter.tool_call("hay", "acme", 3, succeeded=True)
    meter.record("model_tokens", 90, direction="input", model="m")
    with alice._access.write() as writer:
        writer.enqueue("chore", "k")
    expected = {
        'pattern_application_count{tenant="acme"} 1.0',
        "# TYPE pattern_applications_total counter",
        'pattern_applications_total{tenant="acme"} 1.0',
        "# TYPE tool_executions_total counter",
        'tool_executions_total{tenant="acme",tool="hay"} 1.0',
        'token_savings_from_clearing_total{tenant="acme"} 700.0',
        'memory_cache_hit_rate{lifetime="project"} 0.75',
        "token_budget_utilization 0.4",
        'model_tokens_total{direction="input",model="m"} 90.0',
        'job_backlog{state="waiting"} 1.0',
    }
    assert expected - set(site.keyed(operator=True).get("/metrics").text.splitlines()) == set()


def test_a_key_lists_only_the_names_that_it_may_use(site):
    for name in ("Shed", "barn"):
        scope = site.memory.user(f"{name}-keeper", "acme", agent=f"{name}-bot", project=name)
        for visibility in ("user", "project", "agent"):
            scope.remember("Has a roof", visibility=visibility)
    site.memory.user("tom", "other", project="mill").remember("Turns", visibility="project")

    def listed(client, path):
        return client.get(f"/v1/{path}").json()["items"]

    whole, one = site.keyed(), site.keyed(user="ann", projects=["barn"])
    assert listed(whole, "projects") == ["Shed", "barn"]
    assert listed(whole, "agents?containing=SH") == ["Shed-bot"]
    assert listed(whole, "users?containing=arn") == ["barn-keeper"]
    assert (listed(one, "projects"), listed(one, "agents")) == (["barn"], [])
    assert listed(site.keyed(grants=Grants(read={"user"})), "projects") == []


@pytest.mark.parametrize("path", ["/v1/facts", "/v1/import"])
def test_a_body_that_breaks_off_is_the_clients_fault_and_stores_nothing(site, path):
    secret, _ = site.memory.keys.create("acme", user="alice")
    headers = [(b"host", b"localhost"), (b"authorization", f"Bearer {secret}".encode())]
    scope = {
        "type": "http",
        "method": "POST",
        "path": path,
        "query_string": b"",
        "headers": headers,
    }
    arriving = [
        {"type": "http.request", "body": b'{"text": "Likes tea"}', "more_body": True},
        {"type": "http.disconnect"},
    ]
    answer = []

    async def receive():
        return arriving.pop(0)

    async def send(message):
        answer.append(message)

    asyncio.run(site.app(scope, receive, send))
    assert answer[0]["status"] == 400
    assert json.loads(answer[1]["body"])["error"]["code"] == "incomplete"
    assert site.memory.user("alice", "acme").facts.list() == []


def test_a_new_value_keeps_its_pin_unless_the_request_says_otherwise(site):
    client = site.keyed(user="alice")
    bodies = [{"text": "A", "pinned": True}, {"text": "B"}, {"text": "C", "pinned": False}]
    facts = [client.post("/v1/facts", json={"key": "k", **body}).json() for body in bodies]
    assert [fact["pinned"] for fact in facts] == [True, True, False]
