"""The inspector in real Chromium: each view's main action, checked against the database."""

import json
import re
import time

from playwright.sync_api import expect

from tests.filling import fill
from tests.helpers import assistant, day, texts, user
from tests.server.running import serving
from tests.transfer.pdfs import pdf
from tests.transfer.samples import zipped
from wellkept import Grants
from wellkept._resident.capture import own_scope
from wellkept._runtime.access import transaction

# Each view, and something of the demo that it shows.
VIEWS = {
    "about": "Lives in Leeds",
    "memories": "Likes an aisle seat",
    "memories/timeline": "Lives in Leeds",
    "memories/values": "japan-fund",
    "conversations": "Summary of messages",
    "repositories": "shipments-pipeline",
    "files": "Walks at 07:30",
    "graph": "18 entities, 19 relationships",
    "goals": "The card was declined",
    "learning": "mode: hybrid",
    "learning/patterns": "Load one day at a time",
    "learning/procedures": "explain_query",
    "learning/corrections": "UK dates put the day first",
    "learning/decisions": "Six backfills since",
    "admin": "too many requests",
}
HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def follow(place, name):
    place.get_by_role("link", name=name).click()


def dialog(page, name):
    return page.get_by_role("dialog", name=name)


def said(page, message):
    expect(page.locator(".toast")).to_have_text(message)


def test_the_lab_shows_what_the_model_gets_and_what_it_does_not(tab, ann):
    ann.profile.update(name="Ann")
    for number in range(8):
        ann.remember(f"My greenhouse has tomato plant number {number} on its long sunny bench")
    message = "Which tomato plants are in my greenhouse?"
    page = tab.show("lab", ann)
    page.get_by_label("Message", exact=True).fill(message)
    page.get_by_label("Token budget").fill("200")

    context = ann.context(message, budget=200)
    usage, given = page.get_by_label("Tokens by section"), page.get_by_label("Given to the model")
    expect(usage).to_contain_text(f"{context.tokens} of 200 tokens")
    for section, tokens in context.stats.tokens_by_section.items():
        expect(usage).to_contain_text(f"{section} {tokens}")
    expect(given.locator(".item")).to_have_count(len(context.items))
    best = max(context.items, key=lambda item: item.score or 0)
    why = given.locator(".item[open]").first
    expect(why).to_contain_text(f"{best.score:.2f}")
    expect(why).to_contain_text(f"Keywords+{best.signals['keywords']:.2f}")
    no_room = f"No room in the budget{len(context.omitted)}"
    expect(page.get_by_label("Left out")).to_contain_text(no_room)

    press(page, "Exact text")
    page.reload()  # the address holds it all
    expect(page.locator(".prompt")).to_have_count(2)
    assert page.locator(".prompt").all_text_contents() == [context.core, context.recalled]


def test_a_fact_is_added_found_corrected_pinned_and_forgotten(tab, ann):
    ann.learnings.save("Ask before ordering tea")
    page = tab.show("memories", ann)
    press(page, "Add a fact")
    page.get_by_label("Fact", exact=True).fill("Drinks tea")
    press(page, "Remember")
    rows = page.get_by_label("Memories").get_by_role("link")
    expect(rows).to_have_text([re.compile("Drinks tea"), re.compile("Ask before")])

    page.get_by_label("Search by words or meaning").fill("ordering")
    expect(rows).to_have_text([re.compile("Ask before")])
    page.get_by_label("Search by words or meaning").fill("")
    press(page, "Facts")
    expect(rows).to_have_text([re.compile("Drinks tea")])

    rows.click()
    press(page, "Correct")
    page.get_by_label("What is true").fill("Drinks coffee")
    press(page, "Save")
    expect(page.locator(".history a")).to_have_text(["Drinks coffee", "Drinks tea"])
    press(page, "Pin")
    said(page, "Pinned")
    assert [(fact.text, fact.pinned) for fact in ann.facts.list()] == [("Drinks coffee", True)]

    press(page, "Forget")
    press(dialog(page, "Forget this fact?"), "Forget")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    assert ann.facts.list() == []


def test_a_profile_field_is_corrected_and_a_refusal_keeps_the_form(tab, ann):
    ann.profile.update(timezone="UTC")
    page = tab.show("memories", ann, record=ann.facts.list()[0].id)
    press(page, "Correct")
    page.get_by_label("What is true").fill("Timezone: Atlantis")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("must be an IANA name")
    expect(page.get_by_label("What is true")).to_have_value("Timezone: Atlantis")
    tab.expect_refusals(422)
    page.get_by_label("What is true").fill("Timezone: Asia/Kolkata")
    press(page, "Save")
    said(page, "Corrected")
    assert ann.profile.get().timezone == "Asia/Kolkata"


