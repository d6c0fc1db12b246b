from datetime import UTC, datetime

import pytest

from tests.transfer.samples import load, spoken, words, zipped
from wellkept.errors import InvalidInput

NAME = "WhatsApp Chat with Bees.txt"
SESSION = "whatsapp-Bees"


def times(scope):
    return [f"{message.at:%Y-%m-%d %H:%M}" for message in scope.session(SESSION).messages()]


@pytest.mark.parametrize(
    ("night", "evening"),
    [
        ("03/04/2025, 00:10 - ", "17/04/2025, 18:05 - "),
        ("4/3/25, 12:10\u202fAM - ", "4/17/25, 6:05\u202fPM - "),
        ("3/4/25 12:10 a.\xa0m. - ", "17/4/25 6:05 p.\xa0m. - "),
        ("03.04.25, 12:10 nachts - ", "17.04.25, 6:05 abends - "),
        ("03-04-2025 00:10 - ", "17-04-2025 18:05 - "),
        ("2025-04-03, 12:10 a.m. - ", "2025-04-17, 6:05 p.m. - "),
        ("25/04/03 0:10 - ", "25/04/17 18:05 - "),
        ("3.4.2025 klo 0.10 - ", "17.4.2025 klo 18.05 - "),
        ("03/04/2025 à 00:10 - ", "17/04/2025 à 18:05 - "),
        ("2025-04-03 00 h 10 – ", "2025-04-17 18 h 05 – "),
        ("03/04/2025 12:10 da madrugada - ", "17/04/2025 6:05 da tarde - "),
        ("3.04.25 г., 0:10 ч. - ", "17.04.25 г., 18:05 ч. - "),
        ("3.04.2025 ÖÖ 12:10 - ", "17.04.2025 ÖS 6:05 - "),
        ("2025. 4. 3. 오전 12:10 - ", "2025. 4. 17. 오후 6:05 - "),
        ("2025/4/3 凌晨12:10 - ", "2025/4/17 傍晚6:05 - "),
        ("٣\u200f/٤\u200f/٢٠٢٥، ١٢:١٠ ص - ", "١٧\u200f/٤\u200f/٢٠٢٥، ٦:٠٥ م - "),
        ("3/4/68 00:10 - ", "17/4/68 18:05 - "),
        ("00:10, 03/04/2025 - ", "18:05, 17/04/2025 - "),
        ("[03.04.25, 00:10:09] ", "\u200e[17.04.25, 18:05:59] "),
        ("\ufeff[4/3/25 12:10:09 AM] ", "[4/17/25 6:05:00 PM] "),
        ("[00:10, 3/4/2025] ", "[18:05, 17/4/2025] "),
        ("03/04/2025, 00:10:09: ", "17/04/2025, 18:05:00: "),
    ],
    ids=range(22),
)
def test_dates_and_clocks_of_many_phones(alice, night, evening):
    chat = f"{night}Ana-Maria 🐝: Plan: feed\r\n\r\nthem\r\n{evening}Bo: Done\r\n"
    report = load(alice, chat, NAME)
    assert (report.formats, report.broken) == ({"whatsapp": 1}, 0)
    assert spoken(alice, SESSION) == [("Ana-Maria 🐝", "Plan: feed\n\nthem"), ("Bo", "Done")]
    assert times(alice) == ["2025-04-03 00:10", "2025-04-17 18:05"]
    assert alice.sessions.list()[0].title == "Bees"


def chat_on(*dates):
    return "".join(f"{day}, 09:00 - Bo: Hi\n" for day in dates)


@pytest.mark.parametrize(
    ("dates", "order", "first"),
    [
        (["01/02/2024"], "mdy", "2024-01-02"),
        (["01.02.24"], None, "2024-02-01"),
        (["02/02/24"], None, "2024-02-02"),
        (["01/02/24", "13/02/24"], "mdy", "2024-02-01"),
        (["24/05/20", "24/06/11"], None, "2024-05-20"),
        (["24/05/12", "24/05/13"], "ymd", "2024-05-12"),
    ],
)
def test_the_order_of_a_date_follows_the_evidence_or_the_option(alice, dates, order, first):
    assert load(alice, chat_on(*dates), NAME, date_order=order).broken == 0
    assert times(alice)[0] == f"{first} 09:00"


@pytest.mark.parametrize("dates", [["01/02/2024", "02/02/2024"], ["24/05/12", "24/05/13"]])
def test_an_order_that_nothing_settles_is_refused(alice, dates):
    with pytest.raises(InvalidInput, match=f"line 1: '{dates[0]}'.*--date-order"):
        load(alice, chat_on(*dates), NAME)
    assert alice.sessions.list() == []


def test_a_date_or_a_clock_that_cannot_be_read_is_reported(alice):
    report = load(alice, chat_on("17/04/25", "31/04/25") + "18/04/25, 6:05 xy - Bo: Hi", NAME)
    assert [problem.place for problem in report.problems] == ["line 2", "line 3"]


def test_times_are_in_the_profiles_zone(alice):
    alice.profile.update(timezone="Europe/Lisbon")
    load(alice, chat_on("17/04/25"), NAME)
    assert alice.session(SESSION).messages()[0].at == datetime(2025, 4, 17, 8, tzinfo=UTC)


