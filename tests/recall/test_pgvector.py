"""Large audiences on PostgreSQL with pgvector, against the same ones loaded whole."""

import random
import re
import zlib

import numpy as np
import psycopg
import pytest

from tests.backends import empty_database, require
from tests.helpers import assistant, day, texts, user
from wellkept import Memory, Settings
from wellkept._core.records import Audience
from wellkept._recall import candidates, ranker
from wellkept._recall.pgvector import candidates as mirror_candidates
from wellkept._recall.working_set import WorkingSet
from wellkept._storage.postgres.mirror import Mirror

ALICE = Audience("default", "user", "alice")
ABOVE = 200
THINGS = ["parrot", "bicycle", "passport", "violin", "garden", "invoice", "marathon", "soup"]
THINGS += ["kettle", "ladder"]
PLACES = ["Oslo", "Lima", "Cairo", "Perth", "Quito", "Delhi", "Turin", "Osaka"]
VERBS = ["lost", "bought", "repaired", "painted", "sold", "forgot", "cleaned"]


class WordEmbedder:
    """Quick, and texts that share words are near each other."""

    def __init__(self, dimensions=32):
        self.name, self.dimensions = f"words-{dimensions}", dimensions

    def embed(self, texts, *, query=False):
        def vector(word):
            return np.random.default_rng(zlib.crc32(word.encode())).normal(size=self.dimensions)

        return np.array([sum(map(vector, text.lower().strip(".?").split())) for text in texts])


@pytest.fixture
def url(request, postgres):
    require(postgres.sql("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"), "pgvector")
    with empty_database(request, getattr(request, "param", "postgres")) as url:
        yield url


@pytest.fixture
def worker(open_memory):
    def open_(**options):
        defaults = {"embedder": WordEmbedder(), "pgvector_above": ABOVE, "background_jobs": False}
        return open_memory(**{**defaults, **options})

    return open_


@pytest.fixture
def large(worker, monkeypatch):
    """A memory in which Alice has a mirror."""
    monkeypatch.setattr(mirror_candidates, "_FEW", 150)  # so that these few go through the indexes
    memory = worker()
    fill(memory.user("alice"))
    settle(memory)
    return memory


def fill(alice, sessions=20):
    chance = random.Random(0)
    for number in range(sessions):
        alice.session(f"s{number}").add(
            [
                (user, assistant)[turn % 2](
                    f"I {chance.choice(VERBS)} the {chance.choice(THINGS)} in "
                    f"{chance.choice(PLACES)} for {100 + number * 30 + turn} coins.",
                    at=day(1 + number),
                    **({"name": "Priya"} if number % 5 == turn % 2 == 0 else {}),
                )
                for turn in range(30)
            ]
        )
    alice.remember("My violin teacher is Yusuf.", metadata={"hobby": "music"})
    alice.remember("I live in Oslo.", key="home", valid_from=day(1))
    alice.remember("I live in Lima.", key="home", valid_from=day(9))


def settle(memory):
    assert memory.flush().ok


def mirrored(memory):
    """The ids that the mirror holds, once its totals are checked against its rows."""
    with memory._runtime.backend.read() as tables:
        if not (mirror := tables.mirrors.get(ALICE)):
            return None
        rows, name = mirror.db.rows, mirror.name
        assert rows(f"SELECT count(*), sum(length) FROM {name}_rows") == [
            (mirror.records, mirror.length)
        ]
        counted = rows(f"SELECT unnest(terms), count(*) FROM {name}_rows GROUP BY 1")
        assert dict(counted) == dict(rows(f"SELECT * FROM {name}_counts"))
        assert not rows(f"SELECT serial FROM {name}_passages EXCEPT SELECT serial FROM {name}_rows")
        return {id_ for (id_,) in rows(f"SELECT id FROM {name}_rows")}


def mirror_tables(postgres, url):
    return postgres.sql(
        "SELECT tablename FROM pg_tables WHERE schemaname = %s AND tablename LIKE 'mirror\\_%%'",
        [url.rpartition("=")[2]],
    )


