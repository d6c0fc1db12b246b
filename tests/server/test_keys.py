"""An operator makes, lists and revokes keys over HTTP."""

import pytest

from wellkept import Grants
from wellkept._memory import runtime_of
from wellkept._runtime.access import transaction
from wellkept._stores.keys import keys_audience


def test_a_key_from_its_making_to_its_end(site):
    operator = site.keyed("ops", operator=True)
    wanted = {"tenant": "acme", "user": "alice", "name": "phone", "projects": ["shop"]}
    once = {"idempotency-key": "1"}
    made = operator.post("/v1/keys", json=wanted, headers=once).json()
    client = site.client(made["secret"])
    assert client.get("/v1/key").json() == made["key"]
    assert client.post("/v1/facts?project=shop", json={"text": "Likes tea"}).status_code == 200
    assert made["secret"] not in operator.post("/v1/keys", json=wanted, headers=once).text
    assert operator.get("/v1/keys?tenant=acme").json()["items"] == [made["key"]]
    assert len(operator.get("/v1/keys").json()["items"]) == 2
    statuses = [operator.delete(f"/v1/keys/{made['key']['id']}").status_code for _ in range(2)]
    assert statuses == [200, 404] and client.get("/v1/key").status_code == 401


def an_earlier_operator(site):
    client = site.keyed(operator=True)
    with transaction(runtime_of(site.memory), None, keys_audience("acme")) as writer:
        (key,) = writer.find("api_key")
        writer.update(key, data={k: v for k, v in key.data.items() if k != "manages_keys"})
    assert client.get("/v1/key").json()["operator"]
    return client


@pytest.mark.parametrize(
    "make", [lambda site: site.keyed(), lambda site: site.keyed(user="a"), an_earlier_operator]
)
def test_no_other_key_may(site, make):
    client = make(site)
    (key,) = site.memory.keys.list()
    answers = [
        client.post("/v1/keys", json={"tenant": "acme"}),
        client.get("/v1/keys"),
        client.delete(f"/v1/keys/{key.id}"),
    ]
    assert [answer.status_code for answer in answers] == [403] * 3
    assert site.memory.keys.list() == [key]


def test_an_operator_gives_no_more_than_it_has(site):
    operator = site.keyed(operator=True)
    for more in ({"write": ["tenant"]}, {"moderate": True}, {"share_patterns": True}):
        assert operator.post("/v1/keys", json={"tenant": "acme", **more}).status_code == 403
    reader = site.keyed(operator=True, grants=Grants(write=()))
    assert reader.post("/v1/keys", json={"tenant": "acme", "write": []}).status_code == 403
    made = operator.post("/v1/keys", json={"tenant": "acme", "write": []}).json()
    assert made["key"]["write"] == []
