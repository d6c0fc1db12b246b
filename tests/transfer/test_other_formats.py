import gzip
import io
import json
import random
import tarfile
from datetime import UTC, date, datetime
from unittest.mock import patch

import pytest

from tests.helpers import assistant, texts, user
from tests.transfer.samples import as_bytes, chatgpt, lines, load, said, saved, words, zipped
from wellkept._transfer import sources
from wellkept.errors import InvalidInput, LimitExceeded, NotFound
from wellkept.testing import ScriptedModel

CHAT = [user("Café at 9?"), assistant("Yes")]
SAID = [("user", "Café at 9?"), ("assistant", "Yes")]
UNESCAPED = "\n".join(json.dumps(message, ensure_ascii=False) for message in CHAT)


def problems(report):
    return [str(problem) for problem in report.problems]


@pytest.mark.parametrize(
    "content",
    [
        CHAT,
        json.dumps(CHAT, indent=2)[:-1] + ",]",
        {"session": "chat", "messages": CHAT},
        "\n\n" + UNESCAPED.replace("\n", "\r\n \r\n"),
        *(
            UNESCAPED.encode(encoding)
            for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")
        ),
        gzip.compress(UNESCAPED.encode(), mtime=0),
        [{"Role": " USER", "Content": "Café at 9?"}, {"sender": "AI", "text": "Yes"}],
        f"```json\n// From my log\n{UNESCAPED}\n```",
        "role;content\nhuman;Café at 9?\nassistant;Yes",
    ],
    ids=range(13),
)
def test_messages_as_people_save_them(alice, content):
    assert (
        load(alice, content, "chat.csv" if str(content).startswith("role") else "chat.json").broken
        == 0
    )
    assert said(alice, "chat") == SAID


def test_repeated_messages_are_kept_and_a_grown_file_adds_its_new_ones(alice):
    load(alice, lines(user("Yes"), user("Yes")))
    assert load(alice, lines(user("Yes"), user("Yes"), user("Yes"))).added == {"message": 1}
    assert words(alice, "chat") == ["Yes"] * 3


def test_messages_keep_their_session_speaker_time_and_tool_calls(alice):
    call = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    turn = [
        assistant(None, tool_calls=[call]),
        {"role": "tool", "tool_call_id": "c", "content": ""},
    ]
    first = user("Hi", name="Al", timestamp=1_715_083_200_000, session_id=7)
    load(alice, lines(first, {"id": "t", "messages": [user("Go"), *turn]}))
    (hello,) = alice.session("7").messages()
    assert (hello.name, hello.at) == ("Al", datetime(2024, 5, 7, 12, tzinfo=UTC))
    assert alice.session("t").history() == [user("Go"), *turn]


def test_conversations_without_ids_stay_apart(alice):
    export = lines({"messages": CHAT}, {"messages": [CHAT[0], assistant("No")]})
    assert [words(alice, session)[1] for session in load(alice, export).sessions] == ["Yes", "No"]
    assert load(alice, export).added == {}


def test_an_import_asks_no_model(open_memory):
    memory = open_memory(model=ScriptedModel(), background_jobs=False)
    load(memory.user("alice"), [user("I keep bees in Porto."), assistant("Nice")] * 40)
    assert memory.jobs.list() == []


def test_a_broken_record_is_reported_and_the_rest_is_kept(alice):
    bad = ['{"role": "user", "content": "cut', {"role": "king", "content": "?"}, 7, "{" * 9]
    report = load(alice, lines(CHAT[0], *bad, user("x", at="soon"), CHAT[1]), "chat.jsonl")
    assert said(alice, "chat") == SAID
    assert [problem.place for problem in report.problems] == [f"line {n}" for n in range(2, 7)]
    assert "chat.jsonl, line 3: The role 'king' is not known" in problems(report)[1]


