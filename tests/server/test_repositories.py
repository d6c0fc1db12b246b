from tests.helpers import day, user
from wellkept import Grants


def test_a_key_lists_only_its_users_repositories_that_it_may_read(site):
    for name, project, session, number in (
        ("alice", "shop", "a", 1),
        ("alice", "shop", "b", 2),
        ("alice", "blog", "c", 3),
        ("bob", "diary", "d", 4),
    ):
        scope = site.memory.user(name, "acme", project=project, private_to_project=True)
        scope.session(session).add(user("Run the tests", at=day(number)))

    def listed(**rights):
        items = site.keyed(user="alice", **rights).get("/v1/repositories").json()["items"]
        return [tuple(item.values()) for item in items]

    blog, shop = ("blog", 1, day(3).isoformat()), ("shop", 2, day(2).isoformat())
    assert listed(projects=["*"]) == [blog, shop]
    assert listed(projects=["shop"]) == [shop]
    assert listed() == listed(projects=["*"], grants=Grants(read={"project"})) == []
