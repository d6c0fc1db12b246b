import pytest

from tests.transfer.samples import lines, load, saved, turns, words
from tests.transfer.transcripts import (
    AT,
    CODEX_ITEMS,
    GEMINI,
    GEMINI_HEADER,
    answer,
    claude_code,
    code_line,
    codex_header,
    codex_says,
    event,
    gemini_answer,
    gemini_says,
    use,
)
from wellkept._hooks.events import Event
from wellkept._resident.capture import capture, own_scope
from wellkept._transfer.report import Tally
from wellkept._transfer.transcripts import read_transcripts


def imported(scope, records, format):
    content = lines(*records)
    report = load(scope, content, "log.jsonl")
    assert (report.formats, report.broken, report.sessions) == ({format: 1}, 0, ("s1",))
    assert load(scope, content, "renamed.jsonl").added == {}
    return turns(scope, "s1")


def test_claude_code_pairs_parallel_calls_whose_results_fork_the_chain(alice):
    records = claude_code(
        code_line("user", "Why twice?"),
        code_line("assistant", [{"type": "thinking", "thinking": "Hmm"}], "m1"),
        code_line("assistant", [{"type": "text", "text": "Looking."}], "m1"),
        code_line("assistant", [use("t1", "Read", path="a.js")], "m1"),
        code_line("assistant", [use("t2", "Bash", command="npm test")], "m1"),
        code_line("user", [answer("t2", [{"type": "text", "text": "1 failed"}], is_error=True)]),
        code_line("user", [answer("t1", "go()<system-reminder>Mind</system-reminder>")])
        | {"parentUuid": "l3"},
        code_line("assistant", "It is called twice.", "m2"),
    )
    assert imported(alice, [{"type": "from-a-later-version"}, *records], "claude-code") == [
        "u: Why twice?",
        "a: Looking.",
        "Read(a.js) -> go()",
        "Bash(npm test) -> 1 failed",
        "a: It is called twice.",
    ]
    failed = [m.text for m in alice.session("s1").messages() if m.metadata.get("failed")]
    assert failed == ["1 failed"]


@pytest.mark.parametrize(
    "injected",
    [
        code_line("user", "Expanded command", isMeta=True),
        code_line("user", "What happened so far", isCompactSummary=True),
        code_line("user", "A subagent's task", isSidechain=True),
        code_line("user", "Agent finished", origin={"kind": "task-notification"}),
        code_line("user", "<command-name>/model</command-name>\n<command-args>x</command-args>"),
        code_line("user", "<local-command-stdout>Set</local-command-stdout>"),
        code_line("user", "<bash-stdout>I am tall</bash-stdout><bash-stderr></bash-stderr>"),
        code_line("user", "<system-reminder>\nCut short"),
        code_line("user", '<next-years-wrapper id="1">I am tall</next-years-wrapper>'),
        code_line("user", [{"type": "text", "text": "[Request interrupted by user for tool use]"}]),
        code_line("assistant", "API Error: 500", isApiErrorMessage=True),
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": "x"}},
        {"type": "system", "content": "Running a hook"},
    ],
    ids=range(13),
)
def test_claude_code_stores_nothing_that_the_client_wrote(alice, injected):
    records = claude_code(code_line("user", "Hi"), injected, code_line("assistant", "Hello"))
    assert sum(load(alice, lines(*records), dry_run=True).skipped.values()) == 1
    assert imported(alice, records, "claude-code") == ["u: Hi", "a: Hello"]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("<ide_selection>let a</ide_selection>Fix it", "Fix it"),
        ("Fix it\n<system-reminder>Mind</system-reminder>", "Fix it"),
        ("<my-button>Go</my-button> is dead", None),
        ("<div>Go</div>", None),
        ("<system-reminder> is a tag that I keep seeing", None),
        ("Strip `<system-reminder>x</system-reminder>` too", None),
    ],
)
def test_the_users_words_are_kept_beside_markup(alice, written, typed):
    load(alice, lines(*claude_code(code_line("user", written))))
    assert words(alice, "s1") == [typed or written]


