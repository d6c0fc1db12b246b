import json
from datetime import UTC, datetime

import pytest

from tests.transfer.samples import (
    CLAUDE_BLOCKS,
    MAY_7,
    chatgpt,
    claude,
    gpt_message,
    load,
    said,
    turns,
    words,
    zipped,
)
from wellkept.errors import InvalidInput


def test_chatgpt_keeps_dialogue_times_and_title(alice):
    report = load(alice, [chatgpt("c1", "I keep bees.", "How many hives?")])
    assert said(alice, "c1") == [("user", "I keep bees."), ("assistant", "How many hives?")]
    assert alice.session("c1").messages()[1].at == datetime(2024, 5, 7, 12, 1, tzinfo=UTC)
    assert alice.sessions.list()[0].title == "About c1"
    assert (report.formats, report.added) == ({"chatgpt": 1}, {"message": 2})
    assert (report.sessions, report.broken) == (("c1",), 0)


@pytest.mark.parametrize("make", [chatgpt, claude])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda chat: chat,
        lambda chat: [chat],
        lambda chat: {"conversations": [chat]},
        lambda chat: {"version": 2, "Conversations": [chat], "count": 1},
        lambda chat: {"about": {"app": "x"}, "conversations": [chat]},
    ],
)
def test_one_conversation_or_many(alice, make, wrap):
    assert load(alice, wrap(make("c1", "Hello", "Hi"))).broken == 0
    assert words(alice, "c1") == ["Hello", "Hi"]


@pytest.mark.parametrize("make", [chatgpt, claude])
def test_again_adds_only_what_is_new_and_not_what_was_forgotten(alice, make):
    load(alice, [make("c1", "My PIN is 4711", "Noted")])
    again = load(alice, [make("c1", "My PIN is 4711", "Noted")])
    assert (again.added, again.unchanged) == ({}, {"message": 2})
    alice.forget(alice.session("c1").messages()[0].id)
    assert load(alice, [make("c1", "My PIN is 4711", "Noted", "More")]).added == {"message": 1}
    assert words(alice, "c1") == ["Noted", "More"]


def test_a_dry_run_reports_the_same_and_writes_nothing(alice):
    load(alice, [chatgpt("c1", "One")])
    export = [chatgpt("c1", "One", "Two"), chatgpt("c2", "Three"), chatgpt("c2", "Three")]
    dry = load(alice, export, dry_run=True)
    assert [(session.id, session.messages) for session in alice.sessions.list()] == [("c1", 1)]
    real = load(alice, export)
    assert (dry.added, dry.unchanged) == (real.added, real.unchanged)
    assert (dry.added, dry.unchanged) == ({"message": 2}, {"message": 2})


def test_chatgpt_leaves_out_what_is_not_dialogue(alice):
    image, voice = {"content_type": "image_asset_pointer"}, {"text": "Said aloud"}
    export = chatgpt(
        "c1",
        gpt_message("system", "Be brief"),
        gpt_message("user", "Secret", metadata={"is_visually_hidden_from_conversation": True}),
        gpt_message("user", image, "Look", voice, kind="multimodal_text"),
        gpt_message("assistant", "Likes cats", recipient="bio"),
        gpt_message("tool", "Saved"),
        gpt_message("assistant", "Hmm", kind="thoughts"),
        gpt_message("assistant", "?", kind="hologram"),
        gpt_message("assistant", ""),
        gpt_message("assistant", "A cat", recipient="all"),
    )
    report = load(alice, [export, chatgpt("c2", "Private", is_do_not_remember=True)])
    assert words(alice, "c1") == ["Look\nSaid aloud", "", "Saved", "A cat"]
    assert words(alice, "c2") == []
    assert sum(report.skipped.values()) == 7


def tool_says(name, text):
    return gpt_message("tool", text, author={"role": "tool", "name": name})


