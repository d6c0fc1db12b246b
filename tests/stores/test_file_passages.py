"""A long file is found, and shown, by its passages."""

import io

import pytest

from tests.helpers import user
from wellkept._stores.files.splitting import split_file

FILLER = "Nothing in this sentence bears on anything that is asked. " * 12
MANUAL = f"""# Kettle

{FILLER}

## Care

### Descaling

Descale with citric acid monthly.

### Filter

{FILLER}

## Warranty

The warranty lasts for three years.
"""
BOTH = "How do I descale it, and how long is the warranty?"


def lines(scope, message, **options):
    return [item.text.split(" ", 2)[2] for item in scope.context(message, **options).items]


def test_a_context_gives_each_passage_that_the_question_needs(alice):
    alice.files.write("kettle.md", MANUAL)
    assert sorted(lines(alice, BOTH)) == [
        "(/memories/kettle.md, Kettle > Care > Descaling) Descale with citric acid monthly.",
        "(/memories/kettle.md, Kettle > Warranty) The warranty lasts for three years.",
    ]
    found = alice.tools().call("memory_search", {"query": BOTH}).content
    assert "Care > Descaling) Descale" in found and "Warranty) The warranty" in found


def test_a_search_gives_each_file_once_with_its_best_passage(alice):
    ids = {alice.files.write(f"{n}.md", MANUAL * (40 if n == 0 else 1)).id for n in range(4)}
    hits = alice.search("warranty", kinds=["file"])
    assert {hit.id for hit in hits} == ids and len(hits) == 4
    assert {(hit.kind, hit.passage, hit.place) for hit in hits} == {
        ("file", "The warranty lasts for three years.", "Kettle > Warranty")
    }
    assert MANUAL in [hit.text for hit in hits]
    assert alice.search("warranty", kinds=["fact"]) == []


def test_the_middle_of_a_long_file_is_found_by_meaning(open_memory):
    memory = open_memory(embedder="local")
    rows = [f"## Part {n}\n\nBolt {n} takes torque {n * 7}." for n in range(80)]
    rows.insert(41, "## Misc\n\nStaff may bring their dogs to the office on Fridays.")
    memory.user("alice").files.write("handbook.md", "\n\n".join(rows))
    memory.flush()
    [line] = lines(memory.user("alice"), "Are pets allowed at work?")
    assert line.endswith("Misc) Staff may bring their dogs to the office on Fridays.")


def test_a_manual_neither_floods_a_context_nor_raises_the_bar_for_facts(alice):
    alice.remember("Has an old bicycle with a basket")
    question = "Should I oil or replace my bicycle chain, brakes and gears?"
    [fact] = [item.id for item in alice.context(question, kinds=["fact"]).items]
    steps = (f"## Step {n}\n\n{'Replace' if n < 9 else 'Turn'} bolt {n}." for n in range(900))
    alice.files.write("lathe.md", "\n\n".join(steps))
    assert [hit.id for hit in alice.search(question, kinds=["fact"]) if hit.relevant] == [fact]
    assert len(lines(alice, "Could I replace basil?", kinds=["file"])) <= 2


def test_passages_follow_an_edit_a_rename_and_an_expiry(alice, clock):
    alice.files.write("kettle.md", MANUAL)
    alice.files.write("kettle.md", MANUAL.replace("three years", "five years"), ttl=60)
    alice.files.rename("kettle.md", "home/urn.md")
    assert lines(alice, "warranty") == [
        "(/memories/home/urn.md, Kettle > Warranty) The warranty lasts for five years."
    ]
    clock.advance(seconds=61)
    assert alice.search("warranty") == alice.search("descale") == []


def test_a_file_may_shrink_and_grow(alice):
    for text, passage in ((MANUAL, True), ("No warranty.", False), (MANUAL, True)):
        alice.files.write("kettle.md", text)
        [hit] = alice.search("warranty")
        assert (hit.text, bool(hit.passage), len(lines(alice, "warranty"))) == (text, passage, 1)


def test_a_session_gets_a_passage_once_and_loses_it_with_the_file(alice):
    file, chat = alice.files.write("kettle.md", MANUAL), alice.session("s")
    chat.add(user(alice.context("How long is the warranty?", session=chat).recalled + "\nHello"))
    [line] = lines(alice, BOTH, session=chat)
    assert "citric acid" in line
    alice.files.write("kettle.md", MANUAL.replace("three", "five"))
    assert "five years" in alice.context("How long is the warranty?", session=chat).text
    alice.forget(file.id)
    assert "three years" not in str(chat.history()) and alice.search("descale") == []


def test_an_export_holds_the_file_alone_and_a_restore_finds_its_passages(alice, bob):
    alice.files.write("kettle.md", MANUAL)
    expected = lines(alice, BOTH)
    assert alice.export_to(export := io.BytesIO()) == {"file": 1} == alice.erase()
    assert bob.import_(io.BytesIO(export.getvalue())).added == {"file": 1}
    assert lines(bob, BOTH) == expected


def test_a_shared_files_passages_go_with_their_author(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    alice.files.write("@project/kettle.md", MANUAL)
    assert lines(bob, "warranty")[0].startswith("(project, by alice) (/memories/@project/kettle.md")
    assert alice.erase() == {"file": 1} and lines(bob, "warranty") == []


def test_no_passage_holds_half_of_a_private_key(alice):
    body = "\n".join(f"kettle{n:02}" + "Ab3/" * 14 for n in range(25))
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----"
    alice.files.write("deploy.md", f"The deploy key:\n{key}\n{FILLER}")
    text = alice.context("deploy key kettle20").text
    assert "[redacted]" in text and "Ab3/" not in text


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.md", "Top\n===\n\nSub\n---\n\n{}", "Top > Sub"),
        ("a.md", "---\ntitle: x\n---\n# Top ##\n```sh\n# no heading\n```\n{}", "Top"),
        ("a.md", "# C#\n\nOne line\nand two\n---\n{}", "C#"),
        ("a.rst", "=====\nTop\n=====\n\nSub\n~~~\n\nOther\n~~~~~\n\n{}", "Top > Other"),
        ("a.adoc", "= Top\n\n== Sub\n{}", "Top > Sub"),
        ("a.org", "* Top\n** Sub\n{}", "Top > Sub"),
        ("a.tex", "\\section{{Top}}\n\\subsection*{{Sub}}\n{}", "Top > Sub"),
        ("a.pdf", "[Page 2]\n# Top\nOne\n[Page 7]\n{}", "page 7, Top"),
    ],
)
def test_headings_in_each_markup(name, text, place):
    assert split_file(name, text.format(FILLER))[-1].place == place


def test_a_table_repeats_its_header_and_no_word_is_lost():
    rows = "".join(f"| item{n} | {n}.50 |\n" for n in range(90))
    text = f"# Lonely\n# Prices\n\n| Item | Price |\n|---|---|\n{rows}\n"
    text += "x" * 700 + "\n\n" + "漢字。" * 300
    passages = split_file("a.md", text)
    assert all(p.text.startswith("| Item | Price |") for p in passages if "item" in p.text)
    whole = "".join(passage.text for passage in passages)
    assert all(f"| item{n} | {n}.50 |" in whole for n in range(90)) and "Lonely" in whole
    assert (whole.count("x"), whole.count("漢")) == (700, 300)
    assert max(len(passage.text) for passage in passages) < 600
