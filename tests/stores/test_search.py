import pytest

from tests.helpers import day, texts, user
from wellkept.errors import InvalidInput


@pytest.mark.parametrize(
    "query", ['C++ "x -y NOT (', "%", "'; DROP TABLE records; --", "\0", "*" * 9999, ""]
)
def test_any_query_text_is_safe(alice, query):
    alice.remember("Likes tea")
    assert alice.search(query) == []
    assert alice.search("tea")


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("北京", "我住在北京"),
        ("cafe", "We met at the café"),
        ("STRASSE", "Lives on Lange Straße"),
        ("ORD-88213-B", "My order is ORD-88213-B"),
        ("москва", "Мой город Москва"),
        ("locker", "Dull weather today. " * 1000 + "My locker is 12."),
    ],
    ids=lambda value: value[:12],
)
def test_keywords_work_in_any_script(alice, query, text):
    alice.session("s").add([user("My order is ORD-88214-B"), user("我喜欢喝茶"), user(text)])
    assert alice.search(query)[0].text == text


def test_filters(alice):
    alice.remember("shed fact", category="home", valid_from=day(1), metadata={"room": 1})
    alice.session("a").add(user("shed early", at=day(2), metadata={"room": 1, "x": [2]}))
    alice.session("b").add(user("shed late", at=day(9)))

    def found(**filters):
        return {text.split()[1] for text in texts(alice.search("shed", **filters))}

    assert found(kinds=["fact"]) == found(kinds="fact") == found(category="home") == {"fact"}
    assert found(session="a") == found(metadata={"x": [2]}) == {"early"}
    assert (
        found(metadata={"room": 1})
        == found(until=day(5))
        == found(as_of=day(5))
        == {"fact", "early"}
    )
    assert found(since=day(5)) == found(session=alice.session("b")) == {"late"}
    assert found(kinds=[]) == found(limit=0) == found(visibility="tenant") == set()
    assert alice.search("shed", limit=2, offset=1) == alice.search("shed")[1:]


@pytest.mark.parametrize(
    "bad", [{"kinds": ["facts"]}, {"limit": -1}, {"query": None}, {"since": 3}]
)
def test_bad_arguments_are_refused(alice, bad):
    with pytest.raises(InvalidInput):
        alice.search(**{"query": "x", **bad})