def test_claude_code_follows_rewinds_compaction_and_queued_prompts(alice):
    queued = {"type": "queued_command", "prompt": "Also lint", "commandMode": "prompt"}
    records = claude_code(
        code_line("user", "One"),
        code_line("assistant", "Dropped", "m0"),
        code_line("assistant", "Two", "m1", parentUuid="l0"),
        code_line("user", "Rewound"),
        code_line("assistant", "Rewound too", "m2"),
        code_line("user", "Three", parentUuid="l2"),
        {"type": "system", "parentUuid": None, "logicalParentUuid": "l5"},
        {"type": "attachment", "attachment": queued},
        code_line("assistant", "Four", "m3", parentUuid="lost"),
    )
    expected = ["u: One", "a: Two", "u: Three", "u: Also lint", "a: Four"]
    assert imported(alice, records, "claude-code") == expected


@pytest.mark.parametrize("parent", [None, "l1"])
def test_claude_code_without_usable_parents_is_read_in_order(alice, parent):
    said = [code_line("user", "A"), code_line("assistant", "B"), code_line("user", "C")]
    records = [line | {"parentUuid": parent} for line in claude_code(*said)]
    assert imported(alice, records, "claude-code") == ["u: A", "a: B", "u: C"]


def test_a_resumed_conversation_is_one_session_with_its_own_title(alice, tmp_path):
    first = claude_code(code_line("user", "A"), code_line("assistant", "B"))
    more = code_line("user", "C", uuid="l2", parentUuid="l1", sessionId="s2", timestamp=AT)
    own = {"type": "summary", "summary": "Ours", "leafUuid": "l2"}
    other = {"type": "summary", "summary": "Another's", "leafUuid": "x"}
    subagent = claude_code(code_line("user", "Search", isSidechain=True))
    files = {"s1.jsonl": first, "s2.jsonl": [own, other, *first, first[1], more]}
    files["s1/subagents/agent-1.jsonl"] = subagent
    files["s1/tool-results/t1.txt"] = ["A tool's long output"]
    report = alice.import_(saved(tmp_path / "p", {k: lines(*v) for k, v in files.items()}))
    assert (report.formats, report.broken) == ({"claude-code": 3}, 0)
    assert [(session.id, session.title) for session in alice.sessions.list()] == [("s1", "Ours")]
    assert words(alice, "s1") == ["A", "B", "C"]


def test_a_transcript_that_is_still_being_written_gains_the_rest_later(alice):
    records = claude_code(
        code_line("user", "Test it"),
        code_line("assistant", [use("t1", "Bash", command="make")]),
        code_line("user", [answer("t1", "ok")]),
    )
    assert load(alice, lines(*records)[:-20]).broken == 1
    assert load(alice, lines(*records)).added == {"message": 1}
    assert turns(alice, "s1") == ["u: Test it", "Bash(make) -> ok"]


def test_a_call_with_huge_arguments_keeps_its_result(open_memory):
    alice = open_memory(max_text_bytes=1000).user("alice")
    call = code_line("assistant", [use("t1", "Write", content="é" * 900)])
    report = load(alice, lines(*claude_code(call, code_line("user", [answer("t1", "ok")]))))
    assert (report.broken, list(report.repaired.values())) == (0, [1])
    assert turns(alice, "s1")[0].endswith("éé) -> ok")


CODEX_TURNS = ["u: Go on", "shell(ls) -> a", "apply_patch(*** Begin) -> Done", "a: Yes"]


def old_event(kind, text):
    return event(f"{kind.lower()}_message", message=text)


def new_event(kind, text):
    return event("item_completed", item={"type": f"{kind}Message", "content": [{"text": text}]})


@pytest.mark.parametrize("as_event", [old_event, new_event, None])
def test_codex_gives_each_message_once(alice, as_event):
    records = [codex_header(), *CODEX_ITEMS]
    if as_event:
        asked, replied = as_event("User", "Go on"), as_event("Agent", "Yes")
        records[12:12] = [asked, replied]
        records[10:10] = [codex_says("user", "A warning of a later version"), replied]
        records[5:5] = [asked, event("token_count")]
    assert imported(alice, records, "codex") == [*CODEX_TURNS, "u: Go on", "a: Yes"]


