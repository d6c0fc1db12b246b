"""The official MCP client and an HTTP client against real subprocesses."""

import asyncio
import json
import os
import socket
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.helpers import cli, cli_json
from tests.server.running import serving
from wellkept import Grants, Memory
from wellkept._kinds.registry import TOOLS


def stdio(db, user, *more, env=None):
    arguments = ["-m", "wellkept", "mcp", "--db", str(db), "--user", user, *more]
    return Client(
        StdioServerParameters(command=sys.executable, args=arguments, env=env or dict(os.environ))
    )


def http(secret, **options):
    return {
        "headers": {"authorization": f"Bearer {secret}"},
        "timeout": 60,
        "trust_env": False,
        **options,
    }


@asynccontextmanager
async def over_http(address, secret, query=""):
    async with (
        httpx2.AsyncClient(**http(secret)) as client,
        Client(streamable_http_client(f"{address}/mcp{query}", http_client=client)) as session,
    ):
        yield session


async def said(client, name, **arguments):
    return (await client.call_tool(name, arguments)).content[0].text


async def check_two_users(alice, bob):
    saved = await said(alice, "memory_remember", text="Keeps a zebra", category="identity")
    assert "zebra" in await said(alice, "memory_context", message="hello")
    assert "zebra" in (await alice.read_resource("wellkept://core")).contents[0].text
    assert "zebra" not in await said(bob, "memory_search", query="zebra")
    assert "zebra" not in (await bob.read_resource("wellkept://core")).contents[0].text
    theirs = await bob.call_tool("memory_forget", {"id": saved.split()[-1].strip(".")})
    assert theirs.is_error
    assert theirs.content[0].text == await said(bob, "memory_forget", id="nosuchrecord")


def test_two_clients_share_a_database_over_stdio(tmp_path):
    db = tmp_path / "mcp.db"

    async def run():
        async with stdio(db, "alice") as alice, stdio(db, "bob", "--tools", "compact") as bob:
            tools = {tool.name: tool for tool in (await alice.list_tools()).tools}
            assert tools.keys() == {"memory_context", *TOOLS}
            assert tools["memory_search"].annotations.read_only_hint
            assert tools["memory_forget"].annotations.destructive_hint
            assert not tools["memory_search"].annotations.destructive_hint
            assert "memory_context" in alice.instructions
            assert len((await bob.list_tools()).tools) == 6
            await check_two_users(alice, bob)

    asyncio.run(run())


def test_the_handshake_does_not_wait_for_the_download(tmp_path):
    db = tmp_path / "mcp.db"
    with Memory(db, embedder=None) as memory:
        memory.user("alice").remember("Waits to be embedded")

    async def run(port):
        hub = {"HF_HOME": str(tmp_path / "empty"), "HF_ENDPOINT": f"http://127.0.0.1:{port}"}
        async with stdio(db, "alice", "--read-only", env={**os.environ, **hub}) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert "memory_remember" not in names
            assert "Waits" in await said(client, "memory_get_recent")

    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        asyncio.run(run(silent_hub.getsockname()[1]))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with (
        Memory(folder / "m.db", embedder=None) as memory,
        serving(folder / "log", "--db", folder / "m.db", "--embedder", "none") as (address, _),
    ):
        yield address, memory.keys


def test_two_keys_over_http(server):
    address, keys = server

    async def run():
        async with (
            over_http(address, keys.create("acme", user="alice")[0]) as alice,
            over_http(address, keys.create("acme")[0], "?user=bob") as bob,
            over_http(
                address, keys.create("acme", user="alice", grants=Grants(write=()))[0]
            ) as reader,
        ):
            await check_two_users(alice, bob)
            for name, operation in TOOLS.items():
                if operation.effect != "read":
                    with pytest.raises(MCPError, match="Unknown tool"):
                        await said(reader, name)

    asyncio.run(run())


def test_the_event_stream_shows_only_what_the_key_may_read(server):
    address, keys = server
    secret, key = keys.create("events", user="alice")
    with (
        httpx2.Client(**http(secret, base_url=address)) as alice,
        httpx2.Client(**http(keys.create("events", user="bob")[0], base_url=address)) as bob,
        alice.stream("GET", "/v1/events") as stream,
    ):
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert next(events) == {}
        bob.post("/v1/facts", json={"text": "Bob's"})
        fact = alice.post("/v1/facts", json={"text": "Alice's"}).json()
        assert next(events)["id"] == fact["id"]
        keys.revoke(key.id)
        with httpx2.Client(**http(keys.create("events")[0], base_url=address)) as admin:
            admin.post("/v1/facts?user=alice", json={"text": "After the revocation"})
        assert list(events) == []


def test_from_the_first_start_to_a_clean_shutdown(tmp_path):
    db, log = ("--db", tmp_path / "new.db"), tmp_path / "log"
    with serving(log, *db, "--embedder", "none") as (address, process):
        secret = cli("keys", "create", *db, "--tenant", "acme", "--user", "alice").stdout.strip()
        busy = cli("serve", *db, "--port", address.rpartition(":")[2])
        assert (busy.returncode, len(busy.stderr.splitlines())) == (1, 1)
        with httpx2.Client(**http(secret, base_url=address)) as client:
            assert client.post("/v1/facts", json={"text": "zebra"}).status_code == 200
            assert [key["user"] for key in cli_json("keys", "list", *db)] == ["alice"]
            with client.stream("GET", "/v1/events"):
                process.terminate()
                assert process.wait(60) == 0
    assert [file.name for file in tmp_path.glob("new.db*")] == ["new.db"]
    _, hint, *entries = log.read_text().splitlines()
    assert "wellkept keys create" in hint
    assert {json.loads(entry)["level"] for entry in entries} == {"info"}
    assert secret not in log.read_text()
    assert cli("keys", "revoke", secret, *db).returncode == 0
    assert cli_json("keys", "list", *db) == []