@pytest.mark.parametrize("embedder", [WordEmbedder(), None], ids=["vectors", "keywords"])
def test_it_finds_what_a_whole_working_set_finds(large, worker, embedder):
    remote, whole = worker(embedder=embedder), worker(embedder=embedder, pgvector_above=10**6)
    for query, options in [
        ("Who repaired the violin in Quito?", {}),
        ("What cost 417 coins?", {}),
        ("What did Priya say about the kettle?", {}),
        ("Which ladder did I mention on 7 May 2024?", {}),
        ("Which ladder did I mention on May 7?", {}),
        ("marathno Turin", {}),
        ("violin", {"kinds": ["fact"]}),
        ("violin", {"metadata": {"hobby": "music"}}),
        ("Where do I live?", {"kinds": ["fact"], "as_of": day(3)}),
        ("Where do I live?", {"kinds": ["fact"], "validity": "ended"}),
        ("Where do I live?", {"kinds": ["fact"], "validity": "upcoming", "as_of": day(3)}),
        ("painted soup", {"session": "s3"}),
        ("sold bicycle Cairo", {"since": day(4), "until": day(15)}),
    ]:
        expected = whole.user("alice").search(query, **options)
        found = remote.user("alice").search(query, **options)
        # Equals may come in either order, and some signals depend on the other candidates.
        best = [hit.id for hit in expected if hit.score > 0.99 * expected[0].score]
        assert found[0].id in best, query
        assert {hit.id for hit in expected[:3]} <= {hit.id for hit in found}, query
    assert loaded_for_search(remote) == 0 < loaded_for_search(whole)


def test_a_small_part_is_weighed_as_the_whole_is(large, worker, monkeypatch):
    monkeypatch.setattr(candidates, "SPARE_MATCHES", 2)
    monkeypatch.setattr(candidates, "FEWEST_MATCHES", 2)
    fetched, fetch = [], Mirror.entries_around
    monkeypatch.setattr(
        Mirror, "entries_around", lambda *a: fetched.append(fetch(*a)) or fetched[-1]
    )
    weighed, match = [], ranker.match_terms
    monkeypatch.setattr(ranker, "match_terms", lambda *a: weighed.append(match(*a)) or weighed[-1])
    for memory in (large, worker(pgvector_above=10**6)):
        assert "417" in memory.user("alice").search("417 coins for a violin", limit=1)[0].text
    (part, _), (whole, _) = weighed
    assert part.weights == pytest.approx(whole.weights)
    assert part.mean_length == pytest.approx(whole.mean_length)
    [(entries, _)] = fetched
    assert 0 < len(entries) < 100


def test_words_that_are_too_common_to_look_up_still_count(large, worker, monkeypatch):
    monkeypatch.setattr(mirror_candidates, "_MOST_POSTINGS", 1)
    monkeypatch.setattr(candidates, "SPARE_MATCHES", 0)
    monkeypatch.setattr(candidates, "FEWEST_MATCHES", 1)
    oldest = large.user("alice").session("s0").messages()[1].text
    words = re.findall(r"[A-Za-z]{4,}", oldest.removesuffix("coins."))
    [hit] = worker(embedder=None).user("alice").search(" ".join(words), limit=1)
    assert len(words) == 3 and all(word in hit.text for word in words)


def test_a_filter_that_leaves_out_the_word_itself_brings_in_its_relatives(large, monkeypatch):
    alice = large.user("alice")
    alice.session("old").add([user(f"The dog barked {n} times.", at=day(1)) for n in range(130)])
    [puppy] = alice.session("new").add([user("A puppy moved in.", at=day(20))])
    alice.session("later").add([user(f"Filler {n}.", at=day(20)) for n in range(130)])
    settle(large)
    assert puppy.id in mirrored(large)
    monkeypatch.setattr(mirror_candidates.MirrorCandidates, "_by_meaning", lambda *_: [])
    fetched, fetch = [], Mirror.entries_around
    monkeypatch.setattr(
        Mirror, "entries_around", lambda *a: fetched.append(fetch(*a)) or fetched[-1]
    )
    alice.search("dog", kinds=["message"], since=day(2))
    alice.search("dog", kinds=["message"])
    assert [puppy.id in {entry.id for entry in entries} for entries, _ in fetched] == [True, False]


def loaded_for_search(memory):
    return memory._runtime.index.cache.nbytes_of(WorkingSet)


def test_a_neighbour_that_only_lends_its_words_is_never_a_hit(large):
    large.user("alice").session("s0").add(user("I lost the parrot again."))
    assert large.user("alice").search("lost the parrot", kinds=["message"], validity="ended") == []


def test_context_recalls_from_it(large):
    recalled = large.user("alice").context("Who is my violin teacher?", session="s1").text
    assert "Yusuf" in recalled and loaded_for_search(large) == 0


