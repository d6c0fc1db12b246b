from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellkept._language.dates import absolute_mentions, resolve_relative
from wellkept._language.text import keywords, sentences, terms
from wellkept._recall.analysis import day_number
from wellkept._recall.excerpt import excerpt
from wellkept._recall.passages import MAX_PASSAGES, PASSAGE_CHARS, passages
from wellkept._recall.question import read_question
from wellkept._recall.request import Request

SUNDAY = datetime(2023, 5, 7, 9, tzinfo=UTC)
prose = st.lists(st.sampled_from(["cat", "x" * 90, " ", ". ", "\n", "北京。", "?"])).map("".join)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("北京", "我住在北京"),
        ("猫", "我的猫很可爱"),
        ("ラーメン", "昨日ラーメンを食べた"),
        ("서울", "저는 서울에 살아요"),
        ("กรุงเทพ", "ฉันอยู่กรุงเทพมาสิบปี"),
        ("दिल्ली", "मैं दिल्ली में रहता हूँ।"),
        ("كتب", "كَتَبَ الدرس"),
        ("cafe", "Un CAFÉ noir"),
        ("STRASSE", "Die Straße"),
        ("οδος", "ΟΔΌΣ"),
        ("istanbul", "İSTANBUL"),
        ("lodz", "Łódź"),
        ("abc", "ＡＢＣ"),
        ("buy shoe", "I bought shoes"),
        ("Anna", "Anna’s idea"),
        ("C++", "I write c++ daily"),
        ("AB127", "order AB-12-7"),
        ("1200", "It cost $1,200."),
        ("the who", "The Who"),
    ],
)
def test_a_text_has_every_term_of_the_query(query, text):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


@pytest.mark.parametrize(
    ("query", "text"),
    [("C++", "C# and C"), ("दिल", "दाल"), ("Iran", "Tigran"), ("win", "I won't go")],
)
def test_different_words_stay_apart(query, text):
    assert not set(terms(query)) & set(terms(text))


def test_keywords_are_folded_but_not_stemmed():
    assert keywords("What's in the Cafés, the CAFES near me?") == ["cafes", "near"]


def test_sentences_end_at_stops_and_lines_but_not_at_titles_or_decimals():
    text = " Dr. Lee paid 3.50. Really?! Yes\n1. First item\n你好。再见"
    assert [text[start:end] for start, end in sentences(text)] == [
        *("Dr. Lee paid 3.50.", "Really?!", "Yes", "1. First item", "你好。", "再见")
    ]


@given(st.text() | prose)
def test_sentences_lose_only_space(text):
    assert "".join("".join(text[a:b] for a, b in sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("unit", ["word ", "x", "Short one. ", "北", "1-"])
def test_a_huge_text_has_few_passages_and_they_reach_its_end(unit):
    text = (unit * (100_000 // len(unit))).strip()
    spans = passages(text)
    assert len(spans) == MAX_PASSAGES
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert max(end - start for start, end in spans) <= 1.5 * PASSAGE_CHARS


@given(prose, st.integers(0, 200))
def test_an_excerpt_keeps_to_its_size(text, size):
    shown = excerpt(text, "cat", size)
    assert len(shown) <= size
    assert shown.strip("…") in text


def test_an_excerpt_shows_the_rare_word_or_else_the_hint():
    before = "The team met again. " * 100
    text = before + "The gate code is 4471. " + "The team had lunch. " * 100
    assert excerpt(text, "team gate code", 60).startswith("…The gate code is 4471.")
    assert "4471" in excerpt(text, "PIN?", 60, hint=(len(before), len(before) + 22))
    assert excerpt(text, "PIN?", 45) == "The team met again. The team met again.…"


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("Yesterday", "2023-05-06"),
        ("the day before yesterday", "2023-05-05"),
        ("last night", "2023-05-06"),
        ("tomorrow", "2023-05-08"),
        ("last Friday", "2023-05-05"),
        ("last Sunday", "2023-04-30"),
        ("next Sunday", "2023-05-14"),
        ("last week", "2023-04-24 to 2023-04-30"),
        ("last month", "2023-04"),
        ("six months ago", "2022-11"),
        ("3 days ago", "2023-05-04"),
        ("next year", "2024"),
    ],
)
def test_relative_dates(phrase, meant):
    assert resolve_relative(f"Well, {phrase}!", SUNDAY) == [(phrase, meant)]


@pytest.mark.parametrize(
    "text", ["my last year at school", "the last week of May", "1.5 years ago"]
)
def test_phrases_that_do_not_count_from_today_are_left(text):
    assert resolve_relative(text, SUNDAY) == []


def test_a_date_outside_the_calendar_is_left():
    assert resolve_relative("yesterday", datetime(1, 1, 1)) == []
    assert absolute_mentions("on 31 February 2023 or 2023-13-01, if I may") == []


@pytest.mark.parametrize(
    ("text", "apart"),
    [
        ("on 7 May, 2023", 0),
        ("on May 9th 2023", 2),
        ("2023-05-01", 6),
        ("in May", 0),
        ("in June", 25),
        ("on May 7", 0),
        ("in 2022", 127),
        ("spring of 2023", 0),
    ],
)
def test_days_from_a_named_period(text, apart):
    day = np.array([day_number(date(2023, 5, 7))])
    assert read_question(Request(query=text, now=SUNDAY), []).days_apart(day, day).tolist() == [
        apart
    ]


@pytest.mark.parametrize("padding", ["words and words " * 20, "İ" * 100 + " "])
def test_relative_dates_are_found_anywhere_in_a_long_text(padding):
    phrases = ["a couple of weekends from now", "the day before yesterday", "this coming Wednesday"]
    found = resolve_relative(padding + f", {padding}".join(phrases) + f" {padding}", SUNDAY)
    assert [phrase for phrase, _ in found] == phrases
    assert resolve_relative(f"{padding}my last year at school", SUNDAY) == []
