"""Small exports of chat applications."""

import html
import json

from tests.transfer.samples import MAY_7


def telegram_says(id, name, text, **more):
    dates = {"date": "2024-05-07T14:00:00", "date_unixtime": str(MAY_7 + id)}
    return {
        "id": id,
        "type": "message",
        **dates,
        "from": name,
        "from_id": "user7",
        "text": text,
    } | more


TELEGRAM_CHAT = {
    "name": "Bees",
    "type": "private_group",
    "id": 42,
    "messages": [
        {"id": 1, "type": "service", "date": "2024-05-07T14:00:00", "actor": "Ana", "text": ""},
        telegram_says(2, "Ana Reis", ["I keep ", {"type": "bold", "text": "bees"}, "."]),
        telegram_says(3, "Bo", "", media_type="sticker"),
        telegram_says(4, None, "The hive", photo="photos/1.jpg"),
        telegram_says(5, "Ana Reis", "I am a vet.", forwarded_from="Cy"),
    ],
}
TELEGRAM_ACCOUNT = {
    "personal_information": {"user_id": 7, "first_name": "Ana"},
    "contacts": {"list": [{"first_name": "Bo"}]},
    "chats": {"list": [TELEGRAM_CHAT, {"type": "personal_chat", "id": 1, "messages": []}]},
    "left_chats": {"list": [{"name": "Old", "messages": [telegram_says(1, "Bo", "Bye")]}]},
}


def slack_says(second, user, text, **more):
    return {"type": "message", "ts": f"{MAY_7 + second}.000100", "user": user, "text": text} | more


SLACK_DAY = [
    slack_says(9, "U2", "Yes &amp; no: a &lt; b?x=1&copy=2", thread_ts=f"{MAY_7 + 2}.000100"),
    slack_says(1, "U2", "<@U2> has joined", subtype="channel_join"),
    slack_says(2, "U1", "<!here> <@U2|bo> <@U9> in <#C1>, see <https://example.org/a|this>"),
    slack_says(3, "U3", "Build passed", bot_id="B1"),
    slack_says(4, "U1", "", files=[{"name": "a.png"}]),
]
SLACK = {
    "users.json": [
        {"id": "U1", "name": "ana", "profile": {"real_name": "Ana Reis"}},
        {"id": "U2", "name": "bo"},
        {"id": "U3", "name": "ci", "is_bot": True},
    ],
    "channels.json": [{"id": "C1", "name": "bees"}, {"id": "C2", "name": "quiet"}],
    "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
    "integration_logs.json": [{"user_id": "U1", "change_type": "added"}],
    "bees/2024-05-07.json": SLACK_DAY,
    "bees/2024-05-08.json": [
        slack_says(90_000, "W5", "Hi", subtype="thread_broadcast", user_profile={"name": "guest"}),
        slack_says(90_001, "U1", "", blocks=[{"elements": [{"elements": [{"text": "Rich"}]}]}]),
    ],
    "D1/2024-05-07.json": [slack_says(5, "U1", "Psst")],
}


def libre_says(id, parent, text, minute=None, **more):
    message = {"messageId": id, "parentMessageId": parent, "isCreatedByUser": id[0] == "u"}
    time = {} if minute is None else {"createdAt": f"2024-05-07T12:{minute:02}:00Z"}
    return message | {"sender": "User", "text": text} | time | more


LIBRE_PARTS = [
    {"type": "think", "think": "Hmm"},
    {"type": "tool_call", "tool_call": {"name": "frost", "args": '{"zone": 8}', "output": "April"}},
    None,
    {"type": "text", "text": {"value": "In April."}},
]
LIBRECHAT = [
    libre_says("u0", "00000000-0000-0000-0000-000000000000", "Wen?", 0),
    libre_says("u1", None, "When?", 1),
    libre_says("a1", "u1", "Now.", 3),
    libre_says("u2", "a1", "Sure?"),
    libre_says("a2", "u2", "In April.", content=LIBRE_PARTS),
    libre_says("a0", "u1", "Never.", 2),
]


def _attribute(value):
    return html.escape(json.dumps(value))


WEBUI_REPLY = (
    '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Hmm\n</details>\nWait.\n'
    '<details type="tool_calls" done="true" id="t1" name="frost" '
    f'arguments="{_attribute(json.dumps({"zone": 8}))}" result="{_attribute("<April>")}">\n'
    "<summary>Tool Executed</summary>\n</details>\nIn April. <details>More</details>"
)
WEBUI_MESSAGES = [
    {"id": "m1", "parentId": None, "role": "user", "content": "When?", "timestamp": MAY_7},
    {"id": "m2", "parentId": "m1", "role": "assistant", "content": WEBUI_REPLY},
    {"id": "m3", "parentId": "m1", "role": "assistant", "content": "No.", "timestamp": MAY_7 + 9},
]
WEBUI_CHAT = {
    "title": "Leeks",
    "history": {"currentId": "m2", "messages": {m["id"]: m for m in WEBUI_MESSAGES}},
}
OPEN_WEBUI = {"id": "c1", "user_id": "w1", "title": "Leeks", "chat": WEBUI_CHAT}

_ASKED = [{"role": "user", "content": "When?"}, {"role": "assistant", "content": "Now."}]
CHATBOT_UI = {
    "version": 4,
    "history": [
        {"id": "c1", "name": "Leeks", "prompt": "Be brief", "messages": _ASKED},
        {"id": "c2", "name": "New", "messages": []},
    ],
    "folders": [],
    "prompts": [{"content": "Shorten {{text}}"}],
}


def sharegpt(*turns, **more):
    return {**more, "conversations": [{"from": who, "value": text} for who, text in turns]}


FROST = json.dumps({"name": "frost", "arguments": {"zone": 8}})
SHAREGPT = sharegpt(
    *(("system", "Be brief"), ("human", "When?"), ("function_call", FROST)),
    *(("observation", "April"), ("gpt", "<think>Hmm</think>In April.")),
    id="c1",
)


def activity(minute, title, reply=None, **more):
    entry = {"header": "Gemini Apps", "title": title, "time": f"2024-05-07T12:{minute:02}:00Z"}
    return entry | ({"safeHtmlItem": [{"html": reply}]} if reply else {}) | more