@pytest.mark.parametrize("url", ["postgres", "pgbouncer"], indirect=True)
def test_new_records_are_found_at_once_and_mirrored_later(large, worker):
    alice, before = large.user("alice"), mirrored(large)
    fact = alice.remember("My axolotl is called Bubbles.")
    assert worker().user("alice").search("axolotl")[0].id == fact.id
    assert mirrored(large) == before
    added = alice.session("s1").add([user(f"Filler {number}.") for number in range(130)])
    settle(large)
    assert mirrored(large) == {*before, fact.id, *(message.id for message in added)}
    assert alice.search("axolotl")[0].id == fact.id


def test_a_forgotten_record_leaves_it_at_once(large):
    alice, before = large.user("alice"), mirrored(large)
    [hit] = alice.search("Yusuf", limit=1)
    alice.forget(hit.id)
    assert mirrored(large) == before - {hit.id} != before
    assert "Yusuf" not in " ".join(texts(alice.search("Yusuf")))


def test_an_erase_drops_it_even_under_a_search(large, worker, postgres, url, monkeypatch):
    assert len(mirror_tables(postgres, url)) == 3
    speakers, eraser = Mirror.speakers, worker()
    monkeypatch.setattr(
        Mirror, "speakers", lambda mirror: eraser.user("alice").erase() and speakers(mirror)
    )
    assert large.user("alice").search("violin") == []
    assert mirror_tables(postgres, url) == [] and mirrored(large) is None


@pytest.mark.parametrize("erase", [False, True])
def test_writers_go_on_while_it_is_built(worker, postgres, url, monkeypatch, erase):
    writer = worker(pgvector_above=10**6, lock_timeout=1)
    fill(alice := writer.user("alice"), sessions=8)
    writer.flush()
    forgotten, index = alice.search("Yusuf")[0].id, Mirror.index

    def meanwhile(mirror):
        index(mirror)
        alice.erase() if erase else alice.forget(forgotten)

    monkeypatch.setattr(Mirror, "index", meanwhile)
    builder = worker()  # it notices the large audience when it opens
    settle(builder)
    assert mirror_tables(postgres, url) == [] if erase else forgotten not in mirrored(builder)


def test_it_is_made_again_for_another_embedder(large, worker, postgres, url):
    old = mirror_tables(postgres, url)
    memory = worker(embedder=WordEmbedder(16), reembed=True)
    assert "Yusuf" in memory.user("alice").search("violin teacher")[0].text
    settle(memory)
    assert "Yusuf" in memory.user("alice").search("violin teacher")[0].text
    new = mirror_tables(postgres, url)
    assert len(new) == 3 and not {*new} & {*old} and loaded_for_search(memory) == 0


def test_others_neither_see_it_nor_get_one(large, postgres, url):
    bob = large.user("bob")
    bob.remember("My violin is red.")
    settle(large)
    assert texts(bob.search("violin")) == ["My violin is red."]
    assert len(mirror_tables(postgres, url)) == 3


def test_a_closed_schema_of_the_extension_is_named(postgres):
    postgres.sql("CREATE ROLE tenant LOGIN")
    postgres.sql("CREATE DATABASE closed")
    postgres.sql("GRANT CREATE ON DATABASE closed TO tenant")
    owner = postgres.url.rpartition("/")[0] + "/closed"
    with psycopg.connect(owner, autocommit=True) as admin:
        admin.execute("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
        options = {"embedder": WordEmbedder(), "settings": Settings(pgvector_above=20)}
        url = owner.replace("postgres@", "tenant@")
        with Memory(url, **options) as memory:
            fill(memory.user("alice"), sessions=1)
        with Memory(url, **options) as memory:
            advice = "GRANT USAGE ON SCHEMA extensions TO tenant"
            assert advice in str(memory.flush())
            admin.execute(advice)
            for job in memory.jobs.list():
                memory.jobs.retry(job.id)
            settle(memory)
            assert mirrored(memory)


def test_a_long_files_passages_are_found_in_the_mirror(worker):
    memory = worker()
    parts = (f"## Step {n}\n\nTurn bolt {n} once." for n in range(2 * ABOVE))
    file = memory.user("alice").files.write(
        "a.md", "\n\n".join([*parts, "## End\n\nOil the lathe."])
    )
    memory.flush()
    with memory._runtime.backend.read() as tables:
        assert tables.mirrors.get(ALICE)
    [hit] = worker().user("alice").search("oil lathe")
    assert (hit.id, hit.place) == (file.id, "End")