def test_chatgpt_keeps_calls_with_their_results_and_canvases_as_text(alice):
    canvas = {"name": "Notice", "content": '# Swap\n\nAt the "malthouse"'}
    edit = {"updates": [{"pattern": "(a+)+$", "replacement": "Nettle tea"}]}
    export = chatgpt(
        "c1",
        "Go",
        tool_says("myfiles_browser", "An upload's text"),
        gpt_message("assistant", "leeks", recipient="web"),
        tool_says("web.run", "One"),
        tool_says("web.run", "Two"),
        gpt_message("assistant", json.dumps(canvas), recipient="canmore.create_textdoc"),
        tool_says("canmore.create_textdoc", "Created"),
        gpt_message("assistant", json.dumps(edit), recipient="canmore.update_textdoc"),
        gpt_message("assistant", "1 +", recipient="python"),
        "Done",
    )
    assert load(alice, export).skipped == {"tool results that have no call": 1}
    assert turns(alice, "c1") == [
        "u: Go",
        "web(leeks) -> One\n\nTwo",
        f"canmore_create_textdoc(Notice) -> {canvas['content']}",
        "canmore_update_textdoc() -> Nettle tea",
        "a: Done",
    ]
    assert alice.search("malthouse")[0].text == canvas["content"]


def test_claude_keeps_calls_with_their_results_and_artifacts_as_text(alice):
    export = claude("c1", "Go", {"content": CLAUDE_BLOCKS})
    load(alice, export)
    assert turns(alice, "c1") == [
        *("u: Go", "a: Looking.", "search(ferry) -> 07:40", "repl(1) -> 1"),
        *("artifacts(a) -> - oilskin\n- tea", "a: At 07:40."),
    ]
    assert alice.search("oilskin")[0].text == "- oilskin\n- tea"
    assert load(alice, export).added == {}


def test_a_conversation_that_was_imported_without_its_calls_gains_only_its_documents(alice):
    load(alice, claude("c1", "Go", "Looking.\n\nAt 07:40."))
    report = load(alice, claude("c1", "Go", {"content": CLAUDE_BLOCKS}, "Thanks"))
    assert report.skipped == {"tool calls in conversations that were imported without them": 5}
    assert turns(alice, "c1") == [
        *("u: Go", "a: Looking.\n\nAt 07:40.", "artifacts(a) -> - oilskin\n- tea", "u: Thanks")
    ]


def test_chatgpt_citation_markup_is_removed(alice):
    reply = (
        '\ue203Go to \ue200entity\ue202["city","Porto"]\ue201.\ue204 \ue200cite\ue202turn0\ue201'
        " Soon【3†source】."
    )
    load(alice, chatgpt("c1", "Where?", reply))
    assert words(alice, "c1")[1] == "Go to Porto. Soon."


@pytest.mark.parametrize(("current", "reply"), [("n1", "First"), (None, "Retry"), ("x", "Retry")])
def test_chatgpt_follows_the_current_branch_else_the_newest(alice, current, reply):
    export = chatgpt("c1", "Question", "First", current_node=current)
    retry = gpt_message("assistant", "Retry", create_time=MAY_7 + 999)
    export["mapping"] = {"r": {"parent": "n0", "message": retry}, **export["mapping"]}
    assert load(alice, export).skipped == {"messages that were edited or regenerated": 1}
    assert words(alice, "c1") == ["Question", reply]


def test_chatgpt_survives_a_cycle_and_reports_a_missing_link(alice):
    looped, torn = chatgpt("c1", "A", "B"), chatgpt("c2", "A", "B", "C")
    looped["mapping"]["n0"]["parent"] = "n1"
    del torn["mapping"]["n1"]
    report = load(alice, [looped, torn])
    assert (words(alice, "c1"), words(alice, "c2")) == (["A", "B"], ["C"])
    assert [problem.place for problem in report.problems] == ["line 1, item 2"]


def test_a_message_without_a_time_takes_the_one_before(alice):
    load(alice, chatgpt("c1", "A", gpt_message("assistant", "B", create_time=None)))
    assert {message.at.timestamp() for message in alice.session("c1").messages()} == {MAY_7}


def test_claude_keeps_only_what_was_said(alice):
    asked = {
        "text": "ignored",
        "content": [{"type": "injected_prompt_block"}, {"type": "text", "text": "Read it"}],
        "attachments": [{"file_name": "a.txt", "extracted_content": "Rent is due"}],
    }
    blocks = [{"type": "thinking"}, {"type": "text", "text": "<antThinking>hm</antThinking>Done"}]
    load(alice, claude("c1", asked, {"content": blocks}, {"text": "Old style", "content": []}))
    assert words(alice, "c1") == ["Read it\n\n[Attached: a.txt]\nRent is due", "Done", "Old style"]


