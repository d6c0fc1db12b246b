import pytest

from tests.helpers import together, user
from wellkept._runtime.access import access_of
from wellkept._stores.procedures.trigger import ArgumentValues
from wellkept.errors import InvalidInput, NotFound, PermissionDenied

REQUEST = "Please refund my order ZX81Q, the parcel was damaged"


def call(tool, success=True, **arguments):
    return {"tool": tool, "arguments": arguments, "success": success}


REFUND = [call("get_order", order_id="ZX81Q"), call("refund", order_id="ZX81Q", amount=19.5)]


def tools(procedure):
    return [step.tool for step in procedure.steps]


def test_a_run_becomes_a_workflow_of_names_without_values(alice):
    made = alice.procedures.record(REQUEST, [REFUND[0], call("guess", False), REFUND[1]])
    assert [found.id for found in alice.procedures.recall("refund a damaged parcel")] == [made.id]
    assert tools(made) == ["get_order", "refund"]
    assert made.steps[1].arguments == ("order_id", "amount")
    assert made.trigger == "Please refund my order …, the parcel was damaged"
    stored = repr(
        [(record.text, record.hidden_text, record.data) for record in access_of(alice).find(None)]
    )
    assert "ZX81Q" not in stored
    assert "19.5" not in stored


def test_fewer_than_two_successful_calls_make_nothing(alice):
    for calls in ([], REFUND[:1], [REFUND[0], call("refund", False)]):
        assert alice.procedures.record(REQUEST, calls) is None
    assert alice.procedures.record(REQUEST, REFUND, outcome="failure") is None
    assert alice.procedures.list() == []


def test_the_same_workflow_strengthens_and_a_failure_weakens(alice):
    first = alice.procedures.record(REQUEST, REFUND)
    longer = [REFUND[0], call("get_order", email="a@b.example"), REFUND[1]]
    again = alice.procedures.record("I want my money back", longer)
    assert (again.id, again.score.count, again.steps[0].repeats) == (first.id, 2, True)
    assert again.steps[0].arguments == ("order_id", "email")
    assert again.score.estimate > first.score.estimate
    assert [found.id for found in alice.procedures.recall("money back")] == [first.id]
    broken = [REFUND[0], call("refund", False)]
    weaker = alice.procedures.record(REQUEST, broken, outcome="failure")
    assert (weaker.id, weaker.score.recent) == (first.id, 0.7)
    for _ in range(2):
        alice.procedures.record_outcome(first.id, "failure")
    assert alice.procedures.recall(REQUEST) == []
    assert alice.context(REQUEST).recalled == ""
    assert len(alice.procedures.list()) == 1


def test_of_two_workflows_for_one_request_the_proven_one_comes_first(alice):
    alice.procedures.record(REQUEST, REFUND[::-1])
    for _ in range(5):
        alice.procedures.record(REQUEST, REFUND)
    assert tools(alice.procedures.recall(REQUEST)[0]) == ["get_order", "refund"]
    assert tools(alice.procedures.recall(REQUEST, offset=1)[0]) == ["refund", "get_order"]


def test_recall_is_by_meaning_and_use_does_not_make_a_match(semantic):
    for _ in range(30):
        semantic.procedures.record(REQUEST, REFUND)
    semantic.procedures.record("Book me a flight to Rome", [call("search"), call("reserve")])
    recall = semantic.procedures.recall
    assert tools(recall("I need a plane ticket to Italy")[0]) == ["search", "reserve"]
    assert tools(recall("my package arrived broken, I want my money back")[0])[1] == "refund"
    assert recall("Explain photosynthesis in plants") == []
    assert recall("Sort these names in alphabetical order") == recall("Recommend a good book") == []