def test_a_fact_leads_to_its_message_deep_in_a_long_conversation(tab, ann):
    lines = [(user, assistant)[n % 2](f"Line {n}.") for n in range(130)]
    source = ann.session("a/b?c#d").add(lines)[70]
    page = tab.show("memories", ann, record=ann.remember("Counts lines", source=source.id).id)
    follow(page, "Open the conversation")
    expect(page.locator(".message[aria-current=true] .bubble")).to_have_text("Line 70.")
    expect(page.locator(".message[aria-current=true]")).to_be_in_viewport()
    press(page, "Next page")
    expect(page.locator(".bubble")).to_have_text([f"Line {n}." for n in range(110, 130)])

    follow(page, "Memories")
    press(page, "Messages")
    rows = page.get_by_label("Memories").get_by_role("link")
    expect(rows.first).to_contain_text("Line 129.")
    for button, first in (("Next page", 79), ("Next page", 29), ("Previous page", 79)):
        press(page, button)
        expect(rows.first).to_contain_text(f"Line {first}.")


def test_the_timeline_and_the_graph_obey_the_date(tab, ann):
    for city, since in (("Leeds", day(1)), ("York", day(20))):
        ann.remember(f"Lives in {city}", key="home", valid_from=since)
        ann.graph.add("Ann", "lives_in", city, valid_from=since)
    page = tab.show("memories/timeline", ann)
    value = page.get_by_role("region", name="Home").get_by_role("paragraph")
    expect(value).to_have_text("Lives in York")
    page.get_by_label("As of").fill("2024-05-10")
    expect(value).to_have_text("Lives in Leeds")
    page.get_by_label("Move through time").press("Home")
    expect(value).to_have_text("Nothing held then")

    def expect_drawn(*labels):
        drawn = """(wanted) => String(document.querySelector('.picture > div')?._cyreg?.cy
            .elements(':visible').map((one) => one.data('label')).sort()) === String(wanted)"""
        deadline = time.monotonic() + 30
        while not page.evaluate(drawn, labels):
            assert time.monotonic() < deadline

    follow(page, "Graph")
    expect_drawn("Ann", "Leeds", "York", "lives in")
    page.get_by_label("As of").fill("2024-05-10")
    expect_drawn("Ann", "Leeds", "lives in")
    canvas = page.locator(".picture > div").first
    node = "(canvas) => canvas._cyreg.cy.nodes('[label = \"Ann\"]').renderedPosition()"
    canvas.click(position=canvas.evaluate(node))
    expect(page.get_by_role("region", name="Ann")).to_contain_text("Ann lives in Leeds")
    press(page, "Today")
    expect(page.get_by_role("region", name="Ann")).to_contain_text("Ann lives in York")
    follow(page, "Focus")
    expect_drawn("Ann", "York", "lives in")


def test_a_conversation_shows_tool_calls_of_both_forms_and_is_forgotten(tab, ann):
    function = {"name": "forecast", "arguments": '{"city": "Leeds"}'}
    use = {"type": "tool_use", "id": "b", "name": "book", "input": {"seats": 2}}
    refused = {"type": "tool_result", "tool_use_id": "b", "content": "Sold out", "is_error": True}
    picture = {"type": "image_url", "image_url": {"url": "https://example.com/seen.png"}}
    chat = ann.session("outing")
    chat.add(
        [
            user([{"type": "text", "text": "Will it rain in Leeds on Sunday?"}, picture]),
            assistant(None, tool_calls=[{"id": "a", "type": "function", "function": function}]),
            {"role": "tool", "tool_call_id": "a", "content": "Dry all day"},
            assistant("It will stay dry."),
            user("Then book the boat."),
            assistant([use]),
            user([refused]),
            assistant("It is full."),
        ]
    )
    page = tab.show("conversations", ann)
    forecast, book = (page.locator(".tool-call").nth(place) for place in (0, 1))
    forecast.locator("summary").click()
    expect(forecast.locator("pre")).to_have_text(['{ "city": "Leeds" }', "Dry all day"])
    expect(book.locator("summary")).to_have_text("bookSold out Failed")
    expect(page.locator(".summary p")).to_have_text(texts(chat.summaries.list()))
    assert page.locator(".summary").count() > 0

    press(page, "Forget this conversation")
    press(page, "Forget")
    expect(page.get_by_text("No conversations yet")).to_be_visible()
    assert ann.sessions.list() == []


