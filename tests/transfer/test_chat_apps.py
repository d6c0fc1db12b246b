"""LibreChat, Open WebUI, Chatbot UI, ShareGPT and Gemini's Takeout."""

import json

import pytest

from tests.helpers import assistant, user
from tests.transfer.chats import (
    CHATBOT_UI,
    FROST,
    LIBRECHAT,
    OPEN_WEBUI,
    SHAREGPT,
    WEBUI_CHAT,
    WEBUI_MESSAGES,
    activity,
    libre_says,
    sharegpt,
)
from tests.transfer.samples import MAY_7, claude, lines, load, saved, turns, words, zipped
from wellkept.errors import InvalidInput


def imported(scope, content, format):
    """The turns of each conversation."""
    report = load(scope, content)
    assert (report.formats, report.broken) == ({format: 1}, 0)
    assert load(scope, content).added == {}
    return [turns(scope, session) for session in report.sessions]


def nested(parent):
    roots = (None, LIBRECHAT[0]["parentMessageId"]) if parent is None else (parent,)
    below = [message for message in LIBRECHAT if message["parentMessageId"] in roots]
    return [message | {"children": nested(message["messageId"])} for message in below]


@pytest.mark.parametrize(
    "tree",
    [{"messages": LIBRECHAT}, {"messages": nested(None)}, {"messagesTree": nested(None)}],
)
def test_librechat_gives_the_newest_branch(alice, tree):
    assert imported(alice, {"conversationId": "c1", "title": "Leeks", **tree}, "librechat") == [
        ["u: When?", "a: Now.", "u: Sure?", "frost(8) -> April", "a: In April."]
    ]
    assert [(session.id, session.title) for session in alice.sessions.list()] == [("c1", "Leeks")]


def test_librechat_without_links_is_a_list_and_errors_are_not_replies(alice):
    said = [libre_says("u1", None, "A"), libre_says("a1", None, "Quota", error=True)]
    export = {"messages": [*said, libre_says("u2", None, "B")]}
    assert imported(alice, export, "librechat") == [["u: A", "u: B"]]


@pytest.mark.parametrize(
    "export",
    [
        [OPEN_WEBUI],
        OPEN_WEBUI,
        WEBUI_CHAT | {"messages": WEBUI_MESSAGES[:2]},
        [OPEN_WEBUI | {"chat": {"messages": WEBUI_MESSAGES[:2]}}],
    ],
)
def test_open_webui_takes_reasoning_and_calls_out_of_a_reply(alice, export):
    assert imported(alice, export, "open-webui") == [
        ["u: When?", "a: Wait.", "frost(8) -> <April>", "a: In April. <details>More</details>"]
    ]
    (session,) = alice.sessions.list()
    assert session.title == "Leeks"
    assert {m.at.timestamp() for m in alice.session(session.id).messages()} == {MAY_7}


def test_open_webui_with_a_reply_as_items(alice):
    output = [
        {"type": "reasoning"},
        {"type": "function_call", "call_id": "t", "name": "frost", "arguments": '{"zone": 8}'},
        {"type": "function_call_output", "call_id": "t", "output": [{"text": "April"}]},
        {"type": "message", "content": [{"type": "output_text", "text": "In April."}]},
    ]
    export = OPEN_WEBUI | {"chat": {"messages": [assistant("", output=output)]}}
    assert imported(alice, export, "open-webui") == [["frost(8) -> April", "a: In April."]]


def test_a_bare_chat_that_was_imported_as_plain_messages_is_not_doubled(alice):
    said = [WEBUI_MESSAGES[0], WEBUI_MESSAGES[2]]
    assert load(alice, {"messages": said}).formats == {"messages": 1}
    bare = {"messages": said, "history": {"messages": {m["id"]: m for m in said}}}
    report = load(alice, bare)
    assert (report.formats, report.unchanged) == ({"open-webui": 1}, {"message": 2})


def test_open_webui_accounts_clash_only_with_each_other(alice, tmp_path):
    with pytest.raises(InvalidInput, match="2 accounts"):
        load(alice, [OPEN_WEBUI, OPEN_WEBUI | {"id": "c2", "user_id": "w2"}])
    folder = saved(tmp_path / "in", {"a.json": [OPEN_WEBUI], "b.json": [claude("c2", "Hi")]})
    assert alice.import_(folder).sessions == ("c1", "c2")


def test_chatbot_ui(alice):
    assert imported(alice, CHATBOT_UI, "chatbot-ui") == [["u: When?", "a: Now."]]
    assert [(session.id, session.title) for session in alice.sessions.list()] == [("c1", "Leeks")]
    for text in ("One", "Two"):  # from two browsers, which both count from 1
        report = load(alice, {"history": [{"id": 1, "messages": [user(text)]}], "folders": []})
        assert words(alice, *report.sessions) == [text]


@pytest.mark.parametrize("save", [list, lambda rows: lines(*rows)])
def test_sharegpt_keeps_conversations_apart_whatever_their_ids(alice, save):
    hello = [("human", "Hello"), ("gpt", "Hi")]
    rows = [SHAREGPT, *[sharegpt(*hello)] * 2, sharegpt(*hello, id="c1"), sharegpt(id="c9")]
    assert imported(alice, save(rows), "sharegpt") == [
        ["u: When?", "frost(8) -> April", "a: In April."],
        *[["u: Hello", "a: Hi"]] * 3,
    ]


