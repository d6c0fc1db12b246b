"""Models in Sentence Transformers' layout: their pooling, prefixes, inputs and files."""

import numpy as np
import pytest

from tests.embedders.tiny_model import TABLE, configure, write_model
from wellkept import Memory
from wellkept._embedders import files, resolve_embedder, unit_vectors
from wellkept._memory import runtime_of
from wellkept._recall.vector_table import unpack_vectors
from wellkept.errors import EmbedderError, InvalidInput

DOG = TABLE[[101, 3899, 102]]  # the states of "dog", between its two markers
LONGER = "a text that makes the batch pad the other"


def embed(spec, text="dog", query=False):
    return unit_vectors(resolve_embedder(spec), [text, LONGER], query=query)[0]


def unit(vector):
    return pytest.approx(vector / np.linalg.norm(vector), abs=1e-5)


@pytest.mark.parametrize(
    ("mode", "flag", "expected"),
    [
        ("mean", "mean_tokens", DOG.mean(axis=0)),
        ("cls", "cls_token", DOG[0]),
        ("max", "max_tokens", DOG.max(axis=0)),
        ("lasttoken", "lasttoken", DOG[-1]),
        ("weightedmean", "weightedmean_tokens", np.array([1, 2, 3]) @ DOG),
        ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens", DOG.sum(axis=0)),
    ],
)
def test_each_pooling_in_both_spellings(tmp_path, mode, flag, expected):
    older = {"pooling_mode_mean_tokens": False, f"pooling_mode_{flag}": True}
    for config in ({"pooling_mode": mode}, older):
        assert embed(write_model(tmp_path, pooling=config)) == unit(expected)


@pytest.mark.parametrize("mode", ["attention", ["cls", "mean"]])
def test_another_pooling_is_refused(tmp_path, mode):
    with pytest.raises(EmbedderError, match=r"pools by '(attention|cls\+mean)'"):
        embed(write_model(tmp_path, pooling={"pooling_mode": mode}))


def test_prefixes_come_from_the_model_or_the_user(tmp_path):
    plain = write_model(tmp_path / "plain")
    prompted = write_model(tmp_path / "e5", prompts={"query": "query: ", "document": "passage: "})
    named = resolve_embedder(f"{plain}?query=query: &document=passage: ").name
    for spec in (prompted, named):
        assert embed(spec, query=True) == unit(embed(plain, "query: dog"))
        assert embed(spec) == unit(embed(plain, "passage: dog"))
    assert embed(f"{prompted}?document=&pooling=max") == unit(DOG.max(axis=0))
    for options in ("prefix=x", "pooling=best"):
        with pytest.raises(InvalidInput, match="options"):
            resolve_embedder(f"{plain}?{options}")


def test_positions_are_fed_and_other_inputs_are_named(tmp_path):
    spec = write_model(tmp_path, inputs=["position_ids", "input_ids"])
    assert embed(spec) == unit(TABLE[:3].mean(axis=0))
    with pytest.raises(EmbedderError, match="task_id"):
        embed(write_model(tmp_path, inputs=["input_ids", "task_id"]))


def test_a_repositorys_configuration_and_external_weights_are_fetched(tmp_path, monkeypatch):
    hub, cache = tmp_path / "hub", tmp_path / "cache"
    write_model(hub, external=True, pooling={"pooling_mode": "cls"})

    def download(_, names):
        """The Hub's cache holds links to files that are named by their hashes."""
        for name in (name for name in names if (hub / name).exists()):
            blob, link = cache / "blobs" / str(abs(hash(name))), cache / "snapshots/main" / name
            for path in (blob, link):
                path.parent.mkdir(parents=True, exist_ok=True)
            blob.write_bytes((hub / name).read_bytes())
            link.symlink_to(blob)
            return link
        return None

    monkeypatch.setattr(files, "download", download)
    assert embed("onnx:nobody/tiny") == unit(DOG[0])


@pytest.fixture
def reopen(tmp_path):
    def reopen(*, as_released=False, **options):
        """Returns a new vector of a text, having checked that the stored one is the same."""
        with Memory(tmp_path / "memory.db", **options) as memory:
            runtime = runtime_of(memory)
            memory.user("alice").remember("dog")
            assert memory.flush().ok
            (vector,) = runtime.vectors.embed(["dog"])
            with runtime.backend.write() as tables:
                [(stored,)] = tables.connection.rows("SELECT vectors FROM entries")
                if as_released:
                    tables.connection.run("DELETE FROM meta WHERE value LIKE '%pooling%'")
            assert unpack_vectors(stored, 4)[0] == pytest.approx(vector, abs=0.02)
            return vector

    return reopen


def test_a_database_pools_one_way_until_it_is_embedded_again(tmp_path, reopen):
    spec = write_model(tmp_path)
    assert reopen(embedder=spec) == unit(DOG.mean(axis=0))
    configure(tmp_path, pooling={"pooling_mode": "cls"})
    assert reopen(embedder=spec) == unit(DOG.mean(axis=0))
    assert reopen() == unit(DOG.mean(axis=0))
    assert reopen(embedder=spec, reembed=True) == unit(DOG[0])


def test_the_vectors_of_an_earlier_release_are_not_mixed_with_new_ones(tmp_path, reopen):
    reopen(embedder=write_model(tmp_path), as_released=True)
    configure(tmp_path, pooling={"pooling_mode": "max"})
    assert reopen() == unit(DOG.max(axis=0))