def test_a_files_versions_are_compared_restored_and_never_overwritten(tab, ann):
    for text in ("milk\neggs\n", "milk\nflour\n"):
        ann.files.write("list.md", text)
    page = tab.show("files", ann)
    press(page, "Changes")
    expect(page.locator(".lines del")).to_have_text(["eggs"])
    expect(page.locator(".lines ins")).to_have_text(["flour"])
    page.get_by_label("Version").select_option("1")
    press(page, "Restore this version")
    expect(page.get_by_label("Version")).to_have_value("3")
    assert ann.files.read("list.md").text == "milk\neggs\n"

    press(page, "Edit")
    page.get_by_role("textbox", name="Text").fill("mine")
    ann.files.write("list.md", "the model's")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("version")
    tab.expect_refusals(409)
    assert ann.files.read("list.md").text == "the model's"

    press(page, "Cancel")
    press(page, "Forget this file")
    press(page, "Forget")
    expect(page.get_by_text("No files yet")).to_be_visible()


def test_a_goal_is_live_and_is_paused_resumed_and_retried(tab, ann):
    steps = [{"id": "dig", "description": "Dig"}, {"id": "plant", "depends_on": ["dig"]}]
    goal = ann.goals.create("Plant a tree", steps)
    goal.checkpoint(goal.claim().id, {"depth": 30})
    page = tab.show("goals", ann)
    dig, plant = (page.get_by_label("Steps").get_by_role("listitem").nth(n) for n in (0, 1))
    expect(dig).to_have_text('DigCheckpoint{ "depth": 30 } In progress')
    for button, answer, status in (("Pause", "Paused", "paused"), ("Resume", "Resumed", "active")):
        press(page, button)
        said(page, answer)
        assert goal.status == status
    expect(page.get_by_role("button", name="Pause")).to_be_visible()

    goal.fail("dig", "Hit a pipe")  # a worker's doing: the page must find out by itself
    expect(plant).to_contain_text("Blocked by “Dig”")
    press(dig, "Retry")
    expect(dig).to_contain_text("Pending")
    assert goal.next_step().id == "dig"


def test_learning_shows_and_takes_outcomes(tab, ann):
    for size, outcomes in ((1, ["failure", "success"]), (9, ["success", "success", "partial"])):
        for outcome in outcomes:
            ann.tool_memory.record("fetch", {"size": size}, query="news", outcome=outcome)
    ids = fill(ann, "yak")
    ann.corrections.record(input="3/4", field="date", original="March", corrected="April")
    page = tab.show("learning", ann)
    follow(page, "fetch")
    expect(page.locator(".chart .legend li")).to_have_text(["size: 9 83%", "size: 1 50%"])

    for view, store in (("Patterns", ann.patterns), ("Procedures", ann.procedures)):
        follow(page, view)
        press(page.get_by_role("region", name=view), "Failed")
        expect(page.get_by_role("region", name=view)).to_contain_text(re.compile("2 (times|runs)"))
        assert store.list()[0].score.mean == 0.5

    follow(page, "Corrections")
    follow(page.get_by_label("By field"), "date")
    expect(page.locator("main ins")).to_have_text(["April"])

    follow(page, "Decisions")
    press(page, "Add outcome")
    page.get_by_role("textbox", name="Outcome").fill("It ate the roses")
    page.get_by_label("Result").select_option("failure")
    press(page, "Save")
    expect(page.get_by_label("Decisions")).to_contain_text("It ate the rosesFailure")
    assert ann.decisions.get(ids["decision"]).outcomes[0].result == "failure"


