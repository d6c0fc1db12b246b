"""What a question asks: whether it is small talk, and which days it names."""

from datetime import UTC, date, datetime, timedelta

import pytest

from tests.helpers import texts, user
from wellkept._language.cues import has_no_content, is_small_talk
from wellkept._language.dates import asked_periods

THURSDAY = date(2024, 5, 16)


@pytest.mark.parametrize(
    "text",
    [
        *("Of course!", "No problem, thanks", "never mind", "That makes sense.", "That works"),
        *("Good morning!", "Morning!", "hey, good night", "Have a nice day", "How was your day?"),
        *("Thanks for the help!", "Thanks for all your help", "How can I help?", "I see, thanks"),
        *("How is it going?", "How are you this evening?", "Looks good to me", "No worries"),
    ],
)
def test_small_talk(text):
    assert is_small_talk(text)


@pytest.mark.parametrize(
    "text",
    [
        *("How is my course going?", "How is the course going?", "Which course?", "My day?"),
        *("What was the problem?", "I have a problem", "How was my night?", "Who helped me?"),
        *("What is on my mind?", "When is the evening course?", "Where am I going?"),
        *("How am I doing?", "Am I going?", "Thanks! And how was my morning?", "Help me"),
        *("Of course. When is my course?", "How are the works going?"),
    ],
)
def test_the_same_words_can_ask_something(text):
    assert not is_small_talk(text)


def test_a_statement_of_such_words_has_content():
    assert not has_no_content("I am doing an evening course")


def test_the_course_is_recalled(alice):
    alice.remember("Takes a pottery course on Mondays")
    assert "pottery" in alice.context("How is my course going?").recalled
    assert not alice.context("Of course!").recalled


@pytest.mark.parametrize(
    ("phrase", "first", "last"),
    [
        ("on Tuesday", "05-14", "05-14"),
        ("on Friday", "05-10", "05-10"),
        ("on Thursday", "05-09", "05-09"),
        ("in Monday's chat", "05-13", "05-13"),
        ("last Tuesday", "05-14", "05-14"),
        ("earlier today", "05-16", "05-16"),
        ("earlier this week", "05-13", "05-19"),
        ("this morning", "05-16", "05-16"),
        ("last night", "05-15", "05-15"),
        ("the day before yesterday", "05-14", "05-14"),
        ("3 days ago", "05-13", "05-13"),
        ("a few days ago", "05-11", "05-14"),
        ("the other day", "05-11", "05-14"),
        ("a couple of weeks ago", "04-29", "05-05"),
        ("in the last 3 days", "05-13", "05-16"),
        ("over the past week", "05-09", "05-16"),
        ("on May eighth", "05-08", "05-08"),
        ("on the twenty-first of April", "04-21", "04-21"),
        ("on April twenty second", "04-22", "04-22"),
        ("the 8th", "05-08", "05-08"),
        ("on the eighth", "05-08", "05-08"),
        ("on the 20th about tea", "04-20", "04-20"),
        ("on the 31st", "03-31", "03-31"),
        ("over the weekend", "05-11", "05-12"),
        ("this weekend", "05-11", "05-12"),
    ],
)
def test_a_question_about_the_past(phrase, first, last):
    periods = asked_periods(f"What did I say {phrase}?", THURSDAY)
    [(_, period, _)] = periods.mentions
    assert (f"{period.first:%m-%d}", f"{period.last:%m-%d}") == (first, last)
    assert periods.looks_back


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("What do I have on Tuesday?", date(2024, 5, 21)),
        ("What is planned for the 8th?", date(2024, 6, 8)),
        ("Am I free over the weekend?", date(2024, 5, 18)),
        ("Am I free this weekend?", date(2024, 5, 18)),
    ],
)
def test_a_question_about_the_future(question, first):
    periods = asked_periods(question, THURSDAY)
    assert [mention.period.first for mention in periods.mentions] == [first]
    assert not periods.looks_back


@pytest.mark.parametrize(
    "question",
    [
        *("Who lived on the 8th floor?", "What was the first?", "What did I do on the 45th?"),
        *("What did I do every Tuesday?", "What did I do on Tuesdays?", "May I ask?"),
        *("What happened in the last week of term?", "Was it the weekend of the fair?"),
    ],
)
def test_these_name_no_period(question):
    assert asked_periods(question, THURSDAY).mentions == []


def test_a_weekday_beside_a_date_does_not_count_from_today():
    periods = asked_periods("What did I do on Friday, 4 March 2022?", THURSDAY)
    assert [mention.period.first for mention in periods.mentions] == [date(2022, 3, 4)]


@pytest.mark.parametrize(
    "phrase", ["on Thursday", "last night", "yesterday", "on the 30th", "on May thirtieth"]
)
def test_days_begin_and_end_in_the_users_time_zone(alice, clock, phrase):
    """It is Saturday 1 June in UTC, and still Friday in Honolulu."""
    clock.now = datetime(2024, 6, 1, 6, tzinfo=UTC)
    alice.profile.update(timezone="Pacific/Honolulu")
    thursday_evening = datetime(2024, 5, 31, 6, tzinfo=UTC)
    for days, text in ((-1, "The roof leaks."), (0, "The boiler broke."), (1, "The fence fell.")):
        alice.session(text).add(user(text, at=thursday_evening + timedelta(days)))
    assert texts(alice.search(f"What did we discuss {phrase}?")) == ["The boiler broke."]


def test_a_weekday_is_still_matched_as_a_word(alice):
    alice.remember("Yoga class on Tuesday")
    assert "Yoga" in alice.context("What do I have on Tuesday?").recalled