def test_codex_of_before_the_wrapper(alice):
    header = {"id": "s1", "timestamp": AT, "instructions": None}
    records = [header, {"record_type": "state"}, *(line["payload"] for line in CODEX_ITEMS[:10])]
    assert imported(alice, records, "codex") == CODEX_TURNS
    assert {message.at.year for message in alice.session("s1").messages()} == {2025}


def test_codex_drops_rolled_back_turns_and_subagents(alice):
    back = event("thread_rolled_back", num_turns=1)
    assert imported(alice, [codex_header(), *CODEX_ITEMS, back], "codex") == CODEX_TURNS
    spawned = codex_header(id="s2", source={"subagent": "review"})
    assert load(alice, lines(spawned, *CODEX_ITEMS)).sessions == ()


GEMINI_TURNS = [
    *("u: /check", "a: Looking.", "sh(ls) -> a.py", "sh(make) -> ok", "u: See @a", "a: Fine.")
]


def test_gemini_cli_as_one_object(alice):
    assert imported(alice, [GEMINI_HEADER | {"messages": GEMINI}], "gemini-cli") == GEMINI_TURNS


def test_gemini_cli_as_lines_that_change_earlier_ones(alice):
    again = [message | {"id": f"new{message['id']}"} for message in GEMINI]
    records = [
        *(GEMINI_HEADER, *GEMINI[:2], gemini_says("2", "gemini", "Look"), *GEMINI[2:]),
        *(gemini_says("8", "user", "Oops"), gemini_says("9", "gemini", "?"), {"$rewindTo": "8"}),
        {"$patch": {"removeIds": ["1"]}},
        {"$set": {"summary": "Checks", "messages": again}},
    ]
    assert imported(alice, records, "gemini-cli") == GEMINI_TURNS
    assert alice.sessions.list()[0].title == "Checks"


def test_a_chat_that_gemini_cli_saved(alice):
    history = [
        ("user", {"text": "This is the Gemini CLI. We are setting up the context for our chat."}),
        ("model", {"text": "Got it. Thanks for the context!"}),
        ("user", {"text": "List"}),
        ("model", {"functionCall": {"name": "sh", "args": {"command": "ls"}}}),
        ("user", gemini_answer("sh-1", "a.py")),
    ]
    load(alice, [{"role": role, "parts": [part]} for role, part in history], "saved.json")
    assert turns(alice, "saved") == ["u: List", "sh(ls) -> a.py"]


def test_a_transcript_says_where_the_client_ran(tmp_path):
    files = {
        "claude.jsonl": lines(*claude_code(code_line("user", "Hi"))),
        "codex.jsonl": lines(codex_header(), *CODEX_ITEMS),
        "shop/chats/session-1.jsonl": lines(GEMINI_HEADER, *GEMINI),
    }
    saved(tmp_path, files | {"shop/.project_root": "/srv/shop\n"})
    found = [read for name in files for read in read_transcripts(tmp_path / name, Tally())]
    assert [(read.client_sessions, read.directory) for read in found] == [
        (("s1",), "/srv/shop")
    ] * 3
    assert found[2].directory_hash == "ab12"


def test_turns_that_are_private_or_that_the_hooks_captured_are_left_out(memory):
    texts = ["Fix it", "Fixed", "[private] My salary", "Noted", "Fix it", "Fixed again"]
    said = [code_line(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]
    shop = own_scope(memory, "default", "alice", "shop-1")
    capture(shop, Event("prompt", "claude-code", "s1", "shop-1", 0.0, "p1", text="Fix it"))
    alice, content = memory.user("alice"), lines(*claude_code(*said))
    report = load(alice, content)
    assert report.skipped == {"turns marked private": 1, "turns that the hooks captured": 1}
    assert words(alice, "s1") == ["Fix it", "Fixed again"]
    shop.session("s1").delete()
    assert load(alice, content).skipped["turns that the hooks captured"] == 2
