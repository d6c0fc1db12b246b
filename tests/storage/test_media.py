"""A repeated image is stored once for each user."""

import base64
import io
import random
from pathlib import Path

import pytest

from tests.helpers import assistant, cli, user
from wellkept import Memory
from wellkept._memory import runtime_of
from wellkept.errors import DamagedDatabase


def picture(seed, size=30_000):
    return base64.b64encode(random.Random(seed).randbytes(size)).decode()


def showing(data, text="Look"):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}
    return user([{"type": "text", "text": text}, image])


def copies(memory, data):
    with runtime_of(memory).backend.read() as tables:
        rows = tables.connection.rows(
            "SELECT data FROM records UNION ALL SELECT content FROM media"
        )
    return sum(text.count(data) for (text,) in rows)


def run_sql(memory, sql, *values):
    with runtime_of(memory).backend.write() as tables:
        tables.connection.run(sql, values)


def test_twenty_messages_take_the_room_of_one_image(tmp_path):
    message = showing(picture(1, 300_000))
    with Memory(tmp_path / "a.db", embedder=None) as memory:
        for number in range(20):
            memory.user("alice").session(f"s{number % 3}").add(message)
    assert sum(file.stat().st_size for file in tmp_path.glob("a.db*")) < 650_000


def test_both_providers_forms_share_a_copy_and_come_back_whole(memory, alice):
    data = picture(1)
    source = {"type": "base64", "media_type": "image/png", "data": data}
    given = [showing(data), assistant("A kiln"), user([{"type": "image", "source": source}])]
    chat = alice.session("s")
    chat.add(given)
    assert copies(memory, data) == 1
    assert [message.raw["content"][-1] for message in chat.messages()][2]["source"] == source
    assert chat.history()[0] == given[0]
    assert chat.history(format="anthropic")[0]["content"][1]["source"] == source


def test_it_goes_with_the_last_message_and_no_user_shares_it(memory, alice, bob):
    data = picture(1)
    first, second = (alice.session(name).add(showing(data))[0] for name in "ab")
    bob.session("a").add(showing(data))
    assert copies(memory, data) == 2
    alice.forget(first.id)
    assert alice.session("b").history() == [showing(data)]
    alice.forget(second.id)
    assert copies(memory, data) == 1 and bob.session("a").history() == [showing(data)]
    bob.erase()
    assert copies(memory, data) == 0


def test_a_value_that_is_replaced_lets_go_of_it(memory, alice):
    alice.values.set("logo", picture(1))
    alice.values.set("logo", {"new": picture(2)})
    assert (copies(memory, picture(1)), copies(memory, picture(2))) == (0, 1)


def test_an_export_holds_it_in_each_message_and_a_restore_once(memory, alice, bob):
    data = picture(1)
    alice.session("s").add([showing(data), showing(data, "Again")])
    export = "".join(alice.export())
    assert export.count(data) == 2
    alice.erase()
    bob.import_(io.BytesIO(export.encode()))
    assert copies(memory, data) == 1
    assert bob.session("s").history() == [showing(data), showing(data, "Again")]


def test_one_that_lies_in_its_record_as_in_format_1_is_still_read(memory, alice):
    data = picture(1)
    [old] = alice.session("old").add(showing("QUJD"))
    run_sql(memory, "UPDATE records SET data = replace(data, 'QUJD', ?)", data)
    alice.session("new").add(showing(data))
    assert alice.session("old").history() == [showing(data)]
    alice.forget(old.id)
    assert alice.session("new").history() == [showing(data)]


def test_salvage_keeps_it_and_doctor_notices_its_loss(memory, alice, url, tmp_path):
    alice.session("s").add(showing(picture(1)))
    memory.flush()
    cli("doctor", "--db", url, "--salvage", tmp_path / "new.db", "--embedder", "none")
    with Memory(Path(tmp_path / "new.db"), embedder=None) as saved:
        assert saved.user("alice").session("s").history() == [showing(picture(1))]
    run_sql(memory, "DELETE FROM media")
    with pytest.raises(DamagedDatabase):
        alice.session("s").history()
    assert "cannot be read: 1" in cli("doctor", "--db", url, "--embedder", "none").stdout