@pytest.mark.parametrize("chunk", [4500, 2**20])
def test_a_broken_item_or_a_cut_spares_the_other_conversations(alice, monkeypatch, chunk):
    monkeypatch.setattr(sources, "CHUNK", chunk)
    good = [
        json.dumps(chatgpt(f"c{n}", '"é]\\' * 300 * n), ensure_ascii=False) for n in range(1, 9)
    ]
    deep = '{"a":' + "[" * 100_000 + "]" * 100_000 + "}"
    report = load(alice, f'[{good[0]}, {{"a": oops}}, {deep}, {", ".join(good[1:])}'[:-50])
    assert report.sessions == tuple(f"c{n}" for n in range(1, 8))
    assert words(alice, "c7") == ['"é]\\' * 2100]
    invalid, nested, cut = problems(report)
    assert "item 2: It is not valid JSON" in invalid
    assert "nested too deeply" in nested
    assert "item 10 on can be read. The JSON is cut short" in cut


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "", "a.json is empty"),
        ("a.json", "<html>", "a.json, line 1: It is not valid JSON"),
        ("a.json", {"weather": "fine"}, "a.json holds nothing that wellkept can import"),
        ("a.csv", "\n\n", "a.csv is empty"),
        ("a.csv", "text\nHello".encode("utf-16")[:-1], "not valid utf-16 text"),
        ("a.zip", zipped({"a.md": "Note"})[:-30], "a.zip: It cannot be read"),
        ("a.xlsx", zipped({"[Content_Types].xml": ""}), "Save it as CSV"),
    ],
    ids=range(7),
)
def test_a_refusal_names_the_file_and_the_cause(alice, name, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        load(alice, content, name)


@pytest.mark.parametrize(
    ("name", "content", "found"),
    [
        ("a.csv", "name,age\nAnn,3", "'name', 'age'"),
        ("a.csv", '\nrole; "said"\nuser;Well, yes, no', "'role', 'said'"),
        ("a.tsv", "name\tage\nAnn\t3", "'name', 'age'"),
        ("a.csv", "Likes tea\nLikes rum", "'Likes tea'"),
        ("a.csv", ",".join("abcdefghijkl"), f"{', '.join(map(repr, 'abcdefghij'))} and 2 more"),
    ],
    ids=range(5),
)
def test_a_table_without_a_text_column_is_told_what_it_has_and_needs(alice, name, content, found):
    with pytest.raises(InvalidInput) as refusal:
        load(alice, content, name)
    assert str(refusal.value).endswith(
        f"{name}: It has no column of text. Its first row has {found}. Give the column to import "
        "one of these names: text, fact, memory, content, statement, note, message."
    )


def test_such_a_table_in_a_folder_is_only_skipped(alice, tmp_path):
    saved(tmp_path / "notes", {"ages.csv": "name,age\nAnn,3", "facts.csv": "text\nLikes tea"})
    report = alice.import_(tmp_path / "notes")
    assert (report.added, report.broken) == ({"fact": 1}, 0)


def test_a_bad_path_stops_the_import_before_it_writes(alice, tmp_path):
    saved(tmp_path, {"chat.json": CHAT})
    with pytest.raises(NotFound, match="missing"):
        alice.import_([tmp_path / "chat.json", tmp_path / "missing"])
    assert alice.sessions.list() == []


@pytest.mark.parametrize("packed", [True, False])
def test_shards_are_read_and_uploads_beside_them_are_not(alice, tmp_path, packed):
    files = {f"x/conversations-00{n}.json": [chatgpt(f"c{n}", "Hi")] for n in range(2)}
    files |= {"x/file-1.csv": "text\nUploaded", "x/user.json": {"id": 1}, "x/a.png": b"\x89PNG"}
    folder = saved(tmp_path / "in", {"export.zip": zipped(files)} if packed else files)
    report = alice.import_(folder / "export.zip" if packed else folder)
    assert (report.sessions, report.added, report.broken) == (("c0", "c1"), {"message": 2}, 0)
    assert sum(report.skipped.values()) == 3


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda note: zipped({"a.md": note})])
def test_the_size_limit_counts_unpacked_bytes(alice, pack):
    with pytest.raises(LimitExceeded, match="10,000 bytes"):
        load(alice, pack(b"a" * 20_000), "a.md", max_bytes=10_000)


