import pytest

from tests.cli.in_process import cli_json
from tests.helpers import day, user


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), {"green", "black", "white"}),
        (("--kind", "message"), {"white"}),
        (("--kind", "message", "--kind", "fact"), {"green", "black", "white"}),
        (("--category", "shopping"), {"black"}),
        (("--since", "2024-05-05"), {"black", "white"}),
        (("--until", "2024-05-05"), {"green"}),
        (("--as-of", "2024-05-15"), {"green", "black"}),
    ],
)
def test_context_takes_the_filters_of_search(url, alice, options, expected):
    alice.remember("The green tea is in the blue tin", valid_from=day(1))
    alice.remember("The shop sells black tea by weight", category="shopping", valid_from=day(10))
    alice.session("s").add(user("The white tea came from a market in Fujian.", at=day(20)))
    where = ("--db", url, "--user", "alice", "--embedder", "none")
    text = cli_json("context", "tea", *options, *where)["text"]
    assert {colour for colour in ("green", "black", "white") if colour in text} == expected
