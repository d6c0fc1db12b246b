from tests.helpers import day, user
from wellkept import Grants

ALLERGY = "I am allergic to peanuts."


def test_a_statement_is_listed_dismissed_and_restored(site):
    alice, client = site.memory.user("alice", "acme"), site.keyed(user="alice")
    (message,) = alice.session("lunch").add(user(ALLERGY, at=day(3)))

    def listed(**query):
        return client.get("/v1/statements", params=query).json()["items"]

    def core():
        return client.post("/v1/context", json={"message": "Hello"}).json()["core"]

    (statement,) = listed()
    assert statement == {
        "id": alice.statements.list()[0].id,
        "text": ALLERGY,
        "group": "constraint",
        "at": day(3).isoformat(),
        "source": message.id,
        "session": "lunch",
        "dismissed": False,
        "private_to_project": False,
    }
    dismissed = client.post(f"/v1/statements/{statement['id']}/dismiss").json()
    assert dismissed == statement | {"dismissed": True}
    assert (listed(), listed(dismissed=True), core()) == ([], [dismissed], "")
    assert client.post(f"/v1/statements/{statement['id']}/restore").json() == statement
    assert (listed(), listed(dismissed=True)) == ([statement], [])
    assert ALLERGY in core()


def test_only_its_user_with_the_right_to_write_dismisses_it(site):
    alice = site.memory.user("alice", "acme")
    alice.session("lunch").add(user(ALLERGY))
    (statement,) = alice.statements.list()
    route = f"/v1/statements/{statement.id}/dismiss"
    assert site.keyed(user="bob").get("/v1/statements").json()["items"] == []
    assert site.keyed(user="bob").post(route).status_code == 404
    assert site.keyed(user="alice", grants=Grants(write=())).post(route).status_code == 403
    assert alice.statements.list() == [statement]
