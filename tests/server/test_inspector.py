"""The inspector's files and its one-time link, without a browser."""

import re
from urllib.parse import urljoin

import pytest
from starlette.testclient import TestClient

from tests.helpers import Clock
from wellkept import Memory
from wellkept._cli import inspecting
from wellkept._cli.app import app
from wellkept._server.inspector.links import SIGN_IN_PATH
from wellkept._server.inspector.page import PAGE_PATHS
from wellkept.errors import NotFound


def bearing(secret):
    return {"authorization": f"Bearer {secret}"}


def test_the_page_is_public_under_a_strict_policy(shared_site):
    client = shared_site.client()
    page, script = client.get("/"), client.get("/inspector/main.js")
    policy = page.headers["content-security-policy"]
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert set(re.findall(r"'[^']*'|\S*[:*]\S*", policy)) == {"'none'", "'self'", "'script'"}
    assert script.headers["content-type"].startswith("text/javascript")
    again = client.get("/inspector/main.js", headers={"if-none-match": script.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")


@pytest.mark.parametrize("path", ["page.py", "..%2Fpage.py", "%2E%2E/links.py", "views", "no.js"])
def test_nothing_else_is_served_from_disk(shared_site, path):
    assert shared_site.client().get(f"/inspector/{path}").status_code == 401
    assert shared_site.keyed().get(f"/inspector/{path}").status_code == 404


def test_every_file_is_used_every_import_exists_and_every_library_has_its_licence(shared_site):
    mention = re.compile(r'(?:from ?|import\(|url\(|href=|src=)["\']([^"\']+\.\w+)["\']')
    client, reached, waiting = shared_site.client(), set(), ["/"]
    while waiting:
        reached.add(path := waiting.pop())
        text = client.get(path).raise_for_status().text
        for target in mention.findall(text) if "cytoscape.js" not in path else ():
            found = urljoin("/" if target.startswith("inspector/") else path, target)
            waiting += [found] if found not in reached else []
    licences = {re.sub(r"(/vendor/\w+/).*", r"\1LICENSE.txt", path) for path in reached}
    assert reached | licences == PAGE_PATHS


def test_a_ticket_works_once_and_not_late(shared_site):
    links, client, clock = shared_site.app.state.service.links, shared_site.client(), Clock()
    links._clock = lambda: clock().timestamp()
    _, key = shared_site.memory.keys.create("acme", user="ann")
    prompt, late = links.ticket_for(key), links.ticket_for(key)
    assert client.get("/v1/key", headers=bearing(prompt)).status_code == 401

    clock.advance(minutes=4, seconds=59)
    secret = client.post(SIGN_IN_PATH, headers=bearing(prompt)).json()["key"]
    assert client.post(SIGN_IN_PATH, headers=bearing(prompt)).status_code == 401
    clock.advance(seconds=1)
    for refused in (late, secret, ""):
        assert client.post(SIGN_IN_PATH, headers=bearing(refused)).status_code == 401
    assert client.get("/v1/key", headers=bearing(secret)).json()["user"] == "ann"


@pytest.fixture
def run_ui(monkeypatch, capsys):
    """Runs `wellkept ui` in this process, with `visit(client, link)` in place of its serving."""

    monkeypatch.setattr(inspecting, "USUAL_PORT", 0)

    def run(*options, visit=None):
        def serve(served, *_):
            link = capsys.readouterr().out.strip()
            visit(TestClient(served, base_url=link.split("/#")[0]), link)

        monkeypatch.setattr(inspecting, "run", serve)
        app(["ui", "--no-browser", "--embedder", "none", *map(str, options)], standalone_mode=False)

    return run


@pytest.mark.parametrize(("options", "erasing"), [((), 200), (("--read-only",), 403)])
def test_ui_answers_no_other_site_whatever_a_deployment_allows(
    run_ui, tmp_path, monkeypatch, options, erasing
):
    monkeypatch.setenv("WELLKEPT_ALLOWED_HOSTS", "*")
    monkeypatch.setenv("WELLKEPT_ALLOWED_ORIGINS", "https://example.com")
    db, statuses = tmp_path / "memory.db", []
    with Memory(db, embedder=None) as memory:
        memory.user("ann", "acme").remember("Plays the oboe")

    def visit(client, link):
        ticket = re.fullmatch(r"http://127.0.0.1:\d+/#/about\?user=ann&ticket=(.+)", link)[1]
        client.headers.update(bearing(ticket))
        for foreign in ({"host": "example.com"}, {"origin": "https://example.com"}):
            statuses.append(client.get("/", headers=foreign).status_code)
            statuses.append(client.post(SIGN_IN_PATH, headers=foreign).status_code)
        client.headers.update(bearing(client.post(SIGN_IN_PATH).json()["key"]))
        assert client.get("/v1/facts?user=ann").json()["items"][0]["text"] == "Plays the oboe"
        statuses.append(client.post("/v1/erase?user=ann").status_code)

    run_ui("--db", db, "--tenant", "acme", "--user", "ann", *options, visit=visit)
    assert statuses == [421, 421, 403, 403, erasing]
    with Memory(db, embedder=None) as memory:
        assert memory.keys.list() == []


def test_ui_creates_a_database_and_names_a_wrong_tenant(run_ui, tmp_path, monkeypatch):
    db, told = tmp_path / "memory.db", []
    with pytest.raises(NotFound, match="There is no database"):
        run_ui("--db", db, "--read-only")
    monkeypatch.setattr(inspecting, "notify", told.append)
    run_ui("--db", db, visit=lambda *_: None)
    assert db.exists() and told[0] == f"Created a new, empty database at {db}."
    told.clear()
    with Memory(db, embedder=None) as memory:
        memory.user("ann", "acme").remember("Plays the oboe")
    run_ui("--db", db, visit=lambda *_: None)
    assert told[0] == "The tenant 'default' is empty. Name another, such as --tenant acme"


def test_ui_keeps_its_port_unless_that_is_taken(run_ui, monkeypatch):
    ports, told = [], []
    monkeypatch.setattr(inspecting, "notify", told.append)

    def start():
        run_ui(visit=lambda client, _: ports.append(client.base_url.port))

    with inspecting.listen("127.0.0.1", 0) as taken:
        monkeypatch.setattr(inspecting, "USUAL_PORT", usual := taken.getsockname()[1])
        start()
    start()
    assert ports[0] != usual == ports[1]
    assert sum("bookmarks will not lead here" in line for line in told) == 1
