from collections import Counter

import pytest

from tests.helpers import together, user
from wellkept import Grants
from wellkept._runtime.access import access_of
from wellkept.errors import InvalidInput, NotFound, PermissionDenied

QUERY = "list the facilities in the north region"
KEY = "sk-" + "q7Zr2LmX9vTb4KcW8nYd3HsF"


def note(scope, parameters, outcome="success", times=1, query=QUERY, **more):
    for _ in range(times):
        entry = scope.tool_memory.record("find", parameters, query=query, outcome=outcome, **more)
    return entry


def advice(scope, query=QUERY, **context):
    best = scope.tool_memory.best("find", query=query, **context)
    return best and best.parameters


def test_one_success_is_advised_for_a_query_of_similar_length(alice):
    alice.tool_memory.record("list_facilities", {"limit": 10}, query="a" * 50, outcome="success")
    best = alice.tool_memory.best("list_facilities", query="b" * 60)
    assert (best.parameters, best.score) == ({"limit": 10}, 1)
    assert alice.tool_memory.best("another_tool", query="a" * 50) is None


def test_an_earlier_failure_of_another_set_does_not_count(alice):
    note(alice, {"limit": 1000}, "failure")
    assert advice(alice) is None
    note(alice, {"limit": 10}, times=3)
    assert advice(alice) == {"limit": 10}


def test_later_failures_of_another_set_do_not_count(alice):
    note(alice, {"limit": 10})
    note(alice, {"limit": 999}, "failure", times=2)
    assert advice(alice) == {"limit": 10}


def test_advice_needs_a_recent_score_of_the_threshold(alice):
    note(alice, {"limit": 1}, "partial", times=5)
    note(alice, {"limit": 10}, times=30)
    assert note(alice, {"limit": 10}, "failure").score == pytest.approx(0.7)
    assert advice(alice) == {"limit": 10}
    assert note(alice, {"limit": 10}, "failure").mean > 0.9
    assert advice(alice) is None


def test_one_lucky_success_does_not_beat_twenty(alice, clock):
    note(alice, {"limit": 10}, times=20)
    note(alice, {"limit": 10}, "partial")
    clock.advance(days=30)
    note(alice, {"limit": 7})
    assert advice(alice) == {"limit": 10}
    clock.advance(days=150)
    note(alice, {"limit": 7})
    assert advice(alice) == {"limit": 7}


def test_the_task_type_must_match(alice):
    note(alice, {"force": True}, times=5, task_type="modification")
    assert advice(alice) is None
    assert advice(alice, task_type="modification") == {"force": True}


@pytest.mark.parametrize(
    "exact",
    [
        {"query": "north " * 20},
        {"complexity": 0.5},
        {"data_volume": "large"},
        {"previous_tools": ["log_in"]},
        {"query": "count the parking spaces"},
    ],
)
def test_an_exact_context_beats_a_similar_one_with_more_uses(alice, exact):
    note(alice, {"limit": 10}, times=10)
    assert advice(alice, **exact) == {"limit": 10}
    note(alice, {"limit": 500}, **exact)
    assert (advice(alice, **exact), advice(alice)) == ({"limit": 500}, {"limit": 10})


def test_a_set_that_failed_here_is_not_advised_from_elsewhere(alice):
    note(alice, {"limit": 10}, times=10, data_volume="small")
    note(alice, {"limit": 10}, "failure", data_volume="large")
    assert advice(alice, data_volume="large") is None


def test_a_far_context_gets_no_advice(alice):
    note(alice, {"limit": 10})
    assert advice(alice, query="x" * 300, complexity=0.9) is None


def test_the_buckets_begin_over_their_thresholds(alice):
    lengths = [note(alice, {}, query="x" * n).context.query_length for n in (100, 101, 200, 201)]
    assert lengths == ["short", "medium", "medium", "long"]
    levels = [note(alice, {}, complexity=n).context.complexity for n in (0.4, 0.41, 0.7, 0.71)]
    assert levels == ["low", "medium", "medium", "high"]
    hard = "Compare each region and forecast why sales differ, then summarise. " * 4
    assert [note(alice, {}, query=q).context.complexity for q in (QUERY, hard)] == ["low", "high"]


def test_examples_and_history_are_bounded(open_memory):
    alice = open_memory(durable=False).user("alice")
    for number in range(104):
        entry = note(alice, {"limit": 10}, query=f"query {number}", duration=number)
    assert entry.examples == tuple(f"query {number}" for number in range(94, 104))
    assert [use.duration for use in alice.tool_memory.history("find")] == [*range(103, 3, -1)]
    assert (entry.uses, len(alice.tool_memory.history("find", limit=3, offset=98))) == (104, 2)


def test_a_full_table_still_learns_newcomers(open_memory):
    alice = open_memory(durable=False).user("alice")
    for number in range(50):
        note(alice, {"limit": number}, times=2)
    for _ in range(3):  # two newcomers in turn must not push each other out
        note(alice, {"limit": "a"})
        note(alice, {"limit": "b"})
    note(alice, {"limit": "a"})
    assert (advice(alice), len(alice.tool_memory.entries("find"))) == ({"limit": "a"}, 50)
    assert alice.tool_memory.stats("find").uses == 107