def test_claude_takes_the_newest_leaf_and_reads_older_exports_as_a_list(alice):
    edited = claude("c1", "Q", "First", {"text": "Retry", "parent_message_uuid": "m0"})
    old = claude("c2", "A", "B", "C")
    for message in old["chat_messages"]:
        del message["parent_message_uuid"]
    load(alice, [edited, old])
    assert (words(alice, "c1"), words(alice, "c2")) == (["Q", "Retry"], ["A", "B", "C"])


TEAM = {
    "conversations-000.zip": zipped({"conversations.json": [claude("c1", "Ann's", account="a")]}),
    "conversations-001.zip": zipped(
        {"conversations.json": [claude("c2", "Bo's", account="b"), claude("c3", "?", account=None)]}
    ),
    "memories-000.zip": zipped(
        {f"memories/{who}.json": {"account_uuid": who, "conversations_memory": who} for who in "ab"}
    ),
    "users.json": [{"uuid": "a", "email_address": "ann@example.com"}],
}


@pytest.mark.parametrize("account", [None, "nobody"])
def test_mixed_accounts_are_refused_before_anything_is_written(alice, account):
    with pytest.raises(InvalidInput, match=r"'a' \('ann@example.com', 2 found\), 'b'"):
        load(alice, zipped(TEAM), "team.zip", account=account)
    assert alice.erase() == {}


@pytest.mark.parametrize("account", ["a", "Ann@example.com"])
def test_an_account_is_picked_by_id_or_address(alice, account):
    report = load(alice, zipped(TEAM), "team.zip", account=account)
    assert [session.id for session in alice.sessions.list()] == ["c1"]
    assert alice.files.read("claude/conversations.md").text == "a"
    assert report.skipped["records of other accounts"] == 2


def test_a_manifest_is_explained_and_its_links_stay_secret(alice):
    with pytest.raises(InvalidInput, match="only links") as refusal:
        load(alice, {"data_files": [{"export_url": "https://example.com/s3cret"}]})
    assert "s3cret" not in str(refusal.value)


def test_broken_characters_and_long_texts_are_repaired(open_memory):
    alice = open_memory(max_text_bytes=1000).user("alice")
    long = "naïve 蜂 words\n" * 200
    export = chatgpt("c1", "Cut \ud83d emoji", long, title="\udc00")
    report = load(alice, export)
    first, *parts = words(alice, "c1")
    assert first == "Cut \ufffd emoji"
    assert "".join(message.raw["content"] for message in alice.session("c1").messages()[1:]) == long
    assert len(parts) == 4
    assert list(report.repaired.values()) == [1, 1]
    assert load(alice, export).added == {}


def test_what_was_forgotten_is_counted_and_comes_back_only_when_asked(alice):
    export = [claude("c1", "Go", {"content": CLAUDE_BLOCKS}), chatgpt("c2", "One", "Two")]
    whole = load(alice, export).added["message"]
    before = turns(alice, "c1")
    alice.session("c1").delete()
    alice.forget(alice.session("c2").messages()[0].id)
    for dry_run in (True, False):
        report = load(alice, export, dry_run=dry_run)
        assert (report.added, report.forgotten) == ({}, whole - 1)
    for dry_run in (True, False):
        assert words(alice, "c2") == ["Two"]
        report = load(alice, export, dry_run=dry_run, restore_forgotten=True)
        assert (report.added, report.forgotten) == ({"message": whole - 1}, 0)
    assert (turns(alice, "c1"), words(alice, "c2")) == (before, ["Two", "One"])
    assert load(alice, export).forgotten == 0


def test_an_artifact_ranks_as_the_assistants_words_and_not_as_a_tools_output(alice):
    load(alice, [claude("c1", "Go", {"content": CLAUDE_BLOCKS})])
    penalties = {
        hit.text: hit.signals.get("tool_output", 0) for hit in alice.search("oilskin 07:40")
    }
    assert penalties["07:40"] < penalties["- oilskin\n- tea"] == 0