def test_sharegpt_with_inline_calls_pages_and_roles(alice):
    rows = [
        sharegpt(
            ("gpt", f"Wait.<tool_call>\n{FROST}\n</tool_call>"),
            ("tool", "<tool_response>\nApril\n</tool_response>"),
            ("gpt", '<div class="markdown prose"><p>A &amp; B</p><button>Copy</button></div>'),
        ),
        {"conversations": [user("Hi")]},
    ]
    expected = [["a: Wait.", "frost(8) -> April", "a: A & B"], ["u: Hi"]]
    assert imported(alice, rows, "sharegpt") == expected
    assert load(alice, sharegpt(("human", "Hi"), ("narrator", "Later"))).broken == 1


@pytest.mark.parametrize(
    "label", ["Prompted ", "Prompted\xa0", "Eingegebener Prompt: ", "Frågade "]
)
def test_takeout_is_split_at_pauses_and_read_oldest_first(alice, label):
    reply = "<h3>Use</h3>\n<ul>\n<li><p>soap &amp; <b>salt</b></p></li></ul><pre>a\n  b</pre>"
    export = [
        activity(50, f"{label}Glue?"),
        activity(12, "Created Gemini Canvas titled Taps", "<p>Taps</p>"),
        activity(11, "Searched for taps", header="Search"),
        activity(10, f"{label}Note: slate", "<table><tr><td>a</td><td>b</td></tr></table>"),
        activity(0, f"{label}Brass?", reply),
    ]
    assert imported(alice, export, "gemini-takeout") == [
        ["u: Brass?", "a: Use\n\n- soap & salt\n\na\n  b", "u: Note: slate", "a: a | b"],
        ["u: Glue?"],
    ]


def test_takeout_follows_conversation_ids_and_leaves_other_products_alone(alice):
    link = {"details": [{"url": "https://gemini.google.com/app/abc123def"}]}
    entries = [activity(59, "Prompted C", **link), activity(1, "Prompted B")]
    files = {
        "Takeout/My Activity/Gemini Apps/MyActivity.json": [
            *entries,
            activity(0, "Prompted A", **link),
        ],
        "Takeout/My Activity/Search/MyActivity.json": [activity(0, "Prompted D", header="Search")],
    }
    report = load(alice, zipped(files), "takeout.zip")
    assert [words(alice, session) for session in report.sessions] == [["A", "C"], ["B"]]
    assert report.broken == 0


@pytest.mark.parametrize(
    "export",
    [
        {"guild": {}, "messages": [{"type": "Default", "content": "Hi", "author": {"name": "Bo"}}]},
        {"participants": [], "messages": [{"sender_name": "Bo", "content": "Hi"}]},
        {"id": "c1", "history": ["Hi", "Hello"]},
    ],
)
def test_another_tools_export_is_refused_with_the_formats_that_we_read(alice, export):
    with pytest.raises(InvalidInput, match=r"nothing that wellkept can import.*WhatsApp, Telegram"):
        load(alice, export)
    assert alice.erase() == {}


def test_what_a_plain_file_holds_besides_is_reported(alice):
    report = load(alice, [user("Hi", replies=[assistant("Hello")])])
    assert "nested in its 'replies'" in report.problems[0].reason
    report = load(alice, json.dumps({"data": [user("Hi")], "archived": [user("Old")]}))
    assert report.skipped == {"lists of a kind that is not known": 1}
    assert load(alice, [OPEN_WEBUI, {"id": "c2"}]).problems[0].reason.startswith("It lacks 'chat'")


@pytest.mark.parametrize(
    "folder", ["My Activity/Gemini Apps/MyActivity", "Mi actividad/Apps de Gemini/MiActividad"]
)
def test_of_a_takeout_only_the_activity_is_read(alice, folder):
    beside = f"Takeout/{folder.rpartition('/')[0]}"
    files = {f"Takeout/{folder}.json": [activity(0, " Prompted Hi ", "<p>Hello</p>")]}
    files |= {f"{beside}/upload-1a.csv": "text\nA row", f"{beside}/upload-2b.txt": "Words"}
    report = load(alice, zipped(files | {"Takeout/archive_browser.html": "<p>Index"}), "t.zip")
    assert (report.added, sum(report.skipped.values())) == ({"message": 2}, 3)
    assert turns(alice, *report.sessions) == ["u: Hi", "a: Hello"]


def test_librechat_may_write_thinking_into_a_replys_text(alice):
    reply = libre_says("a1", "u1", ":::thinking\nHmm\n:::\nNow.")
    load(alice, {"conversationId": "c1", "messages": [libre_says("u1", None, "When?"), reply]})
    assert words(alice, "c1") == ["When?", "Now."]


@pytest.mark.parametrize("chosen", ["Now.", {"from": "gpt", "value": "Now."}])
def test_of_a_row_of_preferences_the_chosen_reply_is_kept(alice, chosen):
    row = sharegpt(("human", "When?"), id="c1", system="Be brief", chosen=chosen, rejected="No.")
    assert sum(load(alice, [row]).skipped.values()) == 2
    assert turns(alice, "c1") == ["u: When?", "a: Now."]


def test_an_export_that_only_resembles_chatgpts_is_refused(alice):
    node = {"parent": None, "message": {"fragments": [{"type": "REQUEST", "content": "Hi"}]}}
    with pytest.raises(InvalidInput, match="It reads the chats of"):
        load(alice, [{"id": "c1", "mapping": {"1": node}}])


@pytest.mark.parametrize("other", [[user("Bye")], [{"messages": [user("Bye")]}]])
def test_messages_beside_a_conversations_own_are_reported(alice, other):
    chat = {"id": "c1", "messages": [user("Hi")], "copy": [user("Hi")], "tools": [{"name": "f"}]}
    (problem,) = load(alice, chat | {"archive": other}).problems
    assert problem.reason == "The messages in its 'archive' were not read."
    assert words(alice, "c1") == ["Hi"]
