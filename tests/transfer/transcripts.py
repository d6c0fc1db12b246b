"""Lines of the coding clients' transcripts."""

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
