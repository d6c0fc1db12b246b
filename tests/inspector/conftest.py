"""One browser, one server and one signed-in page for a module. Each test has a user of its own.

Not for the whole session: while Playwright runs, no other test could start an event loop.

`WELLKEPT_TEST_INSPECTOR=postgres` runs them on PostgreSQL with Redis, and `proxy` behind nginx with
TLS. `postgres,proxy` does both.
"""

import os
import shutil
import threading
import time
from contextlib import ExitStack, contextmanager
from itertools import count
from urllib.parse import urlencode

import pytest
import uvicorn
from fastapi import FastAPI
from playwright.sync_api import expect, sync_playwright

from tests.inspector.proxy import behind_nginx
from tests.redis_server import start_redis
from wellkept import Grants, Memory, Settings
from wellkept._cli.serving import address, listen
from wellkept.server import create_app

_PATIENCE_MS = 60_000
# The browser's own toolbar pages, and drawing through an emulated GPU, only cost time here.
_FLAGS = [
    "--disable-background-networking",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,OptimizationHints,Translate",
]
_USERS = count()
_DEPLOYMENT = {*filter(None, os.environ.get("WELLKEPT_TEST_INSPECTOR", "").split(","))}
if not _DEPLOYMENT.issubset({"postgres", "proxy"}):
    raise pytest.UsageError("WELLKEPT_TEST_INSPECTOR takes postgres, proxy, or both with a comma.")


class Tab:
    """A page, and what it wrote to the console."""

    def __init__(self, page, home):
        self.page, self.home, self.complaints = page, home, []
        page.on("pageerror", lambda error: self.complaints.append(error.stack))
        page.on("console", lambda message: self.complaints.append(message.text))

    def sign_in(self, secret):
        self.page.get_by_label("API key").fill(secret)
        self.page.keyboard.press("Enter")

    def show(self, view, scope, **parameters):
        self.page.goto(f"{self.home}#/{view}?{urlencode({'user': scope.user, **parameters})}")
        expect(self.page.get_by_label(f"Whose memory: {scope.user}", exact=True)).to_be_visible()
        self.settle()
        return self.page

    def settle(self):
        self.page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        self.page.locator(".skeleton, [aria-busy=true]").first.wait_for(state="detached")

    def expect_refusals(self, *statuses):
        """Browsers log every refused request. These are all that this one may have logged."""
        assert len(self.complaints) == len(statuses), self.complaints
        for status, complaint in zip(statuses, self.complaints, strict=True):
            assert "Failed to load resource" in complaint and str(status) in complaint
        self.complaints.clear()


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("Chromium is not on PATH: see scripts/install-servers")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


@pytest.fixture(scope="module")
def deployment():
    """Any of "postgres", which comes with Redis, and "proxy". A module may override it."""
    return _DEPLOYMENT


@pytest.fixture(scope="module")
def database(request, tmp_path_factory, deployment):
    settings = Settings(background_jobs=False, durable=False, summary_after_messages=4)
    with ExitStack() as closing:
        url, redis = tmp_path_factory.mktemp("inspector") / "memory.db", None
        if "postgres" in deployment:
            url = closing.enter_context(request.getfixturevalue("postgres").database())
            redis = start_redis(tmp_path_factory, closing.callback).url
        yield closing.enter_context(Memory(url, embedder=None, settings=settings, redis=redis))


@pytest.fixture(scope="module")
def home(database, deployment, tmp_path_factory):
    """Under a prefix, where any absolute address in the page would fail."""
    if "proxy" in deployment:
        with (
            _running(create_app(database)) as backend,
            behind_nginx(backend, tmp_path_factory.mktemp("nginx")) as public,
        ):
            yield public
    else:
        app = FastAPI(telemetry={"auto_configure": False})
        app.mount("/memory", create_app(database))
        with _running(app) as own:
            yield f"{own}/memory/"


@contextmanager
def _running(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield address(listener)
        finally:
            server.should_exit = True
            thread.join()


def _new_context(browser):
    options = {"locale": "en-GB", "timezone_id": "UTC", "reduced_motion": "reduce"}
    options["ignore_https_errors"] = True  # the proxy's certificate is signed by itself
    context = browser.new_context(viewport={"width": 1100, "height": 700}, **options)
    context.set_default_timeout(_PATIENCE_MS)
    return context


@pytest.fixture(scope="module")
def _signed_in(browser, database, home):
    with _new_context(browser) as context:
        tab = Tab(context.new_page(), home)
        tab.page.goto(home)
        tab.sign_in(database.keys.create("default", grants=Grants())[0])
        expect(tab.page.get_by_role("heading", name="About you")).to_be_visible()
        yield tab


@pytest.fixture
def tab(_signed_in):
    """Signed in with the tenant's key. Any console message fails the test."""
    yield _signed_in
    complaints, _signed_in.complaints[:] = _signed_in.complaints[:], []
    assert complaints == []


@pytest.fixture
def new_tab(browser):
    """Opens an address in a fresh browser profile, or `beside` another tab."""
    tabs = []
    with ExitStack() as closing:

        def open_(address, *, beside=None):
            context = (
                beside.page.context if beside else closing.enter_context(_new_context(browser))
            )
            tabs.append(Tab(context.new_page(), address.split("#")[0]))
            tabs[-1].page.goto(address)
            return tabs[-1]

        yield open_
        assert [complaint for tab in tabs for complaint in tab.complaints] == []


@pytest.fixture
def ann(database):
    return database.user(f"ann {next(_USERS)}")
