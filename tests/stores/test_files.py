import pytest

from tests.helpers import texts, together
from wellkept import Grants
from wellkept._runtime.access import access_of
from wellkept._stores.files.tree import VERSIONS_KEPT
from wellkept.errors import (
    Conflict,
    InvalidInput,
    LimitExceeded,
    NotFound,
    PermissionDenied,
    StoreDisabled,
)


def paths(files):
    return [file.path.removeprefix("/memories/") for file in files]


@pytest.fixture
def team(memory):
    return memory.user("alice", project="apollo"), memory.user("bob", project="apollo")


@pytest.mark.parametrize("text", ["", " \n", "a\r\nb\x00c\n", "北京 café 🙂"])
def test_text_comes_back_exactly(alice, text):
    written = alice.files.write("notes/a.md", text)
    assert alice.files.read("/memories//notes/./a.md") == written == alice.files.get(written.id)
    assert (written.text, written.size, written.version) == (text, len(text.encode()), 1)


def test_overwriting_keeps_versions_and_only_the_last_is_searched(alice):
    first = alice.files.write("a.md", "the gate is green")
    alice.files.write("a.md", "the gate is purple")
    assert alice.files.write("a.md", "the gate is purple").version == 2
    assert texts(alice.files.versions("a.md")) == ["the gate is green", "the gate is purple"]
    assert texts(alice.files.versions("a.md", limit=1, offset=1)) == ["the gate is purple"]
    assert alice.files.read("a.md", version=1) == first
    assert alice.search("green") == []
    assert [(hit.id, hit.kind) for hit in alice.search("purple")] == [(first.id, "file")]
    with pytest.raises(NotFound):
        alice.files.read("a.md", version=3)


def test_the_oldest_versions_are_dropped(alice):
    for number in range(VERSIONS_KEPT + 3):
        alice.files.write("a.md", str(number))
    assert [file.version for file in alice.files.versions("a.md")] == [*range(3, VERSIONS_KEPT + 4)]


def test_one_of_many_writers_of_a_version_wins(alice):
    def write(number):
        try:
            return alice.files.write("a.md", str(number), expected_version=0).text
        except Conflict:
            return None

    assert [text for text in together(8, write) if text] == texts(alice.files.versions("a.md"))


def test_listing_is_by_whole_folder_names(alice):
    for path in ("b.md", "a/x/1.md", "ab/2.md", "a/%.md"):
        alice.files.write(path, "text")
    assert paths(alice.files.list()) == ["a/%.md", "a/x/1.md", "ab/2.md", "b.md"]
    assert paths(alice.files.list("a")) == ["a/%.md", "a/x/1.md"]
    assert paths(alice.files.list(limit=2, offset=1)) == ["a/x/1.md", "ab/2.md"]
    assert alice.files.delete("a") == 2
    assert paths(alice.files.list()) == ["ab/2.md", "b.md"]


def test_rename_moves_versions_and_the_searchable_name(alice):
    alice.files.write("old/a.md", "one")
    file = alice.files.write("old/a.md", "two")
    alice.files.rename("old", "recipes/thai")
    assert texts(alice.files.versions("recipes/thai/a.md")) == ["one", "two"]
    assert [hit.id for hit in alice.search("recipes")] == [file.id]
    assert alice.search("old") == []


def test_a_rename_that_makes_one_path_too_long_moves_nothing(alice):
    alice.files.write("d/a", "x")
    alice.files.write("d/" + "b" * 400, "x")
    with pytest.raises(LimitExceeded):
        alice.files.rename("d", "e" * 200)
    assert len(alice.files.list("d")) == 2


@pytest.mark.parametrize("how", ["delete", "forget"])
def test_removing_a_file_removes_its_versions(alice, how):
    alice.files.write("a.md", "one")
    file = alice.files.write("a.md", "two")
    alice.files.delete("a.md") if how == "delete" else alice.forget(file.id)
    assert alice.erase() == {}


def test_a_file_expires_with_its_versions(alice, clock):
    alice.files.write("a.md", "one")
    alice.files.write("a.md", "two")
    alice.files.write("a.md", "three", ttl=60)
    clock.advance(seconds=61)
    assert alice.files.list() == access_of(alice).find("file_version") == []
    assert alice.files.write("a.md", "anew").version == 1


def test_users_and_tenants_share_nothing(memory, alice, bob):
    alice.files.write("a.md", "hers")
    memory.user("alice", project="p").files.write("@project/a.md", "theirs")
    for other in (bob, memory.user("alice", tenant="other", project="p")):
        assert other.files.list() == []
        with pytest.raises(NotFound):
            other.files.read("a.md")
        with pytest.raises(NotFound):
            other.files.delete("a.md")


def test_a_teammate_reads_a_shared_file_but_cannot_change_it(memory, team):
    alice, bob = team
    alice.files.write("@project/docs/plan.md", "launch on Friday")
    bob.files.write("@project/docs/mine.md", "a note")
    shared = bob.files.read("@project/docs/plan.md")
    assert (shared.author, shared.visibility) == ("alice", "project")
    for change in (
        lambda: bob.files.write(shared.path, "launch never"),
        lambda: bob.files.rename(shared.path, "@project/x.md"),
        lambda: bob.files.delete("@project/docs"),
    ):
        with pytest.raises(PermissionDenied):
            change()
    assert len(alice.files.list()) == 2
    moderator = memory.user("mo", project="apollo", grants=Grants(moderate=True))
    assert moderator.files.delete("@project/docs") == 2


def test_shared_folders_follow_grants(memory, alice):
    with pytest.raises(PermissionDenied):
        alice.files.write("@tenant/a.md", "x")
    with pytest.raises(InvalidInput, match="no project"):
        alice.files.write("@project/a.md", "x")
    memory.user("admin", grants=Grants(write={"tenant"})).files.write("@tenant/a.md", "rules")
    assert alice.files.read("@tenant/a.md").text == "rules"
    assert memory.user("bob", grants=Grants(read={"user"})).files.list() == []


def test_a_rename_never_shares_earlier_drafts(team):
    team[0].files.write("a.md", "private")
    with pytest.raises(InvalidInput, match="who may read"):
        team[0].files.rename("a.md", "@project/a.md")


def test_erase_takes_shared_files_and_their_versions(team):
    alice, bob = team
    alice.files.write("@project/a.md", "one")
    alice.files.write("@project/a.md", "two")
    assert alice.erase() == {"file": 1, "file_version": 1}
    assert bob.files.list() == []


def test_context_shows_the_relevant_part_with_its_path(alice):
    alice.files.write("house.md", "Nothing of note.\n" * 300 + "The boiler is serviced in March.")
    recalled = alice.context("When is the boiler serviced?").recalled
    assert "(/memories/house.md)" in recalled
    assert "serviced in March" in recalled


def test_recalled_memory_is_not_copied_into_a_file(alice):
    alice.remember("The boiler is serviced in March")
    with pytest.raises(InvalidInput, match="recalled memory"):
        alice.files.write("a.md", alice.context("boiler serviced").recalled)


def test_switched_off(open_memory):
    alice = open_memory(disabled_stores={"files"}).user("alice")
    assert "memory" not in alice.tools().names
    with pytest.raises(StoreDisabled):
        alice.files.list()
