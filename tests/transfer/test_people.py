"""Telegram and Slack, and saying which speaker the user is."""

import json
from datetime import UTC, datetime

import pytest

from tests.transfer.chats import (
    SLACK,
    SLACK_DAY,
    TELEGRAM_ACCOUNT,
    TELEGRAM_CHAT,
    slack_says,
    telegram_says,
)
from tests.transfer.samples import load, saved, spoken, words, zipped
from wellkept._transfer import json_stream, sources
from wellkept.errors import InvalidInput

BEES = [
    ("Ana Reis", "I keep bees."),
    ("Deleted account user7", "The hive"),
    ("Ana Reis", "I am a vet."),
]


def titles(scope):
    return sorted(session.title for session in scope.sessions.list())


@pytest.mark.parametrize("sort_keys", [False, True])
@pytest.mark.parametrize(
    ("export", "chats"),
    [(TELEGRAM_CHAT, ["Bees"]), ([TELEGRAM_CHAT], ["Bees"]), (TELEGRAM_ACCOUNT, ["Bees", "Old"])],
)
def test_telegram_of_one_chat_or_a_whole_account(alice, export, chats, sort_keys):
    content = json.dumps(export, indent=1, sort_keys=sort_keys)
    report = load(alice, content, "result.json")
    assert (report.formats, report.broken, titles(alice)) == ({"telegram": 1}, 0, chats)
    assert spoken(alice, "telegram-42") == BEES
    first = alice.session("telegram-42").messages()[0]
    assert (first.role, first.at) == ("user", datetime(2024, 5, 7, 12, 0, 2, tzinfo=UTC))
    assert load(alice, content, "result.json").added == {}


def test_a_telegram_chat_may_be_longer_than_any_one_record(alice, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK", 4500)
    monkeypatch.setattr(json_stream, "LONGEST_RECORD", 10_000)
    chat = {"id": 42, "messages": [telegram_says(n, "Bo", f"Note {n}") for n in range(300)]}
    content = json.dumps({"chats": {"list": [chat]}}, indent=1).replace('"Note 7"', "oops")
    report = load(alice, content[:-100], "result.json")
    assert words(alice, "telegram-42") == [f"Note {n}" for n in range(299) if n != 7]
    invalid, cut = (problem.reason for problem in report.problems)
    assert "not valid JSON" in invalid
    assert "cut short" in cut


@pytest.mark.parametrize("form", ["folder", "zip", "zip of the folder"])
def test_slack(alice, tmp_path, form):
    files = SLACK | {"bees/attachments/F1-plan.txt": "Someone's upload"}
    files = {f"Team export/{name}": v for name, v in files.items()} if " " in form else files
    saved(tmp_path / "in", files if form == "folder" else {"slack.zip": zipped(files)})
    path = tmp_path / ("in" if form == "folder" else "in/slack.zip")
    report = alice.import_(path)
    assert (report.added, report.broken, titles(alice)) == (
        {"message": 5},
        0,
        ["Ana Reis, bo", "bees"],
    )
    assert spoken(alice, "slack-C1") == [
        ("Ana Reis", "@here @bo @U9 in #bees, see this (https://example.org/a)"),
        ("bo", "Yes & no: a < b?x=1&copy=2"),
        ("guest", "Hi"),
        ("Ana Reis", "Rich"),
    ]
    assert report.skipped["posts of bots"] == 1
    assert alice.import_(path).added == {}


def test_a_slack_channel_without_its_lists_goes_by_ids(alice, tmp_path):
    alice.import_(saved(tmp_path / "bees", {"2024-05-07.json": SLACK_DAY}))
    assert [name for name, _ in spoken(alice, "slack-bees")] == ["U1", "U2"]
    with pytest.raises(InvalidInput, match="Nothing to import"):
        load(alice, SLACK["users.json"], "users.json")


CHAT = (
    "17/04/25, 09:00 - Ana Reis 🐝: I'm allergic to peanuts.\n"
    "17/04/25, 09:01 - +44 7700 900123: I'm allergic to shellfish.\n"
    "17/04/25, 09:02 - Bo Lee: Noted\n17/04/25, 09:03 - Bo Park: Noted\n"
)


def own(scope):
    return [text for name, text in spoken(scope, "s") if name is None]


@pytest.mark.parametrize(
    ("me", "said"),
    [
        ("ana reis", ["I'm allergic to peanuts."]),
        ("Ana", ["I'm allergic to peanuts."]),
        (["+447700900123", "Bo Lee"], ["I'm allergic to shellfish.", "Noted"]),
    ],
)
def test_the_user_says_which_speaker_they_are(alice, me, said):
    report = load(alice, CHAT, "chat.txt", session="s", me=me)
    assert own(alice) == said
    assert report.speakers == {"+44 7700 900123": 1, "Ana Reis 🐝": 1, "Bo Lee": 1, "Bo Park": 1}


@pytest.mark.parametrize("me", ["Cy", "Bo", "?"])
def test_a_name_that_is_nobodys_or_two_peoples_is_refused(alice, me):
    with pytest.raises(InvalidInput, match=r"No single speaker.*'Bo Lee' \(1\)"):
        load(alice, CHAT, "chat.txt", me=me)
    assert alice.sessions.list() == []


def test_the_speaker_can_be_named_or_corrected_later(memory):
    alice = memory.user("alice")

    def again(**options):
        report = load(alice, CHAT, "chat.txt", session="s", **options)
        memory.flush()
        return report

    def statements():
        return [statement.text for statement in alice.statements.list()]

    again()
    assert again(me="Ana", dry_run=True).updated == {"message": 1}
    assert statements() == []
    assert again(me="+44 7700 900123").updated == {"message": 1}
    assert statements() == ["I'm allergic to shellfish."]
    report = again(me="Ana")
    assert (report.added, report.updated, report.unchanged) == ({}, {"message": 2}, {"message": 2})
    again()
    assert statements() == own(alice) == ["I'm allergic to peanuts."]
    assert alice.session("s").messages()[0].metadata["speaker"] == "Ana Reis 🐝"


def test_what_the_user_forwarded_is_not_their_own(alice):
    load(alice, TELEGRAM_CHAT, me="Ana Reis")
    assert spoken(alice, "telegram-42") == [(None, "I keep bees."), *BEES[1:]]


def test_telegram_chats_without_ids_or_types_stay_apart(alice):
    said = {"date_unixtime": "1715083200", "from": "Ana", "from_id": "user7", "text": "Hi all"}
    chats = [{"name": name, "messages": [said]} for name in ("Bees", "Goats")]
    assert load(alice, {"chats": {"list": chats}}, "result.json").added == {"message": 2}
    assert titles(alice) == ["Bees", "Goats"]


def test_what_is_attached_in_slack_is_counted_and_is_no_channel(alice):
    post = slack_says(1, "U1", "Look", files=[{"name": "a.png"}], attachments=[{"text": "Shared"}])
    files = {name: SLACK[name] for name in ("users.json", "channels.json")}
    files |= {"bees/2024-05-07.json": [post], "bees/canvas_in_the_conversation.json": [post]}
    report = load(alice, zipped(files), "team.zip")
    assert (report.sessions, sum(report.skipped.values())) == (("slack-C1",), 3)
