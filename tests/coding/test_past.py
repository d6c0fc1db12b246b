import hashlib
import json
from datetime import UTC, datetime, timedelta

from tests.coding.hooks import install, stored_messages
from wellkept import Memory
from wellkept._hooks.repository import find_repository

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def write_transcript(home, session, folder, *turns, start=datetime(2026, 3, 2, tzinfo=UTC)):
    """As Claude Code does. Each turn is a prompt, a command that fails, and a reply."""
    lines = []
    for number, prompt in enumerate(turns):
        call = {
            "type": "tool_use",
            "id": f"t{number}",
            "name": "Bash",
            "input": {"command": "make"},
        }
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "is_error": True}
        for role, content in (
            ("user", prompt),
            ("assistant", [{"type": "text", "text": "Let me look."}, call]),
            ("user", [{**result, "content": f"{TOKEN} {'long ' * 5000}"}]),
            ("assistant", [{"type": "text", "text": f"Reply {number}."}]),
        ):
            line = {
                "type": role,
                "sessionId": session,
                "uuid": f"u{len(lines)}",
                "parentUuid": None,
            }
            line |= {"timestamp": (start + timedelta(minutes=len(lines))).isoformat()}
            lines.append(line | {"cwd": str(folder), "message": {"role": role, "content": content}})
    file = home / ".claude/projects" / folder.name / f"{session}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return file


def test_each_transcript_goes_into_its_repository_once(home, shop, blog, tmp_path):
    db, secret = tmp_path / "memory.db", tmp_path / "secret"
    secret.mkdir()
    (secret / ".wellkept-off").touch()
    write_transcript(home, "a", shop / "src", "Fix the cart", "My diary [private]", "yes", "yes")
    write_transcript(home, "fork", shop / "src", "Fix the cart")
    write_transcript(home, "b", blog, "Fix the feed")
    write_transcript(home, "c", secret, "Fix the vault")
    write_transcript(home, "d", blog).write_bytes(b"\xff\0{")

    assert "--import" in install("claude-code", "--db", db, "--embedder", "none")
    assert "--import" not in install("claude-code", "--no-import")
    assert stored_messages(db, shop) == {}
    shown = install("claude-code", "--import")
    assert "Imported turns: 4. Conversations: 2. Repositories: 2." in shown
    assert "private turns: 1." in shown and "opted out: 1." in shown
    assert "Imported turns: 0." in install("claude-code", "--import")

    assert stored_messages(db, shop).keys() == {"a"} and stored_messages(db, secret) == {}
    prompt, _, result, reply = stored_messages(db, blog)["b"]
    assert (prompt.text, prompt.at.day, reply.text) == ("Fix the feed", 2, "Reply 0.")
    assert result.raw["content"][0]["is_error"]
    assert result.text.startswith("[redacted] long") and len(result.text) < 3100


def test_what_was_captured_or_forgotten_is_not_stored_again(claude, home, shop):
    claude.prompt(f"Use {TOKEN}")
    claude.reply("Captured.")
    write_transcript(home, "one", shop, "Before the install", f"Use {TOKEN}")
    assert "already stored: 1." in install("claude-code", "--import")
    assert sorted(claude.said()) == [
        "Before the install",
        "Captured.",
        "Reply 0.",
        "Use [redacted]",
    ]

    with Memory(claude.db, embedder=None) as memory:
        scope = memory.user("me", project=find_repository(shop).project, private_to_project=True)
        scope.session("one").delete()
    assert "Imported turns: 0." in install("claude-code", "--import")
    assert claude.said() == []


def test_a_long_command_in_codex_has_the_outcome_of_its_end(home, shop, tmp_path):
    def ran(name, arguments, status):
        output = f"Chunk ID: 1\nWall time: 10 seconds\nProcess {status}"
        call = {"type": "function_call", "call_id": name, "name": name}
        yield call | {"arguments": json.dumps(arguments)}
        yield {"type": "function_call_output", "call_id": name, "output": output}

    items = [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Test it"}]},
        *ran("exec_command", {"cmd": "pytest"}, "running with session ID 7\nOutput:\n..."),
        *ran("write_stdin", {"session_id": 7}, "exited with code 1\nOutput:\n1 failed"),
    ]
    lines = [{"type": "session_meta", "payload": {"id": "s", "cwd": str(shop)}}]
    lines += [{"type": "response_item", "payload": item} for item in items]
    (folder := home / ".codex/sessions/2026/03/02").mkdir(parents=True)
    (folder / "rollout-s.jsonl").write_text("\n".join(map(json.dumps, lines)))

    install("codex", "--db", tmp_path / "memory.db", "--embedder", "none", "--import")
    _, call, result = stored_messages(tmp_path / "memory.db", shop)["s"]
    assert call.raw["content"][0]["input"] == {"cmd": "pytest"}
    assert result.raw["content"][0]["is_error"] and result.text.endswith("1 failed")


def test_a_folder_known_by_its_hash_is_imported_from_there(home, shop, tmp_path, monkeypatch):
    chat = {"sessionId": "s", "projectHash": hashlib.sha256(bytes(shop)).hexdigest()}
    chat["messages"] = [{"id": "1", "type": "user", "content": "Test it"}]
    (folder := home / ".gemini/tmp/hash/chats").mkdir(parents=True)
    (folder / "session-1.json").write_text(json.dumps(chat))
    arguments = ("gemini", "--db", tmp_path / "memory.db", "--embedder", "none", "--import")
    assert "folder is unknown: 1." in install(*arguments)
    monkeypatch.chdir(shop)
    install(*arguments)
    assert stored_messages(tmp_path / "memory.db", shop)["s"][0].text == "Test it"
