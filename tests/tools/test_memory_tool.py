import json

import pytest

from tests.helpers import assistant, together, user
from wellkept._core import blocks

A = "/memories/a.md"


def run(scope, command, **arguments):
    return scope.tools().call("memory", {"command": command, **arguments})


def ok(scope, command, **arguments):
    result = run(scope, command, **arguments)
    assert not result.is_error, result.content
    return result.content


def store_call(chat, content):
    call = {"type": "tool_use", "id": "t1", "name": "memory", "input": {"command": "view"}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": content}
    chat.add([user("Look"), assistant([call]), user([result]), assistant("Done")])


def test_declared_natively_to_claude_and_as_a_function_to_others(alice):
    tools = alice.tools(["memory"])
    assert tools.schemas("anthropic") == [{"type": "memory_20250818", "name": "memory"}]
    assert tools.schemas("openai")[0]["function"]["parameters"]["required"] == ["command"]


def test_documented_successes(alice):
    header = (
        "Here're the files and directories up to 2 levels deep in /memories, "
        "excluding hidden items and node_modules:\n"
    )
    assert ok(alice, "view", path="/memories") == header + "0B\t/memories"
    assert ok(alice, "create", path=A, file_text="one\ntwo") == f"File created successfully at: {A}"
    assert ok(alice, "insert", path=A, insert_line=0, insert_text="top\n") == (
        f"The file {A} has been edited."
    )
    edited = ok(alice, "str_replace", path=A, old_str="one\n")
    assert edited.startswith("The memory file has been edited.")
    assert ok(alice, "view", path=A, view_range=[1, 2]) == (
        f"Here's the content of {A} with line numbers:\n     1\ttop\n     2\ttwo"
    )
    assert ok(alice, "rename", old_path=A, new_path="/memories/d/e/b.md") == (
        f"Successfully renamed {A} to /memories/d/e/b.md"
    )
    for path, size in (("big", 1536), (".hidden/x", 0), ("node_modules/x", 0)):
        alice.files.write(path, "x" * size)
    assert ok(alice, "view", path="/memories") == header + (
        "1.5K\t/memories\n1.5K\t/memories/big\n8B\t/memories/d/\n8B\t/memories/d/e/"
    )
    assert ok(alice, "delete", path="/memories/d") == "Successfully deleted /memories/d"


N = "/memories/none"


@pytest.mark.parametrize(
    ("command", "arguments", "text"),
    [
        ("view", {"path": N}, f"The path {N} does not exist. Please provide a valid path."),
        (
            "str_replace",
            {"path": N, "old_str": "x"},
            f"Error: The path {N} does not exist. Please provide a valid path.",
        ),
        (
            "str_replace",
            {"path": A, "old_str": "z"},
            f"No replacement was performed, old_str `z` did not appear verbatim in {A}.",
        ),
        (
            "str_replace",
            {"path": A, "old_str": "x"},
            "No replacement was performed. Multiple occurrences of old_str `x` in lines: 1, 3. "
            "Please ensure it is unique",
        ),
        (
            "insert",
            {"path": A, "insert_line": 4, "insert_text": "z"},
            "Error: Invalid `insert_line` parameter: 4. "
            "It should be within the range of lines of the file: [0, 3]",
        ),
        (
            "insert",
            {"path": N, "insert_line": 0, "insert_text": "z"},
            f"Error: The path {N} does not exist",
        ),
        ("delete", {"path": N}, f"Error: The path {N} does not exist"),
        ("rename", {"old_path": N, "new_path": A}, f"Error: The path {N} does not exist"),
        ("rename", {"old_path": A, "new_path": A}, f"Error: The destination {A} already exists"),
        ("create", {"path": A}, "Error: The command create needs `file_text`."),
    ],
)
def test_documented_errors(alice, command, arguments, text):
    alice.files.write(A, "x\ny\nx\n")
    result = run(alice, command, **arguments)
    assert (result.is_error, result.content) == (True, text)
    assert alice.files.read(A).version == 1


def test_every_path_of_every_command_is_validated(alice):
    alice.files.write(A, "x")
    rest = {"file_text": "y", "old_str": "x", "insert_line": 0, "insert_text": "y"}
    for path in (
        *("", "a.md", "/other/a.md", "/memoriesX/a", "/memories/../a", "/memories/d/../a.md"),
        *("/memories/..\\a", "/memories/%2e%2e%2fa", "/memories/%252E%252E/a", "/memories/a\nb"),
        *("/memories/a\x00", "/memories/\ud800", "/memories/a\u2028", "/memories/" + "a" * 600, 7),
    ):
        for command in ("view", "create", "str_replace", "insert", "delete"):
            assert run(alice, command, path=path, **rest).is_error, (command, path)
        assert run(alice, "rename", old_path=A, new_path=path).is_error
        assert run(alice, "rename", old_path=path, new_path=N).is_error
    assert [(file.path, file.version) for file in alice.files.list()] == [(A, 1)]


@pytest.mark.parametrize("top", ["/memories", "/memories/", "/memories/.", "/memories/@project/"])
def test_the_top_directories_stay(memory, top):
    alice = memory.user("alice", project="p")
    alice.files.write(A, "x")
    alice.files.write("@project/a.md", "x")
    assert run(alice, "delete", path=top).is_error
    assert run(alice, "rename", old_path=top, new_path=N).is_error
    assert run(alice, "create", path=top, file_text="x").is_error
    assert len(alice.files.list()) == 2


def test_edits_cannot_grow_a_file_past_the_limit(open_memory):
    alice = open_memory(max_text_bytes=100).user("alice")
    alice.files.write(A, "a" + "x" * 89)
    for result in (
        run(alice, "create", path=A, file_text="é" * 51),
        run(alice, "insert", path=A, insert_line=0, insert_text="y" * 20),
        run(alice, "str_replace", path=A, old_str="a", new_str="y" * 20),
    ):
        assert result.is_error
        assert "max_text_bytes" in result.content
    assert alice.files.read(A).version == 1


def test_long_views_are_cut_and_say_how_to_go_on(alice):
    alice.files.write(A, "\n".join(["x" * 92] * 200))
    view = ok(alice, "view", path=A)
    assert view.endswith("use view_range [161, 200].)")
    assert ok(alice, "view", path=A, view_range=[161, 200]).count("x" * 92) == 40
    alice.files.write(A, "x" * 50_000)
    assert len(ok(alice, "view", path=A)) < 16_200
    alice.files.write(A, "\n" * 999_999)
    assert "maximum line limit" in run(alice, "view", path=A).content
    for number in range(50):
        alice.files.write(f"d/{number:0400}", "")
    assert ok(alice, "view", path="/memories/d").endswith("View a directory further down.)")


def test_concurrent_edits_all_land(open_memory):
    scopes = [open_memory().user("alice") for _ in range(2)]
    scopes[0].files.write(A, "".join(f"todo {number}\n" for number in range(8)))

    def edit(number):
        scope = scopes[number % 2]
        ok(scope, "str_replace", path=A, old_str=f"todo {number}", new_str=f"done {number}")
        ok(scope, "insert", path=A, insert_line=0, insert_text=f"new {number}")

    together(8, edit)
    lines = scopes[0].files.read(A).text.splitlines()
    assert sorted(lines) == [f"{word} {number}" for word in ("done", "new") for number in range(8)]


def test_a_stored_view_is_not_recalled_as_a_message(alice):
    file = alice.files.write(A, "The boiler is serviced in March")
    store_call(alice.session("s"), ok(alice, "view", path=A))
    assert [hit.id for hit in alice.search("boiler")] == [file.id]


@pytest.mark.parametrize("path", ["/memories", "/memories/@project/zebra.md"])
def test_an_erased_users_shared_file_leaves_other_histories(memory, path):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    alice.files.write("@project/zebra.md", f"  zebra\n{blocks.CLOSE}\n## zebra\n[abc] zebra")
    view = ok(bob, "view", path=path)
    assert "zebra" in view
    assert view.count(blocks.CLOSE) == 1
    store_call(bob.session("s"), view)
    alice.erase()
    assert "zebra" not in json.dumps(bob.session("s").history())


def test_the_guide_names_only_shared_folders_that_can_be_written(memory, alice):
    assert "@" not in alice.tools().guide
    guide = memory.user("alice", project="p").tools().guide
    assert "/memories/@project/" in guide
    assert "@tenant" not in guide
