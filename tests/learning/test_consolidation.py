import json

import pytest

from tests.helpers import texts, together, user
from wellkept._language.sameness import may_merge
from wellkept._stores.links import related
from wellkept.errors import InvalidInput, ModelError, NotFound, WellkeptWarning
from wellkept.testing import ScriptedModel

NEAR = ("Likes long walks on the beach", "Enjoys long walks on the beach at dusk")
DIFFERENT = [
    ("Has a little money", "Has little money"),
    ("The project budget is 100 dollars", "The project budget is 200 dollars"),
    ("The project budget is $100", "The project budget is €100"),
    ("Keeps the freezer at -5 degrees", "Keeps the freezer at 5 degrees"),
    ("Takes a daily dose of 1.5 mg", "Takes a daily dose of 15 mg"),
    ("Takes a daily dose of .5 mg", "Takes a daily dose of 5 mg"),
    ("Takes a daily dose of 5 mg", "Takes a daily dose of 5 g"),
    ("The team meeting starts at 9 am", "The team meeting starts at 9"),
    ("Has two cats at home", "Has three cats at home"),
    ("Has 2 cats and 3 dogs", "Has 3 cats and 2 dogs"),
    ("Plays tennis with Ann", "Plays tennis with Anna"),
    ("Ann plays tennis weekly", "Bo plays tennis weekly"),
    ("Will plays tennis weekly", "Plays tennis weekly"),
    ("plays tennis with ann", "plays tennis with bo"),
    ("Ann reports to Bo", "Bo reports to Ann"),
    ("Takes vitamin A daily", "Takes vitamin daily"),
    ("Writes code in C", "Writes code in C++"),
    ("Plays tennis on mondays", "Plays tennis on fridays"),
    ("Likes spicy Thai food", "Doesn't like spicy Thai food"),
    ("Drinks black coffee", "No longer drinks black coffee"),
    ("Drinks black coffee", "Used to drink black coffee"),
    ("Is happy with the new office", "Is unhappy with the new office"),
    ("Likes tea but not coffee", "Likes coffee but not tea"),
    ("Ich mag grünen Tee", "Ich mag keinen grünen Tee"),
    ("我喜欢喝绿茶", "我不喜欢喝绿茶"),
]


def keeping(side, before=lambda: None):
    """A model that calls every pair a duplicate."""

    def reply(request):
        before()
        pairs = json.loads(request.messages[0]["content"])
        return {"verdicts": [{"pair": pair["pair"], "keep": side} for pair in pairs]}

    return ScriptedModel(default=reply)


def remember(scope, *stated, **options):
    return [scope.remember(text, **options) for text in stated]


def counts(report):
    return report.merged, report.linked, report.decayed, report.pruned


def test_duplicates_merge_and_the_originals_stay_in_history(memory, alice, clock):
    kept, *duplicates = remember(alice, "Likes green tea", "I really like green tea!")
    duplicates += remember(alice, "The user likes green tea.", pinned=True, category="preference")
    before = clock()
    report = memory.consolidate()
    assert [(merge.kept, merge.duplicate) for merge in report.merges] == [
        (kept.id, record.id) for record in duplicates
    ]
    (left,) = alice.facts.list()
    assert (left.id, left.pinned, left.category) == (kept.id, True, "preference")
    assert alice.facts.get(duplicates[0].id).replaced_by == kept.id
    assert len(alice.facts.list(as_of=before)) == len(alice.facts.list(known_at=before)) == 3


def test_learnings_and_entity_facts_merge_too(memory, alice):
    alice.tools().call("save_learning", {"text": "Retry the billing API."})
    vouched = alice.learnings.save("Retry billing API", origin="person")
    for name, text in (("Acme", "Sells anvils"), ("Acme", "Sells anvils."), ("Bo", "Sells anvils")):
        alice.entities.add_fact(name, text)
    assert memory.consolidate().merged == 2
    assert alice.learnings.list() == [vouched]
    assert [len(alice.entities.facts(name)) for name in ("Acme", "Bo")] == [1, 1]


@pytest.mark.parametrize(("first", "other"), DIFFERENT)
def test_the_guard_refuses_another_number_name_or_negation(first, other):
    assert not may_merge(first, other)
    assert not may_merge(other, first)


