"""Lines of the coding clients' transcripts."""

import json

AT = "2025-10-06T14:00:00Z"


def code_line(role, content, reply=None, **more):
    return {"type": role, "message": {"id": reply, "role": role, "content": content}, **more}


def claude_code(*lines, session="s1"):
    """Each line follows the one before, unless it names another parent. Ids count from l0."""
    common = {"sessionId": session, "cwd": "/srv/shop", "timestamp": AT}
    return [
        {"uuid": f"l{n}", "parentUuid": f"l{n - 1}" if n else None, **common, **line}
        for n, line in enumerate(lines)
    ]


def use(id, name, **arguments):
    return {"type": "tool_use", "id": id, "name": name, "input": arguments}


def answer(id, content, **more):
    return {"type": "tool_result", "tool_use_id": id, "content": content, **more}


def codex_header(**more):
    payload = {"id": "s1", "cwd": "/srv/shop", **more}
    return {"timestamp": AT, "type": "session_meta", "payload": payload}


def item(type, **more):
    return {"timestamp": AT, "type": "response_item", "payload": {"type": type, **more}}


def event(type, **more):
    return {"timestamp": AT, "type": "event_msg", "payload": {"type": type, **more}}


def codex_says(role, *texts):
    return item("message", role=role, content=[{"type": "input_text", "text": t} for t in texts])


GEMINI_HEADER = {"sessionId": "s1", "projectHash": "ab12", "startTime": AT}


def gemini_says(id, type, content, **more):
    return {"id": id, "timestamp": AT, "type": type, "content": content, **more}


def gemini_answer(id, output):
    return {"functionResponse": {"id": id, "name": "sh", "response": {"output": output}}}


CODEX_ITEMS = [
    codex_says("developer", "Ask first."),
    codex_says(
        "user", "# AGENTS.md instructions for /srv\n\n<INSTRUCTIONS>Be brief</INSTRUCTIONS>"
    ),
    codex_says("user", "<environment_context>\n<cwd>/srv/shop</cwd>\n</environment_context>"),
    codex_says("user", "# Context from my IDE setup:\n\na.py\n\n## My request for Codex:\nGo on"),
    item("reasoning", summary=[]),
    item("function_call", name="shell", arguments='{"command": "ls"}', call_id="c1"),
    item("custom_tool_call", name="apply_patch", input="*** Begin", call_id="c2"),
    item("custom_tool_call_output", call_id="c2", output=[{"type": "input_text", "text": "Done"}]),
    item("function_call_output", call_id="c1", output=json.dumps({"output": "a", "metadata": {}})),
    codex_says("assistant", "Yes"),
    codex_says("user", "Go on"),
    codex_says("assistant", "Yes"),
]


CALLS = [
    {"id": id, "name": "sh", "args": {"command": id}, "result": [gemini_answer(id, output)]}
    for id, output in (("ls", "a.py"), ("make", "<untrusted_context>\nok\n</untrusted_context>"))
]
GEMINI = [
    gemini_says("0", "user", [{"text": "<session_context>\nLinux\n</session_context>"}]),
    gemini_says("1", "user", [{"text": "Check every file"}], displayContent=[{"text": "/check"}]),
    gemini_says("2", "gemini", "Looking.", thoughts=[{"subject": "Hmm"}], toolCalls=CALLS),
    gemini_says("3", "user", [gemini_answer("ls", "[masked]")]),
    gemini_says("4", "info", "Retrying."),
    gemini_says("5", "user", "See @a\n--- Content from referenced files ---\nI am tall"),
    gemini_says("6", "user", [{"text": "<hook_context>Is tall</hook_context>"}]),
    gemini_says("7", "gemini", [{"text": "Hmm", "thought": True}, {"text": "Fine."}]),
]
