"""Made from the app's own route table, so a new route or tool is covered as it is added."""

import inspect
import re

import pytest

from tests.filling import fill
from tests.helpers import subclasses
from wellkept import Grants, Memory, Scope, Session
from wellkept._kinds.registry import KINDS, TOOLS
from wellkept._runtime.access import transaction
from wellkept._server.endpoints import all_endpoints
from wellkept._server.gate import PUBLIC_PATHS
from wellkept._storage.query import Query
from wellkept._stores.base import Store
from wellkept._stores.goals.goal import Goal
from wellkept._stores.keys import Keys
from wellkept.server import create_app

with Memory(":memory:", embedder=None) as _memory:
    SCHEMA = create_app(_memory).openapi()
ROUTES = [
    f"{method.upper()} {path}" for path, methods in SCHEMA["paths"].items() for method in methods
]
CLOSED = [route for route in [*ROUTES, "POST /mcp"] if route.split()[1] not in PUBLIC_PATHS]
DECLARED = [endpoint.route for endpoint in all_endpoints([*KINDS.values()])]
WRITES = {f"{route.method} /v1{route.path}" for route in DECLARED if route.effect == "write"}
ID_NAMES = {"id", "entity", "goal_id", "decision_id"}
UNKNOWN = "nosuchrecord"


def example(schema, name, record_id):
    """The least value that a schema accepts."""
    if "$ref" in schema:
        schema = SCHEMA["components"]["schemas"][schema["$ref"].split("/")[-1]]
    if "anyOf" in schema:
        return example(schema["anyOf"][0], name, record_id)
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "object":
        fields = schema.get("properties", {})
        return {key: example(fields[key], key, record_id) for key in schema.get("required", ())}
    if name in ID_NAMES:
        return record_id
    if "path" in name:
        return "/memories/x"
    return {"array": [], "integer": 1, "number": 1, "boolean": False}.get(schema.get("type"), "x")


def build(route, record_id=UNKNOWN):
    method, path = route.split()
    described = SCHEMA["paths"].get(path, {}).get(method.lower(), {})
    given = {
        parameter["name"]: example(parameter["schema"], parameter["name"], record_id)
        for parameter in described.get("parameters", ())
        if parameter["required"]
    }
    url = re.sub(r"{(\w+)}", lambda match: given.pop(match[1]), path)
    body = described.get("requestBody", {}).get("content", {}).get("application/json")
    given |= {"seconds": 0} if path == "/v1/events" else {}
    content = example(body["schema"], "", record_id) if body else None
    return {"method": method, "url": url, "params": given, "json": content}


def dump(memory):
    with memory._runtime.backend.read() as tables:
        audiences = [audience for audience in tables.audiences.list() if audience.name != "keys"]
        return [tables.records.find(Query([audience], {})) for audience in audiences]


def a_statement(scope):
    scope.session("lunch").add({"role": "user", "content": "I am allergic to peanuts."})
    return scope.statements.list()[0].id


@pytest.fixture(scope="module")
def ids(shared_site):
    alice = shared_site.memory.user("alice", "acme")
    filled = fill(alice, "quokka")
    with transaction(alice._access.runtime, None, alice._access.own) as writer:
        writer.enqueue("chore", "k")
    return {**filled, "statement": a_statement(alice), "job": shared_site.memory.jobs.list()[0].id}


@pytest.mark.parametrize("route", CLOSED)
def test_no_key_a_wrong_key_and_a_revoked_key_give_401(shared_site, route):
    secret, key = shared_site.memory.keys.create("acme", user="alice")
    shared_site.memory.keys.revoke(key.id)
    for given in (None, "wk_YWNtZQ_" + "0" * 48, secret):
        response = shared_site.client(given).request(**build(route))
        assert (response.status_code, response.json()["error"]["code"]) == (401, "unauthorized")


@pytest.mark.parametrize("route", [route for route in ROUTES if " /v1/" in route])
def test_an_unknown_query_parameter_is_refused(shared_site, route):
    request = build(route)
    request["params"]["limmit"] = 1
    response = shared_site.keyed(user="alice").request(**request)
    assert response.status_code == 422
    assert "Unknown query parameter 'limmit'" in response.json()["error"]["message"]


@pytest.mark.parametrize("route", CLOSED)
def test_a_read_only_key_changes_nothing(shared_site, ids, route):
    client = shared_site.keyed(user="alice", agents=["x"], grants=Grants(write=()))
    before = dump(shared_site.memory)
    for record_id in ids.values() if build(route) != build(route, "other") else [UNKNOWN]:
        status = client.request(**build(route, record_id)).status_code
        assert status == 403 if route in {*WRITES, "POST /v1/import"} else status < 500
    assert dump(shared_site.memory) == before


@pytest.mark.parametrize("route", CLOSED)
@pytest.mark.parametrize("stranger", [("acme", "bob"), ("other", "alice")], ids=["user", "tenant"])
def test_a_strangers_id_is_like_an_unknown_one(shared_site, ids, route, stranger):
    client = shared_site.keyed(stranger[0], user=stranger[1], agents=["x"])
    alice = shared_site.memory.user("alice", "acme")._access
    before = alice.find(None)
    unknown = client.request(**build(route))
    assert "quokka" not in unknown.text
    if "{id}" in route:
        assert unknown.status_code == 404
    if unknown.status_code == 404:
        for record_id in ids.values():
            theirs = client.request(**build(route, record_id))
            assert (theirs.status_code, theirs.text) == (404, unknown.text)
    named = build(route)
    named["params"]["user"] = "alice"
    response = client.request(**named)
    assert "quokka" not in response.text
    assert alice.find(None) == before


@pytest.mark.parametrize("route", [route for route in ROUTES if "{id}" in route])
def test_the_owner_does_reach_those_ids(shared_site, route):
    """Otherwise the test above would pass on routes that never work."""
    owner = shared_site.memory.user(route, "owners")
    filled = fill(owner, "wombat")
    with transaction(owner._access.runtime, None, owner._access.own) as writer:
        writer.enqueue("chore", "k")
    filled["job"] = next(job.id for job in shared_site.memory.jobs.list() if job.user == route)
    filled["statement"] = a_statement(owner)
    client = shared_site.keyed("owners", user=route)
    statuses = {
        client.request(**build(route, record_id)).status_code for record_id in filled.values()
    }
    assert statuses - {404}
    assert max(statuses) < 500


def test_every_method_of_every_store_and_every_tool_has_an_endpoint():
    served = {inspect.unwrap(route.function) for route in DECLARED}
    missing = {
        f"{cls.__name__}.{name}"
        for cls in (Scope, Session, Goal, *subclasses(Store))
        for name, method in vars(cls).items()
        if inspect.isfunction(method) and not name.startswith("_")
        if inspect.unwrap(method) not in served
    }
    reached_another_way = {
        *("Scope.session", "Scope.activate", "Scope.tools", "Scope.import_"),
        *("Scope.export", "Scope.export_to"),
        *("Profile.update", "Values.get", "Goals.get"),
    }
    assert missing == reached_another_way
    assert {tool.function for tool in TOOLS.values()} <= served
    assert not {*vars(Keys).values()} & served