ANDROID, IOS, IOS_MEDIA = (
    "17/04/25, 09:00 - ",
    "[17/04/25, 09:00:00] ",
    "\u200e[17/04/25, 09:00:00] ",
)


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        (ANDROID + 'Bo changed the subject from "A" to "Bees: 2025"', None),
        (ANDROID + "Bo hat den Betreff zu „Bienen: 2025“ geändert", None),
        (ANDROID + "Bo: <Medien ausgeschlossen>", None),
        (ANDROID + "Bo: <Media omitted>\nThe hive", "The hive"),
        (ANDROID + "Bo: \u200eIMG-20250417-WA0001.jpg (bifogad fil)\nThe hive", "The hive"),
        (ANDROID + "Bo: rent.pdf (file attached)\nrent.pdf", None),
        (ANDROID + "Bo: Se eliminó este mensaje.", None),
        (ANDROID + "Bo: null", None),
        (ANDROID + "Bo:", None),
        (ANDROID + "Bo: Six <Diese Nachricht wurde bearbeitet>", "Six"),
        (ANDROID + "Bo: <3 you >", "<3 you >"),
        (ANDROID + "Bo: See a.py (the old one)", "See a.py (the old one)"),
        (ANDROID + "Bo: Ask @\u2068Ana\u2069", "Ask @Ana"),
        (ANDROID + "Bo: A\n[09:00, 1/2/2025] Cy: B", "A\n[09:00, 1/2/2025] Cy: B"),
        (ANDROID + "Bo: A\n18/04/25 dinner 19:30 - wine", "A\n18/04/25 dinner 19:30 - wine"),
        (IOS + "Bees: \u200eBo hat Cy hinzugefügt.", None),
        (IOS + "Bo: Six \u200e<This message was edited>", "Six"),
        (IOS_MEDIA + "Bo: \u200eBild weggelassen", None),
        (IOS_MEDIA + "Bo: \u200e<attached: 00000012-PHOTO.jpg>", None),
        (IOS_MEDIA + "Bo: The hive \u200e<Anhang: 00000012-PHOTO.jpg>", "The hive"),
        (IOS_MEDIA + "Bo: rent.pdf • \u200e3 pages \u200edocument omitted", None),
    ],
    ids=range(21),
)
def test_only_peoples_words_are_kept(alice, line, kept):
    report = load(alice, line, NAME)
    assert (report.broken, words(alice, SESSION)) == (0, [kept] if kept else [])
    assert kept or sum(report.skipped.values()) == 1


def test_names_lose_their_invisible_marks(alice):
    names = ["\u202a+44\xa07700\xa0900\u2011123\u202c", "~\u202fBo", 'Cy "Buzz" Lee']
    load(alice, "\n".join(f"{IOS}{name}: Hi" for name in names), NAME)
    assert [name for name, _ in spoken(alice, SESSION)] == ["+44 7700 900-123", "Bo", names[2]]


def test_a_later_export_adds_its_new_messages(alice):
    load(alice, f"{ANDROID}+44 7700: ok\n" * 2, NAME)
    later = f"{ANDROID}Bo: ok\n" * 3 + chat_on("18/04/25")
    assert load(alice, later, "Chat de WhatsApp con Bees (1).txt").added == {"message": 2}
    assert words(alice, SESSION) == ["ok", "ok", "ok", "Hi"]


def test_chats_that_share_a_file_name_stay_apart(alice):
    archive = zipped({"_chat.txt": f"{IOS}Bo: Hi", "00000012-rent.txt": "Someone's attachment"})
    assert load(alice, archive, "WhatsApp Chat - Bees.zip").added == {"message": 1}
    load(alice, f"{IOS}Bo: One", "_chat.txt")
    load(alice, f"{IOS}Bo: Two", "_chat.txt")
    sessions = [session.id for session in alice.sessions.list()]
    assert sorted(words(alice, session) for session in sessions) == [["Hi"], ["One"], ["Two"]]
    assert SESSION in sessions


@pytest.mark.parametrize(
    ("text", "format"),
    [
        (f"{ANDROID}Dentist: bring the card\nand the forms", "notes"),
        (f"Things to do\n\n{ANDROID}Bo: call\n{ANDROID}Cy: write", "notes"),
        (f"{ANDROID}Fed the bees\n" * 3, "notes"),
        ("2025-04-17 09:00:01 - worker: started\n" * 3, "notes"),
        ("[2025-04-17 09:00:01] app.INFO: started\n" * 3, "notes"),
        (f"{ANDROID}Bo: Hi\n{ANDROID}Cy: Hello", "whatsapp"),
        ("From my phone\n\n" + f"{ANDROID}Bo: Hi\n{ANDROID}Cy: Hello\n" * 2, "whatsapp"),
        (f"{IOS}Bo: Hi\n{IOS}Cy: Hello,\nand goodbye", "whatsapp"),
    ],
    ids=range(8),
)
def test_a_file_with_another_name_is_told_by_its_lines(alice, text, format):
    assert load(alice, text, "saved.txt").formats == {format: 1}


def test_lines_in_another_phones_form_are_counted(alice):
    report = load(alice, f"{ANDROID}Bo: Look\n{IOS}Cy: One\n{IOS}Cy: Two", NAME)
    assert report.repaired == {"dated lines of another form kept in the message above": 2}


def test_a_chat_with_dates_of_an_unknown_form_is_kept_as_a_note_with_a_remark(alice):
    report = load(alice, "Apr 17, 2015, 9:05 PM - Bo: Hi", NAME)
    assert report.added == {"file": 1}
    assert "WhatsApp chats kept as notes" in "".join(report.repaired)