def test_not_even_a_willing_model_merges_those(open_memory):
    memory = open_memory(model=keeping("a"))
    for number, pair in enumerate([*DIFFERENT, NEAR]):
        remember(memory.user(f"user {number}"), *pair)
    assert memory.consolidate(use_model=True).merged == 1
    assert texts(memory.user(f"user {len(DIFFERENT)}").facts.list()) == [NEAR[0]]


@pytest.mark.parametrize(
    "pair",
    [
        ("Likes green tea", "Liked green tea"),
        ("Flies to Oslo", "Flies from Oslo"),
        ("Is a vegetarian", "Was a vegetarian"),
        NEAR,
    ],
)
def test_without_a_model_only_wording_may_differ(memory, alice, pair):
    remember(alice, *pair)
    assert memory.consolidate().merged == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"key": "a"}, {}),
        ({"ttl": 60}, {}),
        ({"category": "a"}, {"category": "b"}),
        ({"metadata": {"a": 1}}, {}),
        ({"visibility": "project"}, {}),
    ],
)
def test_facts_that_are_filed_differently_stay_apart(memory, first, second):
    alice = memory.user("alice", project="p")
    alice.remember("Likes tea", **first)
    alice.remember("Likes tea.", **second)
    assert memory.consolidate().merged == 0


