"""Finding one conversation among many."""

from tests.helpers import assistant, day, texts, user


def test_conversations_are_browsed_by_date_and_searched(alice, bob):
    for name, number, said in (
        ("b", 9, "Prune the roses?"),
        ("c", 1, "Hi"),
        ("Rose talk", 5, "Hi"),
    ):
        messages = [assistant("Welcome"), user(said), assistant("In March.")]
        alice.session(name).add([message | {"at": day(number)} for message in messages])
    bob.session("his").add(user("Roses are red"))
    listed = alice.sessions.browse()
    assert [(one.id, one.opening, one.match) for one in listed] == [
        ("b", "Prune the roses?", None),
        ("Rose talk", "Hi", None),
        ("c", "Hi", None),
    ]
    assert alice.sessions.browse(limit=1, offset=1) == listed[1:2]

    named, said = alice.sessions.browse("ROSE")
    assert (named.id, named.match) == ("Rose talk", None)
    assert (said.id, said.excerpt) == ("b", "Prune the roses?")
    assert alice.sessions.message(said.match).position == 1
    assert alice.sessions.browse("rose", offset=1) == [said]
    assert alice.sessions.browse("zebra") == []

    chat = alice.session("b")
    assert texts(chat.last_messages(count=2)) == ["Prune the roses?", "In March."]
    assert texts(chat.last_messages(before=1)) == ["Welcome"]
    assert chat.last_messages(before=0) == []
