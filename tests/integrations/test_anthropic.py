import asyncio
import json
import random
from collections import Counter
from typing import get_type_hints

import anthropic
import httpx2
import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from wellkept import AsyncMemory
from wellkept.errors import InvalidInput
from wellkept.integrations.anthropic import AsyncMemoryTool, MemoryTool

A = "/memories/a.md"
CALLS = [
    {"command": "view", "path": "/memories"},
    {"command": "create", "path": "/memories/draft.md", "file_text": "likes tea\n"},
    {"command": "rename", "old_path": "/memories/draft.md", "new_path": A},
    {"command": "str_replace", "path": A, "old_str": "tea", "new_str": "coffee"},
    {"command": "insert", "path": A, "insert_line": 0, "insert_text": "# Alice"},
    {"command": "delete", "path": "/memories/none"},
    {"command": "create", "path": A},
    {"command": "shred", "path": A},
]


def replying(requests):
    def reply(request):
        requests.append(json.loads(request.content))
        content = [{"type": "text", "text": "Noted."}]
        for call in CALLS[len(requests) - 1 :][:1]:
            content = [{"type": "tool_use", "id": f"t{len(requests)}", "name": "memory"}]
            content[0]["input"] = call
        stop = "end_turn" if len(requests) > len(CALLS) else "tool_use"
        message = {"id": "m", "type": "message", "role": "assistant", "model": "claude-haiku-5-5"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        return httpx2.Response(
            200, json={**message, "content": content, "stop_reason": stop, "usage": usage}
        )

    return httpx2.MockTransport(reply)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_it_drops_into_the_tool_runner(alice, mode):
    requests = []
    options = {"model": "claude-haiku-5-5", "max_tokens": 100, "thread": False}
    options["messages"] = [{"role": "user", "content": "I like coffee"}]
    if mode == "sync":
        http = httpx2.Client(transport=replying(requests))
        client = anthropic.Anthropic(api_key="test", http_client=http)
        client.beta.messages.tool_runner(tools=[MemoryTool(alice)], **options).until_done()
    else:
        http = httpx2.AsyncClient(transport=replying(requests))
        client = anthropic.AsyncAnthropic(api_key="test", http_client=http)
        runner = client.beta.messages.tool_runner(tools=[AsyncMemoryTool(alice)], **options)
        asyncio.run(runner.until_done())

    assert requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    results = [request["messages"][-1]["content"][0] for request in requests[1:]]
    assert [bool(result.get("is_error")) for result in results] == [False] * 5 + [True] * 3
    assert all(result["content"].startswith("Error: ") for result in results[5:])
    assert alice.files.read(A).text == "# Alice\nlikes coffee\n"


def test_clearing_takes_only_the_users_own_files(memory):
    alice = memory.user("alice", project="p")
    alice.remember("Likes tea")
    alice.files.write("@project/a.md", "shared")
    for clear in (
        MemoryTool(alice).clear_all_memory,
        lambda: asyncio.run(AsyncMemoryTool(alice).clear_all_memory()),
    ):
        alice.files.write("d/a.md", "own")
        clear()
        assert [file.visibility for file in alice.files.list()] == ["project"]
    assert len(alice.facts.list()) == 1


def test_it_takes_an_async_scope(alice, url):
    async def create():
        async with AsyncMemory(url, embedder=None) as memory:
            await AsyncMemoryTool(memory.user("alice")).call(CALLS[1])

    asyncio.run(create())
    assert alice.files.read("draft.md").text == "likes tea\n"


def test_it_needs_a_scope(memory):
    with pytest.raises(InvalidInput, match="Pass a scope"):
        MemoryTool(memory)


def random_call(rng, files):
    def path():
        if files and rng.random() < 0.6:
            known = rng.choice(sorted(files))
            return known if rng.random() < 0.75 else known.rpartition("/")[0]
        names = rng.choices(["a", "ab", "B", "é.md", ".x"], k=rng.choice([1, 1, 2, 2, 3]))
        return "/".join(["/memories", *names])

    def text(most):
        pieces = ["a", "aa", "b", "\n", "\n", "\r\n", "\t", "é", "\u2028", "line ", "\\1", "."]
        return "".join(rng.choices(pieces, k=rng.randint(0, most)))

    target = path()
    start = rng.randint(0, len(files.get(target, "")))
    found = files.get(target, "")[start : start + rng.randint(0, 6)]
    lines = [rng.randint(-2, 6) for _ in range(rng.choice([1, 2, 2, 2]))]
    return rng.choice(
        [
            {"command": "view", "path": target},
            {"command": "view", "path": target, "view_range": lines},
            *[{"command": "create", "path": target, "file_text": text(20)}] * 2,
            {"command": "str_replace", "path": target, "old_str": found, "new_str": text(4)},
            {"command": "str_replace", "path": target, "old_str": text(2), "new_str": text(4)},
            {"command": "insert", "path": target, "insert_line": lines[0], "insert_text": text(4)},
            {"command": "delete", "path": target},
            {"command": "rename", "old_path": target, "new_path": path()},
        ]
    )


def outcome(tool, call):
    try:
        result = tool.call(call)
    except ToolError:
        return None
    if result.startswith("Here're"):  # the header and the sizes of directories differ by design
        return [row.partition("\t")[2] if row[-1] == "/" else row for row in result.split("\n")[2:]]
    return result


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_the_sdks_file_system_tool(alice, tmp_path, seed):
    base = tmp_path / "oracle"
    ours, oracle = MemoryTool(alice), BetaLocalFilesystemMemoryTool(str(base))
    rng, files, seen = random.Random(seed), {}, Counter()
    for _ in range(300):
        call = random_call(rng, files)
        if call["command"] == "create" and call["path"] in files:  # ours overwrites
            oracle.call({"command": "delete", "path": call["path"]})
        expected = outcome(oracle, call)
        assert outcome(ours, call) == expected, call
        files = {
            f"/{path.relative_to(base).as_posix()}": path.read_bytes().decode()
            for path in base.rglob("*")
            if path.is_file()
        }
        assert {file.path: alice.files.read(file.path).text for file in alice.files.list()} == files
        seen[call["command"], expected is None] += 1
    assert len(seen) == 12  # each command both succeeded and failed


@pytest.mark.parametrize("tool", [MemoryTool, AsyncMemoryTool])
def test_a_subclass_can_override_a_command_with_the_sdks_type(tool):
    for name in ("view", "create", "str_replace", "insert", "delete", "rename"):
        ours, theirs = (get_type_hints(getattr(cls, name)) for cls in (tool, tool.__base__))
        assert ours["command"] is theirs["command"]