@pytest.mark.parametrize(
    "content",
    [
        'Text,Key,Valid from,Importance\n"Tea, green",drink,2024-05-07,0.9\n',
        "My facts;;\n\nfact;KEY;date;importance\n;;;\nTea, green;drink;7.5.2024;0,9",
        "sep=\t\nkey\t text \tvalid_from\timportance\ndrink\tTea, green\tMay 7, 2024\t90%",
        'text, key, since, importance\n"Tea, green" , drink, 45419, .9,,\n',
    ],
)
def test_a_table_of_facts(alice, content):
    assert load(alice, content, "facts.csv").broken == 0
    (fact,) = alice.facts.list()
    assert (fact.text, fact.key, fact.importance) == ("Tea, green", "drink", 0.9)
    assert fact.valid_from == datetime(2024, 5, 7, tzinfo=UTC)


def test_broken_rows_are_reported_by_line(alice):
    table = 'text,key\n"Open,a\nTea, green,b\n"Two\nlines",c\n,d\nLast,e\n'
    report = load(alice, table, "facts.csv")
    assert texts(alice.facts.list()) == ["Two\nlines", "Last"]
    assert [problem.place for problem in report.problems] == ["line 2", "line 3", "line 6"]


@pytest.mark.parametrize(
    ("dates", "order", "first"),
    [
        (["01/02/2024", "25/02/2024"], None, date(2024, 2, 1)),
        (["01/02/2024", "02/25/2024"], None, date(2024, 1, 2)),
        (["01/02/24"], "mdy", date(2024, 1, 2)),
        (["2024-02-01 23:00 GMT-2"], None, date(2024, 2, 2)),
        (["20240201"], None, date(2024, 2, 1)),
    ],
)
def test_dates_are_read_by_the_evidence_or_the_option(alice, dates, order, first):
    table = lines("text,date", *(f"Fact {n},{day}" for n, day in enumerate(dates)))
    load(alice, table, "facts.csv", date_order=order)
    assert alice.facts.list()[0].valid_from.date() == first


def test_an_ambiguous_date_is_not_guessed(alice):
    with pytest.raises(InvalidInput, match=r"facts.csv, line 3: '01/02/2024'.*--date-order"):
        load(alice, "text,date\nA,2024-01-01\nB,01/02/2024", "facts.csv")
    assert alice.facts.list() == []


@pytest.mark.parametrize("time", ["May", "2024-13-05", "7 May 2024 9:00 IST", "2024", "31/02/2024"])
def test_a_doubtful_time_is_reported(alice, time):
    assert load(alice, f"text,date\nA,{time}\nB,", "facts.csv").broken == 1
    assert texts(alice.facts.list()) == ["B"]


def test_facts_keep_their_history_and_a_second_import_reopens_nothing(alice):
    table = "text,key,date,until\nA,k,,\nB,k,,\nA,k,,\nIn Rome,,2020-01-01,2021-01-01\n"
    assert load(alice, table, "f.csv", dry_run=True).added == {"fact": 4}
    assert load(alice, table, "f.csv").added == {"fact": 4}
    alice.remember("C", key="k")
    assert load(alice, table, "f.csv").unchanged == {"fact": 4}
    assert texts(alice.facts.history("k")) == ["A", "B", "A", "C"]
    assert texts(alice.facts.list()) == ["C"]