@pytest.mark.parametrize(
    ("request_text", "value", "trigger"),
    [
        ("Fly Basic Economy please", "basic_economy", "Fly … please"),
        ("I'm Mia, id mia_li_3668", "mia_li_3668", "I'm …, id …"),
        ("Leave on May 20th", "2024-05-20", "Leave on May …"),
        ("No, nothing now", "no", "…, nothing now"),
        ("Ship to Zoë's CAFÉ", [{"to": ["zoe", "cafe"]}], "Ship to …'s …"),
        ("帮我订去北京的机票", "北京", "帮我订去…的机票"),
        ("Add 2 bags", 2, "Add … bags"),
        ("Mail ann@b.example or call 555-0132", None, "Mail … or call …"),
        ("Log in, my password is hunter2", None, "Log in, my password is …"),
        ("Set up 2FA on S3", True, "Set up 2FA on S3"),
        ("x " * 198 + "Wolfeschlegel", "Wolfeschlegel", "x " * 198 + "…"),
        ("Say " + "la di " * 3000, "la di " * 3000, "Say …"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_trigger_loses_values_in_any_spelling(request_text, value, trigger):
    assert ArgumentValues([{"argument": value}]).blanked(request_text) == trigger


def test_a_later_value_leaves_earlier_triggers_and_triggers_are_bounded(alice):
    alice.procedures.record("Upgrade me to business", [call("a"), call("b")])
    for word in ("one", "two", "three", "four", "five", "six"):
        made = alice.procedures.record(word, [call("a"), call("b", cabin="business")])
    assert made.trigger == "Upgrade me to …"
    assert access_of(alice).get(None, made.id).hidden_text.split() == [
        "three",
        "four",
        "five",
        "six",
    ]


def test_a_shared_workflow_shows_its_trigger_only_to_its_author(memory):
    ann, ben = (memory.user(name, agent="support") for name in ("ann", "ben"))
    ann.procedures.record("Refund the gift for my divorce", REFUND, visibility="agent")
    (found,) = ben.procedures.recall("gift refund")
    assert (found.trigger, tools(found)) == (None, ["get_order", "refund"])
    tool = ben.tools().call("recall_procedure", {"query": "gift refund"}).content
    for shown in (tool, ben.context("gift refund").text, ben.search("gift refund")[0].text):
        assert ("get_order(order_id)" in shown, "divorce" in shown) == (True, False)
    assert ben.procedures.record(REQUEST, REFUND, visibility="agent").score.count == 2
    ann.erase()
    assert [found.score.count for found in ben.procedures.list()] == [1]
    assert "divorce" not in repr(access_of(ben).find(None))
    with pytest.raises(PermissionDenied):
        ben.procedures.record(REQUEST, REFUND, visibility="tenant")


def test_a_private_failure_weakens_a_shared_workflow_for_that_user_alone(memory):
    ann, ben = (memory.user(name, agent="support") for name in ("ann", "ben"))
    made = ann.procedures.record(REQUEST, REFUND, visibility="agent")
    ben.procedures.record(REQUEST, REFUND, outcome="failure")
    assert [scope.procedures.get(made.id).score.mean for scope in (ann, ben)] == [1, 0.5]
    ben.procedures.record(REQUEST, REFUND, outcome="failure", visibility="agent")
    assert ann.procedures.get(made.id).score.mean == 0.5


def test_forgetting_the_request_takes_the_procedure(alice):
    (message,) = alice.session("s").add(user(REQUEST))
    made = alice.procedures.record(REQUEST, REFUND, source=message.id)
    alice.procedures.record(REQUEST, REFUND)
    alice.forget(message.id)
    with pytest.raises(NotFound):
        alice.procedures.get(made.id)


def test_threads_make_one_procedure(alice):
    together(8, lambda _: alice.procedures.record(REQUEST, REFUND))
    assert [found.score.count for found in alice.procedures.list()] == [8]


@pytest.mark.parametrize(
    "wrong",
    [
        {"request": " "},
        {"calls": "get_order"},
        {"calls": [{"name": "a"}, *REFUND]},
        {"calls": [{"tool": ""}, *REFUND]},
        {"calls": [{"tool": "a", "arguments": "{}"}, *REFUND]},
        {"calls": [{"tool": "a", "success": "no"}, *REFUND]},
        {"outcome": "fine"},
    ],
)
def test_bad_input_is_refused_and_changes_nothing(alice, wrong):
    with pytest.raises(InvalidInput):
        alice.procedures.record(**{"request": REQUEST, "calls": REFUND} | wrong)
    assert alice.procedures.list() == []