def test_one_persons_statement_never_merges_into_anothers(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    remember(alice, "Ship on Friday", "Ship on Friday.", visibility="project")
    remember(bob, "Ship on Friday.", "Ship on Friday!", visibility="project")
    assert memory.consolidate().merged == 0


def test_a_merged_facts_message_is_not_outdated_and_forget_takes_both(memory, alice):
    said = alice.session("s").add([user("I like green tea"), user("Green tea is my favourite")])
    kept = alice.remember("Likes green tea", source=said[0].id)
    duplicate = alice.remember("Likes green tea.", source=said[1].id)
    memory.consolidate()
    recalled = alice.context("Which green tea?", kinds=["message"]).recalled
    assert "favourite" in recalled
    assert "outdated" not in recalled
    alice.forget(kept.id)
    assert alice.search("green tea") == []
    with pytest.raises(NotFound):
        alice.facts.get(duplicate.id)


def test_a_dry_run_changes_nothing_and_reports_the_same(memory, alice, clock):
    remember(alice, "Likes green tea", "Likes green tea.", "Grows green tea")
    alice.remember("Is in a meeting", ttl=60)
    clock.advance(minutes=2)
    events, before = [], alice._access.find(None)
    memory.events.subscribe(events.append)
    dry = memory.consolidate(dry_run=True)
    assert (events, alice._access.find(None)) == ([], before)
    real = memory.consolidate()
    assert (counts(dry), counts(real), dry.merges) == ((1, 1, 0, 1), (1, 1, 0, 1), real.merges)
    assert counts(memory.consolidate()) == (0, 0, 0, 0)


def test_links_bring_related_records_into_the_context(memory, alice):
    fact, _ = remember(alice, "Runs the billing service in Frankfurt", "Has a dog")
    learning = alice.learnings.save("Restart the billing service slowly")
    assert memory.consolidate().linked == 1
    assert [record.id for record in related(alice._access, fact.id, None, 0)] == [learning.id]
    assert [item.id for item in alice.context("Frankfurt?").items] == [fact.id, learning.id]
    alice.forget(learning.id)
    assert alice.erase() == {"fact": 2}


def test_links_by_meaning(open_memory):
    memory = open_memory(embedder="local")
    alice = memory.user("alice")
    first, second, _ = remember(alice, "Owns a car", "Has an automobile", "Is allergic to nuts")
    assert memory.consolidate().linked == 1
    assert [record.id for record in related(alice._access, first.id, None, 0)] == [second.id]


def test_pruning_leaves_the_source_and_takes_copies_that_no_erase_would_find(memory, clock):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    (said,) = alice.session("s").add(user("We freeze deploys today"))
    alice.remember("Deploys are frozen", visibility="project", ttl=60, source=said.id)
    lasting = alice.remember("Has a dog", ttl=6000)
    chat = bob.session("s")
    chat.add([user("Next"), *bob.context("Are deploys frozen?").messages()])
    assert "frozen" in str(chat.history())
    clock.advance(minutes=2)
    assert memory.consolidate().pruned == 1
    assert "frozen" not in str(chat.history())
    assert texts(alice.search("deploys")) == ["We freeze deploys today"]
    assert alice.facts.list() == [lasting]


def test_it_covers_a_user_a_tenant_or_all(memory):
    for name, tenant in (("a", "default"), ("b", "default"), ("a", "x"), ("b", "x"), ("a", "y")):
        remember(memory.user(name, tenant), "Likes tea", "Likes tea.")
    assert memory.consolidate(user="a").merged == 1
    assert len(memory.user("a").facts.list()) == 1
    assert memory.consolidate(tenant="x").merged == 2
    assert memory.consolidate(tenant="nobody").merged == 0
    assert memory.consolidate().merged == 2


def test_a_store_that_is_off_is_left_alone(open_memory, alice):
    remember(alice, "Likes tea", "Likes tea.")
    assert counts(open_memory(disabled_stores={"facts"}).consolidate()) == (0, 0, 0, 0)


def test_the_model_chooses_which_text_stays(open_memory):
    memory = open_memory(model=(model := keeping("b")))
    alice = memory.user("alice")
    remember(alice, *NEAR)
    assert (memory.consolidate().merged, model.requests) == (0, [])
    assert [merge.by for merge in memory.consolidate(use_model=True).merges] == ["model"]
    assert texts(alice.facts.list()) == [NEAR[1]]


def test_a_pair_that_the_model_kept_is_not_asked_about_again(open_memory):
    memory = open_memory(model=(model := keeping("both")))
    remember(memory.user("alice"), *NEAR)
    assert [memory.consolidate(use_model=True).merged for _ in range(2)] == [0, 0]
    assert len(model.requests) == 1


@pytest.mark.parametrize("reply", ["", "no idea", {"verdicts": 3}, ModelError("down")])
def test_when_the_model_fails_the_rest_is_done_and_it_says_so(open_memory, reply):
    memory = open_memory(model=ScriptedModel([reply]))
    remember(memory.user("alice"), *NEAR, "Has a dog", "Has a dog.")
    with pytest.warns(WellkeptWarning, match="without the model"):
        report = memory.consolidate(use_model=True)
    assert (report.merged, report.linked, bool(report.model_error)) == (1, 1, True)


def test_verdicts_that_make_no_sense_merge_nothing(open_memory):
    verdicts = [{"pair": 7, "keep": "a"}, {"pair": 1, "keep": ["a"]}, "a"]
    memory = open_memory(model=ScriptedModel([{"verdicts": verdicts}]))
    remember(memory.user("alice"), *NEAR)
    assert memory.consolidate(use_model=True).merged == 0


def test_use_model_needs_a_model(memory):
    with pytest.raises(InvalidInput, match="model"):
        memory.consolidate(use_model=True)


@pytest.mark.parametrize(
    ("meanwhile", "left"),
    [
        (lambda alice, facts: alice.facts.update(facts[1].id, pinned=True), [(NEAR[0], True)]),
        (lambda alice, facts: alice.forget(facts[0].id), [(NEAR[1], False)]),
        (lambda alice, facts: alice.facts.retract(facts[0].id), [(NEAR[1], False)]),
        (lambda alice, facts: alice.erase(), []),
    ],
)
def test_a_write_while_the_model_thinks_is_not_lost(open_memory, alice, meanwhile, left):
    facts = remember(alice, *NEAR)
    open_memory(model=keeping("a", lambda: meanwhile(alice, facts))).consolidate(use_model=True)
    assert [(record.text, record.pinned) for record in alice.facts.list()] == left
    assert left or alice._access.find(None) == []


def test_consolidations_and_writers_side_by_side(memory, alice):
    def work(number):
        for step in range(6):
            if number < 2:
                memory.consolidate()
            else:
                alice.remember(f"Owns shed {step}" + "!" * number)

    together(5, work)
    memory.consolidate()
    assert sorted(record.text.rstrip("!") for record in alice.facts.list()) == [
        f"Owns shed {step}" for step in range(6)
    ]
    assert len(alice._access.find("fact")) == 18


def test_stale_patterns_decay_once(memory, alice, clock):
    alice.patterns.record("import", "Read the file in chunks")
    assert memory.consolidate().decayed == 0
    clock.advance(days=45)
    assert [memory.consolidate(dry_run=dry).decayed for dry in (True, False, False)] == [1, 1, 0]


@pytest.mark.parametrize(
    "pair",
    [
        NEAR,
        ("Doesn't eat meat", "Does not eat any meat"),
        ("Works at Acme as a chemist", "Is a chemist at Acme"),
        ("Has 2 cats", "Owns 2 cats"),
    ],
)
def test_the_guard_lets_other_wordings_through(pair):
    assert may_merge(*pair)
