"""The import in the Admin view, in real Chromium."""

import json
import threading

from playwright.sync_api import expect

from tests.transfer.samples import as_bytes, chatgpt, load, words
from tests.transfer.transcripts import answer, claude_code, code_line, use
from wellkept import Scope


def choose(tab, scope, name, content):
    """Returns the card."""
    page = tab.show("admin", scope)
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": as_bytes(content)}
    page.get_by_label("File to import").set_input_files(file)
    return page.get_by_label("Import", exact=True)


def press(card, name):
    card.get_by_role("button", name=name, exact=True).click()


def test_a_wrong_guess_of_the_encoding_is_corrected(tab, ann):
    card = choose(tab, ann, "a.txt", "Mieszkam w Łodzi, mam córkę.".encode("cp1250"))
    expect(card).to_contain_text("Files read as cp1252")
    card.get_by_label("Encoding").fill("cp1250")
    press(card, "Read it again")
    expect(card).not_to_contain_text("cp1252")
    press(card, "Import")
    expect(card).to_contain_text("Added1 file")
    assert ann.files.read("a.txt").text == "Mieszkam w Łodzi, mam córkę."


def test_a_forgotten_conversation_is_said_to_be_so_and_can_be_brought_back(tab, ann):
    export = [chatgpt("c1", "I keep bees.", "How many?", " ")]
    load(ann, export)
    ann.session("c1").delete()
    card = choose(tab, ann, "conversations.json", export)
    expect(card).to_contain_text("Forgotten earlier2 messagesSkippedMessages with no text (1)")
    expect(card).not_to_contain_text("Already here")
    card.get_by_label("Bring back the forgotten messages").click()
    press(card, "Import")
    expect(card).to_contain_text("Added2 messages")
    assert words(ann, "c1") == ["I keep bees.", "How many?"]


def test_an_import_shows_its_progress_and_can_be_stopped(tab, ann, monkeypatch):
    real, ended = Scope.import_, threading.Event()

    def stalled(scope, *arguments, progress, **options):
        if options["dry_run"]:
            return real(scope, *arguments, progress=progress, **options)
        try:
            while not ended.wait(0.02):
                progress(0.4)
        finally:
            ended.set()

    monkeypatch.setattr(Scope, "import_", stalled)
    card = choose(tab, ann, "a.md", "Words")
    try:
        press(card, "Import")
        expect(card.get_by_role("meter")).to_have_attribute("aria-valuenow", "40")
        press(card, "Stop")
        expect(card.get_by_role("alert")).to_contain_text("Stopped. What was imported is kept")
        assert ended.wait(60)
    finally:
        ended.set()


def test_an_imported_conversation_shows_its_tool_calls(tab, ann):
    lines = claude_code(
        code_line("user", "Run the tests"),
        code_line("assistant", [use("t1", "Bash", command="pytest -x")], "r1"),
        code_line("user", [answer("t1", "3 passed")]),
    )
    card = choose(tab, ann, "s1.jsonl", "\n".join(map(json.dumps, lines)).encode())
    press(card, "Import")
    expect(card).to_contain_text("Added3 messages")
    page = tab.show("conversations", ann)
    call = page.locator(".tool-call")
    call.locator("summary", has_text="pytest -x").click()
    expect(call).to_contain_text("Arguments of Bash")
    expect(call.get_by_text("3 passed")).to_be_visible()
