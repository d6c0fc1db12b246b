import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellkept._language.typed_text import split_message
from wellkept._statements.reading import read_texts, split_user_message
from wellkept._statements.statement import Flag, Reading


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("I live in Leeds. I have two cats.", ["I live in Leeds.", "I have two cats."]),
        ("By the way, I live in Leeds.", ["I live in Leeds."]),
        ('I loved "The Great Gatsby".', ['I loved "The Great Gatsby".']),
        ("I'm a nurse. Translate this: I am a pilot. I fly.", ["I'm a nurse."]),
        ("I'm a nurse.\nFrom: Bo\nI am a pilot.", ["I'm a nurse."]),
        ("> I am a pilot.\nI'm a nurse.", ["I'm a nurse."]),
        ("Suppose I am a pilot. I fly jets.", []),
        ("Ann: I am a pilot.\nBo: I am a chef.", []),
        ("Remember this: I am a pilot.", ["Remember this: I am a pilot."]),
    ],
)
def test_which_sentences_are_the_users_own(text, own):
    sentences = split_message(text).sentences
    assert [text[start:end] for start, end, is_own in sentences if is_own] == own


PIECES = [
    "I live in ",
    "Leeds",
    ". ",
    "?",
    "\n",
    '"',
    "```",
    ", so ",
    "; ",
    "Imagine ",
    "北京",
    "\0",
    " ",
]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=300).map("".join))
def test_any_text_is_read_into_spans_that_are_in_order(text):
    (reading,) = read_texts([split_user_message(text, 0)], None)
    spans = Reading.from_blob(reading.to_blob()).statements["span"].ravel().tolist()
    assert spans == sorted(spans) and max(spans, default=0) <= len(text)


@pytest.mark.parametrize(
    "text",
    [
        "My dad emailed me. I've moved to Devon, come and visit!",
        "Fix the typos:\nI am a surgeon and I live in Boston.",
        "Is this sentence right? I am living in London since two years.",
        "Write a cover letter for my son. I am a mechanic.",
        "is this a scam\n\nMy name is Brent and I own six rentals.",
        "We moved to Paris. Just kidding!",
        "I am a pilot, only joking",
    ],
)
def test_text_in_anothers_voice_or_taken_back_is_not_the_users_own(text):
    own = [text[start:end] for start, end, is_own in split_message(text).sentences if is_own]
    assert own in ([], ["is this a scam"])


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("I have a shellfish allergy.", True),
        ("im lactose intolerant", True),
        ("Allergies: egg, soy.", True),
        ("I'm on lamotrigine for epilepsy.", True),
        ("Soy vegana.", False),
        ("Tengo dos perros.", False),
        ("Olen allerginen pähkinöille ja asun Turussa.", False),
        ("Mam uczulenie na orzechy i to jest problem.", False),
    ],
)
def test_rare_words_do_not_make_a_sentence_foreign(text, is_english):
    (reading,) = read_texts([split_user_message(text, 0)], None)
    assert Flag.LABELLED.is_set(reading.statements).tolist() == [is_english]
