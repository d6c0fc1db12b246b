"""A folder that is imported again stays in step."""

import shutil

import pytest

from tests.helpers import cli
from tests.transfer.samples import load, saved, zipped
from wellkept.errors import InvalidInput, NotFound

HOUSE = {
    "boiler.md": "The boiler is serviced by Hartley Heating.",
    "out/bins.md": "Bins on Monday.",
}


def stored(scope):
    files = scope.files.list()
    return {file.path.removeprefix("/memories/"): scope.files.get(file.id).text for file in files}


@pytest.fixture
def house(alice, tmp_path):
    alice.import_(folder := saved(tmp_path / "house", HOUSE))
    return folder


def test_a_changed_note_is_updated_even_back_to_an_earlier_text(alice, house):
    for text in ("Serviced by Okafor.", HOUSE["boiler.md"]):
        report = alice.import_(saved(house, {"boiler.md": text}))
        assert (report.updated, report.unchanged) == ({"file": 1}, {"file": 1})
        assert stored(alice) == {**HOUSE, "boiler.md": text}


def test_a_note_is_the_same_however_it_is_reached_and_wherever_it_was_moved(
    alice, house, monkeypatch
):
    alice.files.rename("out/bins.md", "waste.md")
    saved(house, {"out/bins.md": "Bins on Friday."})
    monkeypatch.chdir(house / "out")
    assert alice.import_("bins.md").updated == {"file": 1}
    assert alice.import_("..").unchanged == {"file": 2}
    assert stored(alice)["waste.md"] == "Bins on Friday."


def test_what_is_gone_is_reported_and_deleted_only_when_asked(alice, house):
    (house / "boiler.md").unlink()
    for options, deleted in (({}, {}), ({"prune": True, "dry_run": True}, {"file": 1})):
        report = alice.import_(house, **options)
        assert (report.gone, report.deleted) == (("/memories/boiler.md",), deleted)
        assert stored(alice) == HOUSE
    assert alice.import_(house, prune=True).deleted == {"file": 1}
    assert "Hartley" not in alice.context("Who services the boiler?").text
    assert alice.import_(house).gone == ()


def test_a_note_that_is_now_empty_or_ignored_is_gone(alice, house):
    saved(house, {"boiler.md": "\n", ".gitignore": "out/", "new.md": "New"})
    alice.import_(house, prune=True)
    assert stored(alice) == {"new.md": "New"}


def test_pruning_spares_all_that_did_not_come_from_the_folder_as_it_is(memory, alice, bob, house):
    shop = memory.user("alice", project="shop")
    for other in (bob, shop):
        other.import_(house)
    saved(house, {".hidden/rules.md": "Rules", "edited.md": "Old", "scan.html": "<p>Scan"})
    alice.import_(
        [house, house / ".hidden/rules.md", saved(house.with_name("house2"), {"a.md": "A"})]
    )
    alice.files.write("edited.md", "Mine now")
    alice.files.write("out/own.md", "Own")
    saved(house, {"scan.html": b"%PDF-1.4 damaged"})
    for name in ("boiler.md", "edited.md", "../house2/a.md"):
        (house / name).unlink()
    report = alice.import_(house, prune=True)
    assert (report.gone, report.broken) == (("/memories/boiler.md",), 1)
    assert stored(alice).keys() == {
        "a.md",
        "edited.md",
        "out/bins.md",
        "out/own.md",
        "rules.md",
        "scan.html",
    }
    assert stored(bob) == HOUSE and "boiler.md" in stored(shop)


def test_a_folder_that_is_missing_or_empty_deletes_nothing(alice, house, tmp_path):
    shutil.rmtree(house)
    with pytest.raises(NotFound):
        alice.import_(house, prune=True)
    saved(house, {".DS_Store": "x", "empty.md": ""})
    with pytest.raises(InvalidInput, match="Nothing to import"):
        alice.import_(house, prune=True)
    other = saved(tmp_path / "other", {"a.md": "A"})
    assert alice.import_([house, other], prune=True).deleted == {}
    with pytest.raises(InvalidInput, match="Only a folder or a zip"):
        alice.import_(other / "a.md", prune=True)
    assert stored(alice) == {**HOUSE, "a.md": "A"}


def test_a_folder_that_was_moved_keeps_its_notes(alice, house):
    moved = house.rename(house.with_name("home"))
    assert alice.import_(moved).unchanged == {"file": 2}
    (moved / "boiler.md").unlink()
    assert alice.import_(moved, prune=True).deleted == {"file": 1}


def test_a_note_that_an_earlier_release_imported_is_recognised(alice, tmp_path):
    alice.files.write("boiler.md", HOUSE["boiler.md"])
    alice.files.write("boiler.md", "Edited since")
    alice.files.write("out/bins.md", "Another note of that name")
    folder = saved(tmp_path / "house", HOUSE)
    assert alice.import_(folder).unchanged == {"file": 1}
    assert stored(alice) == {
        "boiler.md": "Edited since",
        "out/bins.md": "Another note of that name",
        "house/out/bins.md": HOUSE["out/bins.md"],
    }


def test_a_zip_stays_in_step_by_its_name(alice):
    load(alice, zipped(HOUSE), "house.zip")
    load(alice, zipped({"boiler.md": "Of the office"}), "office.zip")
    report = load(alice, zipped({"boiler.md": "New"}), "house.zip", prune=True)
    assert (report.updated, report.deleted) == ({"file": 1}, {"file": 1})
    assert stored(alice) == {"boiler.md": "New", "office/boiler.md": "Of the office"}