def test_mem0(alice):
    tea = {"id": "1", "memory": "Likes tea", "user_id": "al", "run_id": "r", "metadata": {"a": 1}}
    tea |= {"created_at": "2024-05-07T05:00:00-07:00", "updated_at": None}
    old = {"memory": "In Rome", "user_id": "al", "expiration_date": "2020-01-01"}
    export = {
        "results": [tea, old, {"memory": "Likes rum", "user_id": "bo"}],
        "relations": [],
    }
    with pytest.raises(InvalidInput, match="2 accounts"):
        load(alice, export)
    assert load(alice, export, account="al").broken == 0
    (fact,) = alice.facts.list()
    assert (fact.text, fact.metadata) == ("Likes tea", {"a": 1, "run_id": "r"})
    assert fact.valid_from == datetime(2024, 5, 7, 12, tzinfo=UTC)
    again = load(alice, [{"memory": None}, tea])
    assert (again.added, again.problems[0].reason[:17]) == ({}, "It lacks 'memory'")


def test_mem0_relations(alice):
    relation = {"source": "al", "relationship": "lives_in", "target": "porto"}
    load(alice, {"results": [{"memory": "Lives in Porto"}], "relations": [relation]})
    assert [(edge.source, edge.target) for edge in alice.graph.query()] == [("al", "porto")]


def test_the_mcp_memory_server(alice):
    graph = lines(
        {"type": "_aim", "source": "mcp-knowledge-graph"},
        {"type": "relation", "from": "Ann", "to": "Acme", "relationType": "works at"},
        {"type": "relation", "from": "Ann", "to": "Initech", "relationType": "works at"},
        {"type": "entity", "name": "Ann", "entityType": "Person", "observations": ["Tall", "Kind"]},
        {"type": "comment"},
        {"type": "entity"},
    )
    dry, report = load(alice, graph, dry_run=True), load(alice, graph)
    assert dry.added == report.added == {"edge": 2, "entity": 3, "entity_fact": 2}
    assert problems(report) == ["chat.json, line 6: It has no 'name'."]
    assert alice.entities.get("ann").type == "person"
    assert sorted(texts(alice.entities.facts("Ann"))) == ["Kind", "Tall"]
    assert sorted(edge.target for edge in alice.graph.query(relation="works_at")) == [
        "Acme",
        "Initech",
    ]
    assert load(alice, graph).added == {}


def test_a_folder_of_notes(memory, tmp_path):
    alice = memory.user("alice", project="apollo")
    notes = {"a.md": "# Bees\r\n".encode("utf-16"), "x/b.txt": "Hives", "@project/c.md": "Mine"}
    folder = saved(tmp_path / "notes", {**notes, ".git/d.md": "No"})
    assert alice.import_(folder, dry_run=True).added == {"file": 3}
    assert alice.files.list() == []
    alice.import_(folder)
    assert alice.files.read("a.md").text == "# Bees\n"
    assert {file.visibility for file in alice.files.list()} == {"user"}
    alice.files.write("a.md", "Edited since")
    saved(folder, {"x/b.txt": "More hives"})
    report = alice.import_(folder)
    assert (report.updated, report.unchanged) == ({"file": 1}, {"file": 2})
    assert alice.files.read("a.md").text == "Edited since"


def test_names_in_an_archive_stay_inside_the_memory_folder(alice):
    load(alice, zipped({"../../etc/a.md": "One", "/memories/b.md": "Two"}), "notes.zip")
    assert [file.path for file in alice.files.list()] == ["/memories/b.md", "/memories/etc/a.md"]


def test_claude_memories(alice):
    export = {
        "account_uuid": "a",
        "conversations_memory": "Keeps bees",
        "project_memories": {"p1": "Ships in May"},
        "memory_files": [{"path": "/memories/me.md", "content": "Tall"}, {"path": "../x"}, {}],
    }
    assert load(alice, as_bytes([export])).broken == 1
    assert {file.path: alice.files.read(file.path).text for file in alice.files.list()} == {
        "/memories/claude/conversations.md": "Keeps bees",
        "/memories/claude/projects/p1.md": "Ships in May",
        "/memories/me.md": "Tall",
    }


