import json

import pytest

from tests.transfer.samples import load, words
from wellkept._transfer.sources import CHUNK
from wellkept.errors import InvalidInput


def chat(*texts):
    messages = ({"role": "user", "content": text} for text in texts)
    return "".join(json.dumps(message, ensure_ascii=False) + "\n" for message in messages)


def guessed(encoding):
    return {f"files read as {encoding}; if that is wrong, give --encoding": 1}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("cp1252", text) for text in ("Café at 9?", "5 µg", "Kutná Hora", "It’s £5", "é")),
        ("cp1251", "Привет"),
        ("cp1253", "Καλημέρα, τι κάνεις;"),
        ("cp932", "私は東京に住んでいます。"),
        ("gb18030", "我住在北京，喜欢喝茶。"),
    ],
)
def test_a_legacy_encoding_is_read_and_named(alice, encoding, text):
    report = load(alice, f"text\n{text}".encode(encoding), "a.csv")
    assert [fact.text for fact in alice.facts.list()] == [text]
    assert report.repaired == guessed(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize(
    "text", ["Plain words", "GIF89a is a format", '<meta charset="cp1251"> né', "\x1b[0mRouge é"]
)
def test_unicode_is_read_without_remark(alice, encoding, text):
    assert load(alice, text.encode(encoding), "a.md").repaired == {}
    assert alice.files.read("/memories/a.md").text == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(alice, encoding):
    load(alice, (chat("Hi") + "\n" * 2 * CHUNK + chat("Café")).encode(encoding))
    assert words(alice, "chat") == ["Hi", "Café"]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_utf8_may_hold_lines_of_windows_1252(alice, mark):
    content = (mark + chat("Zoë’s naïve 😀", "Привет")).encode() + chat("Café").encode("cp1252")
    assert load(alice, content).repaired == guessed("cp1252")
    assert words(alice, "chat") == ["Zoë’s naïve 😀", "Привет", "Café"]


@pytest.mark.parametrize("padding", range(3))
def test_a_mixed_file_keeps_the_character_that_two_chunks_share(alice, padding):
    start = chat("Hi") + "\n" * (CHUNK - 100 + padding)
    content = (start + chat("我住在北京" * 8)).encode() + chat("Café").encode("cp1252")
    assert load(alice, content).repaired == guessed("cp1252")
    assert words(alice, "chat") == ["Hi", "我住在北京" * 8, "Café"]


def test_a_stray_byte_far_into_utf8_is_read(alice):
    content = (chat("Hi") + f"// {'é ' * 80_000}\n").encode() + chat("Café").encode("cp1252")
    assert load(alice, content).repaired == guessed("cp1252")
    assert words(alice, "chat") == ["Hi", "Café"]


def test_a_stray_byte_beyond_what_is_examined_is_replaced_and_counted(alice, monkeypatch):
    monkeypatch.setattr("wellkept._transfer.decoding._CHUNKS_EXAMINED", 1)
    content = (chat("Zoë") + "\n" * CHUNK).encode() + chat("Café").encode("cp1252")
    assert load(alice, content).repaired == {"broken characters replaced": 1}
    assert words(alice, "chat") == ["Zoë", "Caf\ufffd"]


@pytest.mark.parametrize("saved_as", ["cp1250", "utf-16", "utf-8-sig"])
def test_a_named_encoding_yields_only_to_a_byte_order_mark(alice, saved_as):
    assert load(alice, chat("Łódź").encode(saved_as), encoding="cp1250").repaired == {}
    assert words(alice, "chat") == ["Łódź"]


def test_a_wrong_encoding_is_refused(alice):
    with pytest.raises(InvalidInput, match=r"not valid utf-8 text\. Check --encoding"):
        load(alice, chat("Café").encode("cp1252"), encoding="utf-8")