def test_admin_moves_a_users_data_retries_a_job_and_erases(tab, ann, database, tmp_path):
    ann.remember("Keeps bees")
    heir = database.user("heir")
    heir.remember("Has a meadow")
    with transaction(ann._access.runtime, None, ann._access.own) as writer:
        writer.enqueue("chore", "k")
        job = writer.tables.jobs.claim(["chore"], time.time(), time.time())
        writer.tables.jobs.fail(job, "The model was away", 0, give_up=True)
    page = tab.show("admin", ann)
    press(page.get_by_label("Background jobs"), "Retry")
    said(page, "Queued again")
    assert [(job.state, job.attempts) for job in database.jobs.list()] == [("retrying", 0)]

    with page.expect_download() as saving:
        press(page, "JSON Lines")
    saving.value.save_as(export := tmp_path / "export.jsonl")

    press(page, "Erase…")
    page.get_by_label("to confirm").fill("ann")
    press(page, "Erase for good")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was erased")
    assert texts(ann.facts.list()) == ["Keeps bees"]
    page.get_by_label("to confirm").fill(ann.user)
    press(page, "Erase for good")
    expect(page.get_by_label("Storage")).to_contain_text("Records0")
    assert ann.facts.list() == []

    page.get_by_label("Find a user").fill("HEI")
    press(page, "heir")
    expect(page.get_by_label("Storage")).to_contain_text("Facts1")
    page.get_by_label("File to import").set_input_files(export)
    expect(page.get_by_label("Import", exact=True)).to_contain_text("Would add1 fact")
    assert texts(heir.facts.list()) == ["Has a meadow"]
    press(page, "Import")
    expect(page.get_by_label("Storage")).to_contain_text("Facts2")
    assert set(texts(heir.facts.list())) == {"Has a meadow", "Keeps bees"}


def test_a_chat_is_imported_with_its_date_order_and_the_users_speaker(tab, ann):
    chat = b"01/02/2025, 09:00 - Bo: I keep goats.\n01/02/2025, 09:01 - Annie: I keep bees.\n"
    page = tab.show("admin", ann)
    file = {"name": "WhatsApp Chat with Bo.txt", "mimeType": "text/plain", "buffer": chat}
    page.get_by_label("File to import").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("the day or the month first")
    page.get_by_label("Date order").select_option("mdy")
    press(page, "Read it again")
    page.get_by_label("Which speaker are you?").select_option("Annie")
    expect(page.get_by_label("Import", exact=True)).to_contain_text("Would add2 messages")
    press(page, "Import")
    expect(page.get_by_label("Import", exact=True)).to_contain_text("Added2 messages")
    stored = [(message.name, message.at.month) for message in ann.session("whatsapp-Bo").messages()]
    assert stored == [("Bo", 1), (None, 1)]


def test_a_zip_of_documents_is_imported_pruned_and_searched(tab, ann):
    def upload(files):
        file = {"name": "papers.zip", "mimeType": "application/zip", "buffer": zipped(files)}
        page.get_by_label("File to import").set_input_files(file)

    manual = {"kiln.pdf": pdf(["Open the vent."], ["Hold tenmoku for 35 minutes."])}
    page = tab.show("admin", ann)
    card = page.get_by_label("Import", exact=True)
    upload(manual | {"old.md": "Old", "blank.pdf": pdf([])})
    expect(card).to_contain_text("papers.zip/blank.pdf: It is a PDF with no text")
    press(page, "Import")
    expect(card).to_contain_text("Added2 files")
    upload(manual)
    expect(card).to_contain_text("Gone from this zip/memories/old.md")
    page.get_by_label("Delete the files that are gone").click()
    expect(card).to_contain_text("Would delete1 file")
    press(page, "Import")
    expect(card).to_contain_text("Deleted1 file")
    assert [file.path for file in ann.files.list()] == ["/memories/kiln.pdf"]
    page = tab.show("memories", ann, q="tenmoku")
    expect(page.get_by_role("link").filter(has_text="page 2")).to_contain_text("35 minutes")


def test_what_an_agent_shares_is_shown_once_it_is_chosen(tab, ann, database):
    colleague = database.user("cy", agent="clerk")
    colleague.corrections.record(input="secret", field="tax", original="5%", corrected="20%")
    page = tab.show("learning/corrections", ann)
    expect(page.get_by_text("No corrections here")).to_be_visible()
    page.get_by_label("Whose memory").click()
    press(page, "clerk")
    expect(page.locator("main ins")).to_have_text("20%")
    expect(page.locator("main")).not_to_contain_text("secret")
    expect(page.get_by_label("Forget this correction")).to_have_count(0)


def test_html_and_scripts_in_any_store_are_shown_as_text(tab, database):
    victim = database.user(HOSTILE)
    ids = fill(victim, word := HOSTILE.replace("/", ""))  # it is a file's name too
    victim.remember(HOSTILE, key=word, pinned=True)
    own_scope(database, "default", HOSTILE, word).session("chat").add(user(HOSTILE))
    for view in ("lab", *VIEWS):
        page = tab.show(view, victim, message=HOSTILE if view == "lab" else "")
        expect(page.locator("main")).to_contain_text("<img src=x onerror=alert(1)><script>")
        assert page.locator("#app script, #app img:not(.logo img)").count() == 0
    tab.show("memories", victim, record=ids["fact"])
    expect(page.locator(".history a").first).to_have_text(HOSTILE)
    expect(page.locator("blockquote")).to_have_text(f"I keep a {word}")

    # Were a view ever to slip, the page's policy would still refuse.
    slip = (
        "(text) => { try { document.body.innerHTML = text } catch (error) { return error.name } }"
    )
    assert page.evaluate(slip, HOSTILE) == "TypeError"
    assert "TrustedHTML" in tab.complaints.pop()