def test_progress_rises_to_the_end(alice, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK", 4500)
    seen = []
    load(alice, [chatgpt(str(n), "word " * 1000) for n in range(9)], progress=seen.append)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1], len(set(seen)) > 10) == (0, 1, True)


@pytest.mark.parametrize(("cell", "pinned"), [("", True), ("no", False)])
def test_a_row_keeps_the_pin_of_its_key_unless_it_says_no(alice, cell, pinned):
    load(alice, "text,key,pinned,date\nTea,drink,yes,2024-01-01", "a.csv")
    load(alice, f"text,key,pinned,date\nCoffee,drink,{cell},2024-02-01", "b.csv")
    assert [(fact.text, fact.pinned) for fact in alice.facts.list()] == [("Coffee", pinned)]


def test_an_interrupted_import_goes_on_where_it_stopped(alice, monkeypatch):
    def interrupt(_done):
        if alice.sessions.list():
            raise KeyboardInterrupt

    monkeypatch.setattr(sources, "CHUNK", 4500)
    chat = "".join(f"17/04/25, 09:00 - Bo: {n % 7}\n" for n in range(800))
    with pytest.raises(KeyboardInterrupt):
        load(alice, chat, "chat.txt", session="s", progress=interrupt)
    report = load(alice, chat, "chat.txt", session="s")
    assert (report.unchanged, report.added) == ({"message": 500}, {"message": 300})
    assert words(alice, "s") == [str(n % 7) for n in range(800)]


@pytest.mark.parametrize("pack", [gzip.compress, lambda text: zipped({"a.json": text})])
def test_a_large_archive_that_is_packed_too_well_is_refused(alice, monkeypatch, pack):
    monkeypatch.setattr(sources, "_LARGE_UNPACKED", 500_000)
    assert load(alice, pack(as_bytes(CHAT) + b" " * 400_000)).added == {"message": 2}
    with pytest.raises(LimitExceeded, match="200 times its size"):
        load(alice, pack(as_bytes(CHAT) + b" " * 600_000))


def test_a_folder_may_hold_the_exports_of_several_products(alice, tmp_path):
    files = {"chatgpt/conversations.json": [chatgpt("c1", "Hi")], "chatgpt/up/a.md": "Uploaded"}
    files |= {"WhatsApp Chat with Bo.txt": "17/04/25, 09:00 - Bo: Hi", "plan.md": "Mine"}
    report = alice.import_(saved(tmp_path / "in", files))
    assert report.formats == {"chatgpt": 1, "notes": 1, "whatsapp": 1}


def test_a_chat_that_was_exported_as_html_gets_a_hint(alice):
    page = '<html><body><div class="message default clearfix" id="message1">Hi</div></body></html>'
    (hint,) = load(alice, page, "messages.html").repaired
    assert "export JSON" in hint


def test_a_tar_archive_is_refused_with_what_to_do(alice):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("Takeout/a.json"))
    with pytest.raises(InvalidInput, match="but not a zip"):
        load(alice, packed.getvalue(), "takeout.tgz")


def test_a_zip_inside_a_zip_is_not_unpacked_again_for_each_file(alice, tmp_path):
    class Counted(io.FileIO):
        total = 0

        def read(self, size=-1):
            Counted.total += len(chunk := super().read(size))
            return chunk

    notes = {f"{n}.md": random.Random(n).randbytes(2000).hex() for n in range(40)}
    path = saved(tmp_path, {"a.zip": zipped({"b.zip": zipped(notes)})}) / "a.zip"
    with patch.object(type(path), "open", lambda self, _mode: Counted(self)):
        assert alice.import_(path, dry_run=True).added == {"file": 40}
    assert 1 <= Counted.total / path.stat().st_size < 3


def test_a_row_with_a_profiles_key_sets_that_field(alice):
    alice.profile.update(company="Acme")
    load(alice, "key,text\nprofile.company,Globex", "a.csv")
    assert alice.profile.get().company == "Globex"
