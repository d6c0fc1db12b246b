import os
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import python
from wellkept import Memory, Settings, TokenBudget
from wellkept._core.tokens import clip, estimate_tokens
from wellkept.errors import InvalidInput


def test_arguments_beat_variables_which_beat_defaults(monkeypatch):
    monkeypatch.setenv("WELLKEPT_CORE_FACTS", "3")
    monkeypatch.setenv("WELLKEPT_DURABLE", "off")
    monkeypatch.setenv("WELLKEPT_DISABLED_STORES", "goals, graph")
    monkeypatch.setenv("WELLKEPT_BUDGET_TOTAL", "32000")
    settings = Settings(durable=True)
    assert (settings.core_facts, settings.durable, settings.recent_facts) == (3, True, 10)
    assert settings.disabled_stores == {"goals", "graph"}
    assert TokenBudget().total == 32000


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("WELLKEPT_CORE_FACTS", "many")
    with pytest.raises(InvalidInput, match="WELLKEPT_CORE_FACTS"):
        Settings()


@pytest.mark.parametrize(
    "bad",
    [{"core_facts": -1}, {"core_facts": 1.5}, {"durable": "no"}, {"disabled_stores": {"nope"}}],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(InvalidInput, match=next(iter(bad))):
        Settings(**bad)


def test_the_url_defaults_to_the_variable(tmp_path):
    with Memory(embedder=None):
        assert (tmp_path / "default.db").exists()


def test_importing_creates_no_file_and_loads_nothing_heavy(tmp_path):
    home = {name: str(tmp_path) for name in ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
    code = "import sys, wellkept; print({'onnxruntime', 'pydantic', 'rich'} & set(sys.modules))"
    with python(code, cwd=tmp_path, env={**os.environ, **home}) as process:
        assert process.stdout.read().strip() == "set()"
    assert list(tmp_path.iterdir()) == []


def test_the_default_shares():
    assert astuple(TokenBudget().allocate()) == (500, 2307, 1153, 769, 3079, 384)


def test_unused_room_passes_on():
    shares = TokenBudget().allocate(system=192, history=9000, memory=200, patterns=0)
    assert (shares.history, shares.memory, shares.response) == (2400 + 1000 + 800, 200, 3200)
    assert TokenBudget().allocate(system=192, history=0).response == 3200 + 2400


@given(st.integers(0, 8191), *[st.none() | st.integers(0, 20_000)] * 3)
def test_an_allocation_always_makes_the_total(system, history, memory, patterns):
    shares = TokenBudget().allocate(
        system=system, history=history, memory=memory, patterns=patterns
    )
    assert sum(astuple(shares)) == 8192
    assert min(astuple(shares)) >= 0


@pytest.mark.parametrize(
    "bad", [{"history": 0.5}, {"history": -0.1, "memory": 0.55}, {"total": 500}]
)
def test_bad_shares_are_refused(bad):
    with pytest.raises(InvalidInput):
        TokenBudget(**bad)


@pytest.mark.parametrize(
    "text",
    [
        "We agreed to move the launch to Thursday, and I will tell the rest of the team.",
        "def area(r):\n    return 3.14159 * r ** 2  # metres\n",
        '{"id": "9f8c2e1a-77b0-4c3d", "amount": 1249.50, "ok": true}',
        "我住在北京，每天坐地铁上班。",
        "Я живу в Москве и работаю инженером.",
        "मैं दिल्ली में रहता हूँ",
    ],
)
def test_the_default_counter_errs_high(text):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    real = Tokenizer.from_file(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json")
    ).compile()
    pieces = sum(1 for token in real.encode(text, padding=None).ids if token not in (0, 101, 102))
    assert estimate_tokens(text) >= max(pieces, len(text) / 4)


@given(st.text(), st.integers(0, 50))
def test_clipped_text_fits(text, tokens):
    assert estimate_tokens(clip(text, tokens, estimate_tokens)) <= tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        *(("", 0), ("a cat", 2), ("Hello", 1), ("garden", 2), ("HTTPServer", 4), ("12345", 3)),
        *(("a 1", 3), ("a" + " " * 10 + "b", 4), ("a,\nb", 4), ("é", 1), ("北", 2), ("\ud800", 2)),
        *(("qzkvtmbhwxae", 5), ("html", 3)),
    ],
)
def test_the_default_counter_follows_its_rules(text, tokens):
    assert estimate_tokens(text) == tokens