def test_the_parts_of_a_note_that_has_shrunk_go(open_memory, tmp_path):
    alice = open_memory(max_text_bytes=100).user("alice")
    assert alice.import_(saved(tmp_path / "n", {"a.md": "word " * 50})).added == {"file": 3}
    assert alice.import_(saved(tmp_path / "n", {"a.md": "Short"})).deleted == {"file": 2}
    assert stored(alice) == {"a.md": "Short"}


@pytest.fixture
def projects(tmp_path):
    runners = {"shop": "pytest", "blog": "vitest"}
    return {
        name: saved(tmp_path / name, {"CLAUDE.md": f"Run the tests with {runner}."})
        for name, runner in runners.items()
    }


def test_each_project_recalls_its_own_file(memory, projects):
    for name, folder in projects.items():
        memory.user("alice", project=name).import_(folder / "CLAUDE.md")
    for scope, expected in (
        (memory.user("alice", project="shop"), ["pytest"]),
        (memory.user("alice", project="blog"), ["vitest"]),
        (memory.user("bob", project="shop"), []),
    ):
        text = scope.context("How do I run the tests?").text
        assert [runner for runner in ("pytest", "vitest") if runner in text] == expected


@pytest.mark.parametrize("together", [True, False])
def test_without_projects_both_files_are_kept(alice, projects, together):
    folders = [*projects.values()]
    assert alice.import_(folders, dry_run=True).added == {"file": 2}
    for some in [folders] if together else folders:
        assert alice.import_(some).broken == 0
    assert alice.import_(saved(projects["blog"], {"CLAUDE.md": "Use jest."})).updated == {"file": 1}
    assert stored(alice) == {
        "CLAUDE.md": "Run the tests with pytest.",
        "blog/CLAUDE.md": "Use jest.",
    }


REPOSITORY = {
    ".gitignore": "/build/\n*.local.md\n!keep.local.md\ndocs/draft*\n!\n",
    "README": "Read me",
    "Makefile": "all:\n\ttrue\n",
    "src/app.py": "print(1)",
    "src/secrets.py": "import os",
    "src/build/rules.md": "Kept",
    "src/.gitignore": "\ufeff*.sql\r\n!own.local.md\r\n",
    "src/own.local.md": "Kept",
    "keep.local.md": "Kept",
    "schema.sql": "select 1",
    **dict.fromkeys(["build/out.md", "my.local.md", "docs/draft1.md", "src/dump.sql"], "Ignored"),
    **dict.fromkeys([".env", "id_rsa", "tls.pem", "config/secrets.yaml", "api_keys.txt"], "Key"),
    "deploy.txt": "-----BEGIN RSA PRIVATE KEY-----\nMIIE",
    "tsconfig.json": "{ // a comment\n}",
    "tests/chat.jsonl": '{"role": "user", "content": "I am a fixture"}',
    "logo.png": b"\x89PNG",
    "film.ts": b"G@\0\x10" * 99,
    "node_modules/left/index.js": "pad()",
    "app.min.js": "a()",
    "bundle.js": "a();" * 999,
    "pnpm-lock.yaml": "a: 1",
    "slides.pptx": zipped({"ppt/a.xml": "<a/>"}),
}
KEPT = {
    *("README", "Makefile", "schema.sql", "keep.local.md"),
    *("src/app.py", "src/secrets.py", "src/build/rules.md", "src/own.local.md"),
}


def test_of_a_repository_only_what_people_wrote_is_read(alice, bob, tmp_path):
    report = alice.import_(saved(tmp_path / "repo", REPOSITORY))
    assert stored(alice).keys() == KEPT and not report.broken
    assert report.skipped == {
        "data files of a code repository, which are read only if named": 2,
        "documents of a kind that is not read, such as .doc, .odt, .pptx and .xlsx": 1,
        "files of keys or passwords": 6,
        "files that .gitignore names": 3,
        "files that are not text, or are hidden": 4,
        "folders that .gitignore names": 1,
        "folders that are hidden, or that a program filled": 1,
        "generated files, such as lock files and minified code": 3,
    }
    load(bob, zipped(REPOSITORY), "repo.zip")
    assert stored(bob).keys() == KEPT


def test_a_repositorys_rules_reach_into_its_folders_unless_an_ignored_one_is_named(alice, tmp_path):
    more = {".git/info/exclude": "mine.md", "docs/mine.md": "No", "docs/guide.md": "Yes"}
    repository = saved(tmp_path / "repo", REPOSITORY | more)
    alice.import_([repository / "docs", repository / "build", repository / "my.local.md"])
    assert stored(alice).keys() == {"guide.md", "out.md", "my.local.md"}


def test_the_command_lists_what_is_gone(tmp_path):
    folder = saved(tmp_path / "house", HOUSE)
    command = ["import", folder, "--db", tmp_path / "a.db", "--embedder", "none"]
    cli(*command)
    (folder / "boiler.md").unlink()
    assert (
        "(--prune deletes them): 1 file\n  /memories/boiler.md" in cli(*command, "--dry-run").stdout
    )
    pruned = cli(*command, "--prune")
    assert pruned.returncode == 0 and "Deleted 1 file." in pruned.stdout