def test_statistics(alice):
    note(alice, {"limit": 999}, "failure", times=2)
    failing = alice.tool_memory.stats("find")
    assert (failing.uses, failing.mean, failing.best_context) == (2, 0, None)
    note(alice, {"limit": 10}, times=2, task_type="analysis")
    (stats,) = alice.tool_memory.list()
    assert (stats.uses, stats.mean, stats.best_parameters) == (4, 0.5, {"limit": 10})
    assert stats.best_context.task_type == "analysis"
    assert alice.tool_memory.stats("unknown") is None


def test_only_learnable_parameters_are_kept(alice):
    note(alice, {"limit": 10, "id": 7, "file": object()}, learnable=["limit"])
    assert advice(alice) == {"limit": 10}


def test_secrets_and_content_are_never_kept(alice):
    given = {"max_tokens": 5, "api_key": "x", "options": {"a": KEY}, "body": "long " * 999}
    entry = note(alice, given, learnable=[*given], query=f"{'a ' * 245}{KEY} my password is b4d")
    assert entry.parameters == {"max_tokens": 5}
    assert "sk-" not in repr([record.data for record in access_of(alice).find(None)])


def test_results_and_arguments_are_not_shared_with_the_store(alice):
    given = {"fields": ["name"]}
    note(alice, given)
    given["fields"].append("age")
    with pytest.raises(TypeError):
        advice(alice)["fields"].append("age")
    assert advice(alice) == {"fields": ["name"]}


@pytest.mark.parametrize(
    "wrong",
    [
        {"tool": ""},
        {"parameters": ["limit"]},
        {"parameters": {1: 2}},
        {"parameters": {"limit": float("nan")}},
        {"query": None},
        {"outcome": True},
        {"task_type": "guess"},
        {"complexity": 2},
        {"data_volume": "huge"},
        {"previous_tools": "log_in"},
        {"duration": -1},
        {"learnable": 3},
        {"visibility": "project"},
    ],
)
def test_bad_input_is_refused_and_changes_nothing(alice, wrong):
    fine = {"tool": "find", "parameters": {}, "query": QUERY, "outcome": "success"}
    with pytest.raises(InvalidInput, match=next(iter(wrong)).replace("visibility", "project")):
        alice.tool_memory.record(**fine | wrong)
    assert alice.tool_memory.list() == []


def test_choose_favours_what_works_and_still_tries_the_rest(alice):
    note(alice, {"limit": 10}, times=4)
    note(alice, {"limit": 999}, "failure", times=8)
    options = [{"limit": 10}, {"limit": 999}, {"limit": 50}]
    choose = alice.tool_memory.choose
    chosen = Counter(choose("find", options, query=QUERY, seed=n)["limit"] for n in range(100))
    assert chosen[10] > chosen[50] > chosen[999]
    for wrong in ([], "limit", [{"password": "a"}]):
        with pytest.raises(InvalidInput):
            choose("find", wrong, query=QUERY)


def test_no_outcome_is_lost_between_threads(alice):
    together(8, lambda _: note(alice, {"limit": 10}, times=3))
    assert [entry.uses for entry in alice.tool_memory.entries("find")] == [24]


def test_teammates_pool_their_outcomes_but_not_their_queries(memory):
    ann, ben = (memory.user(name, agent="helper") for name in ("ann", "ben"))
    note(ann, {"limit": 10}, times=2, query="Ann's secret plan", visibility="agent")
    best = ben.tool_memory.best("find", query=QUERY)
    assert (best.uses, best.examples) == (2, ())
    assert note(ben, {"limit": 10}, visibility="agent").uses == 3
    assert advice(memory.user("ben", agent="other")) is None
    ann.erase()
    assert ben.tool_memory.stats("find").uses == 1
    with pytest.raises(PermissionDenied):
        note(ben, {}, visibility="tenant")


def test_clear_takes_only_what_the_user_wrote(memory):
    ann, ben = (memory.user(name, project="p") for name in ("ann", "ben"))
    for scope in (ann, ben):
        note(scope, {"limit": 10}, visibility="project")
    assert ann.tool_memory.clear("find", visibility="project") == 1
    assert ann.tool_memory.stats("find").uses == 1
    moderator = memory.user("mod", project="p", grants=Grants(moderate=True))
    assert moderator.tool_memory.clear("find", visibility="project") == 1
    assert ben.tool_memory.list() == []


def test_forgetting_a_message_takes_the_entry_that_quotes_it(alice, bob):
    (message,) = alice.session("s").add(user(QUERY))
    note(alice, {"limit": 10}, source=message.id)
    with pytest.raises(NotFound):
        note(bob, {"limit": 10}, source=message.id)
    alice.forget(message.id)
    assert advice(alice) is None


def test_each_parameter_set_has_one_total_and_says_where_it_is_best(alice):
    long = "north " * 20
    note(alice, {"limit": 10}, times=6)
    note(alice, {"limit": 10}, "failure", 12, long)
    for query in (QUERY, long):
        note(alice, {"limit": 100}, times=5, query=query)
    note(alice, {"limit": "10"}, "failure")
    found = alice.tool_memory.parameter_sets("find")
    assert [(one.parameters["limit"], one.uses, one.mean) for one in found] == [
        (100, 10, 1),
        (10, 18, 1 / 3),
        ("10", 1, 0),
    ]
    best_in = [[context.query_length for context in one.best_in] for one in found]
    assert best_in == [["medium"], ["short"], []]
    assert (advice(alice, long), advice(alice)) == ({"limit": 100}, {"limit": 10})
    assert [entry.uses for entry in found[1].entries] == [12, 6]