def test_every_view_has_an_empty_state_and_survives_a_lost_server(tab, ann):
    for view in [view for view in ("lab", *VIEWS) if view != "admin"]:
        expect(tab.show(view, ann).locator(".empty h3")).to_have_text(re.compile("^No"))
    page = tab.page
    page.route("**/v1/patterns?*", lambda route: route.abort(), times=1)
    follow(page, "Patterns")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    tab.expect_refusals("ERR_FAILED")
    press(page, "Try again")
    expect(page.get_by_text("No patterns yet")).to_be_visible()


def test_the_keyboard_alone_opens_and_leaves_a_memory(tab, ann):
    ann.remember("Plays the oboe")
    page = tab.show("lab", ann)
    page.get_by_role("link", name="Context lab").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Memories")).to_be_focused()
    row = page.get_by_role("link", name="Plays the oboe")
    row.wait_for()
    for _ in range(30):
        page.keyboard.press("Tab")
        if row.evaluate("(row) => row === document.activeElement"):
            break
    page.keyboard.press("Enter")
    expect(dialog(page, "Memory")).to_contain_text("Plays the oboe")
    page.keyboard.press("Escape")
    expect(dialog(page, "Memory")).to_have_count(0)
    expect(row).to_be_focused()


def test_a_wrong_key_a_read_only_key_and_a_revoked_key(new_tab, home, database, ann):
    fact = ann.remember("Plays the oboe", pinned=True)
    tab = new_tab(f"{home}#/memories?user=someone-else&record={fact.id}")
    page = tab.page
    tab.sign_in("wk_wröng_ключ")
    expect(page.get_by_role("alert")).to_contain_text("That key is not known here")
    tab.expect_refusals(401)

    secret, key = database.keys.create("default", user=ann.user, grants=Grants(write=()))
    tab.sign_in(secret)
    expect(dialog(page, "Memory")).to_contain_text("Plays the oboe")
    expect(dialog(page, "Memory").get_by_role("button")).to_have_count(1)
    press(page, "Close")
    expect(page.get_by_text("Read-only")).to_be_visible()
    expect(page.get_by_role("button", name="Add a fact")).to_have_count(0)
    follow(page, "About you")
    expect(page.get_by_label("Who you are")).to_contain_text("Plays the oboe")
    expect(page.get_by_label("Who you are").get_by_role("button")).to_have_count(0)
    assert secret not in page.url + json.dumps(page.context.storage_state())

    database.keys.revoke(key.id)
    follow(page, "Files")
    expect(page.get_by_role("alert")).to_contain_text("no longer works")
    tab.expect_refusals(401)


def test_the_demo_signs_in_once_by_its_link_and_fills_every_view(new_tab, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    log = tmp_path / "log"
    with serving(log, "--ui", "--no-browser", command="demo") as (link, _):
        bookmark = new_tab(f"{link.split('#')[0]}#/files?user=marta")
        expect(bookmark.page.locator("main")).to_contain_text("open the link that it printed")
        first = new_tab(link, beside=bookmark)
        expect(bookmark.page.locator("main")).to_contain_text(VIEWS["files"])
        bookmark.page.close()
        expect(first.page.get_by_label("Constraints")).to_contain_text("prawns")
        assert "ticket" not in first.page.url

        phone = new_tab(first.page.url, beside=first)  # let in by the first tab
        page = phone.page
        page.set_viewport_size({"width": 360, "height": 700})
        press(page, "Menu")
        press(page, "Dark theme")
        expect(page.locator("html")).to_have_css("background-color", "rgb(17, 19, 18)")
        for view, shown in VIEWS.items():
            page.goto(f"{phone.home}#/{view}?user=marta")
            expect(page.locator("main")).to_contain_text(shown)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        secret = json.loads(page.evaluate("Object.values(sessionStorage)[0]"))["secret"]
        page.close()

        first.page.evaluate("sessionStorage.clear()")
        first.page.goto(link)
        expect(first.page.get_by_role("alert")).to_contain_text("used already")
        first.expect_refusals(401)
    assert secret not in log.read_text()
    assert [*tmp_path.glob("wellkept*")] == []
