"""Small exports in the vendors' formats, and ways to import them."""

import io
import json
import zipfile

MAY_7 = 1_715_083_200  # 2024-05-07 12:00 UTC
CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"


def gpt_message(role, *parts, kind="text", **more):
    return {"author": {"role": role}, "content": {"content_type": kind, "parts": parts}, **more}


def chatgpt(id, *messages, **more):
    """Texts alternate between the user and the assistant, a minute apart."""
    mapping, parent = {"root": {"id": "root", "message": None, "parent": None}}, "root"
    for n, message in enumerate(messages):
        if isinstance(message, str):
            message = gpt_message(("user", "assistant")[n % 2], message)
        message = {"create_time": MAY_7 + 60 * n, **message}
        mapping[f"n{n}"] = {"id": f"n{n}", "parent": parent, "message": message}
        parent = f"n{n}"
    return {"id": id, "title": f"About {id}", "mapping": mapping, "current_node": parent, **more}


def claude(id, *messages, account="acct-1", **more):
    listed = [
        {
            "uuid": f"m{n}",
            "sender": ("human", "assistant")[n % 2],
            "created_at": f"2024-05-07T12:{n:02}:00Z",
            "parent_message_uuid": f"m{n - 1}" if n else CLAUDE_ROOT,
            **(
                {"content": [{"type": "text", "text": message}]}
                if isinstance(message, str)
                else message
            ),
        }
        for n, message in enumerate(messages)
    ]
    return {"uuid": id, "name": "", "account": {"uuid": account}, "chat_messages": listed, **more}


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def lines(*values):
    return "\n".join(value if isinstance(value, str) else json.dumps(value) for value in values)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def load(scope, content, name="chat.json", **options):
    return scope.import_(io.BytesIO(as_bytes(content)), name=name, **options)


def said(scope, session):
    return [(message.role, message.text) for message in scope.session(session).messages()]


def words(scope, session):
    return [text for _, text in said(scope, session)]


def turns(scope, session):
    """A history in short: `u: ` and `a: ` before words, and `name(arguments) -> result`."""
    shown, calls = [], {}
    for message in scope.session(session).history(format="openai"):
        calls |= {call["id"]: call["function"] for call in message.get("tool_calls", ())}
        if message["role"] == "tool":
            call = calls[message["tool_call_id"]]
            arguments = ", ".join(map(str, json.loads(call["arguments"]).values()))
            shown.append(f"{call['name']}({arguments}) -> {message['content']}")
        elif message["content"]:
            shown.append(f"{message['role'][0]}: {message['content']}")
    return shown


def spoken(scope, session):
    return [(message.name, message.text) for message in scope.session(session).messages()]


CLAUDE_BLOCKS = [
    {"type": "text", "text": "Looking."},
    {"type": "tool_use", "name": "search", "input": {"query": "ferry"}},
    {"type": "tool_use", "name": "repl", "input": {"code": "1"}},
    {"type": "tool_result", "name": "repl", "content": [{"type": "text", "text": "1"}]},
    {"type": "tool_result", "name": "search", "content": [{"type": "text", "text": "07:40"}]},
    {"type": "tool_use", "name": "artifacts", "input": {"id": "a", "content": "- oilskin\n- tea"}},
    {"type": "text", "text": "At 07:40."},
]
