import pytest

from tests.helpers import texts, together, user
from wellkept import Grants
from wellkept._runtime.access import access_of
from wellkept._stores.learnings.learning import save_learning
from wellkept.errors import InvalidInput, NotFound, PermissionDenied, StoreDisabled

RULE = "Retry the billing API after two seconds"
EVERYWHERE = Grants(write={"user", "project", "agent", "tenant", "global"})


def extract(scope, text, visibility="user"):
    (said,) = scope.session("s").add(user(f"Note this: {text}"))
    with access_of(scope).write(visibility) as writer:
        record = save_learning(writer, text, origin="extraction", sources={said.id: text})
    return scope.learnings.get(record.id)


def test_found_by_meaning(semantic):
    semantic.learnings.save("Automobile repairs need a second quote")
    semantic.learnings.save("Spreadsheets should be sent as CSV")
    (found,) = semantic.learnings.search("fixing my car", limit=1)
    assert found.text.startswith("Automobile")


@pytest.mark.parametrize(
    ("visibility", "readers"),
    [
        ("user", []),
        ("project", ["project"]),
        ("agent", ["agent"]),
        ("tenant", ["project", "agent"]),
        ("global", ["project", "agent", "stranger"]),
    ],
)
def test_each_visibility_reaches_its_readers(memory, visibility, readers):
    alice = memory.user("alice", agent="a", project="p", grants=EVERYWHERE)
    saved = alice.learnings.save(RULE, visibility=visibility, origin="person")
    assert (saved.visibility, saved.origin, saved.author) == (visibility, "person", "alice")
    others = {
        "project": memory.user("bob", project="p"),
        "agent": memory.user("bob", agent="a"),
        "stranger": memory.user("alice", "other", agent="a", project="p"),
    }
    assert [name for name, scope in others.items() if scope.learnings.search("billing")] == readers
    assert [name for name, scope in others.items() if scope.learnings.list()] == readers


@pytest.mark.parametrize("visibility", ["tenant", "global"])
def test_wide_writes_need_a_grant(alice, visibility):
    with pytest.raises(PermissionDenied):
        alice.learnings.save(RULE, visibility=visibility)


def test_extraction_writes_only_to_the_user(memory):
    alice = memory.user("alice", project="p")
    with pytest.raises(PermissionDenied):
        extract(alice, RULE, "project")
    assert extract(alice, RULE).origin == "extraction"


def test_the_same_text_is_one_learning(alice):
    saved = together(8, lambda n: alice.learnings.save(RULE.upper() if n % 2 else f" {RULE}"))
    assert len({learning.id for learning in saved}) == len(alice.learnings.list()) == 1


def test_an_extracted_learning_goes_with_its_message_until_someone_vouches_for_it(alice):
    first, second = extract(alice, RULE), extract(alice, "Send CSV files")
    assert alice.learnings.save(RULE).origin == "code"
    for learning in (first, second):
        alice.forget(learning.source)
    assert texts(alice.learnings.list()) == [RULE]


def test_a_retired_learning_comes_back_by_saving_but_not_by_extraction(alice):
    learning = extract(alice, RULE)
    assert alice.learnings.retire(learning.id).retired_at is not None
    extract(alice, RULE)
    assert alice.learnings.list() == alice.learnings.search("billing") == []
    alice.learnings.save(RULE)
    assert [learning.origin for learning in alice.learnings.list(include_retired=True)] == [
        "code",
        "extraction",
    ]
    assert len(alice.learnings.list(origin="code")) == 1


def test_only_the_author_or_a_moderator_removes_a_shared_one(memory):
    saved = memory.user("alice", project="p").learnings.save(RULE, visibility="project")
    bob = memory.user("bob", project="p")
    for call in (bob.forget, bob.learnings.retire):
        with pytest.raises(PermissionDenied):
            call(saved.id)
    with pytest.raises(NotFound):
        memory.user("bob").learnings.get(saved.id)
    memory.user("bob", project="p", grants=Grants(moderate=True)).forget(saved.id)
    assert bob.learnings.list(include_retired=True) == []


def test_erase_leaves_what_a_teammate_also_saved(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    for scope, text in ((alice, RULE), (alice, "Send CSV files"), (bob, RULE)):
        scope.learnings.save(text, visibility="project")
    assert alice.erase() == {"learning": 1}
    assert [(learning.text, learning.author) for learning in bob.learnings.list()] == [
        (RULE, "bob")
    ]


def test_bad_input(alice):
    alice.learnings.save(RULE)
    recalled = alice.context("How do I retry the billing API?").recalled
    assert RULE in recalled
    for text, options in (
        (" ", {}),
        (None, {}),
        (recalled, {}),
        ("x", {"origin": "extraction"}),
        ("x", {"visibility": "project"}),
        ("x", {"visibility": "world"}),
    ):
        with pytest.raises(InvalidInput):
            alice.learnings.save(text, **options)
    assert texts(alice.learnings.list()) == [RULE]


def test_switched_off(open_memory, alice):
    alice.learnings.save(RULE)
    off = open_memory(disabled_stores={"learnings"}).user("alice")
    with pytest.raises(StoreDisabled):
        off.learnings.save(RULE)
    assert (off.search("billing"), off.context(RULE).text) == ([], "")
    assert not {"save_learning", "search_learnings"} & set(off.tools().names)
