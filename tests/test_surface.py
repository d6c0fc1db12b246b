"""Programs keep working: `surface.txt` holds all that they may rely on."""

import pytest

from scripts.surface import names, reference, snapshot

REWRITE = "If the change is meant, run `python -m scripts.surface`."


def test_nothing_is_lost_and_nothing_is_added_by_accident():
    released, now = snapshot.FILE.read_text(encoding="utf-8").splitlines(), snapshot.lines()
    assert snapshot.breaks(released, now) == []
    assert set(now) ^ set(released) == set(), REWRITE


def test_the_reference_is_current():
    assert reference.FILE.read_text(encoding="utf-8") == reference.page(), REWRITE


def test_every_result_type_can_be_imported():
    unnamed = [cls.__name__ for cls in names.unnamed_classes()]
    assert [name for name in unnamed if not name.startswith("Async")] == []


@pytest.mark.parametrize(
    ("now", "breaks"),
    [
        ("call f : 0:text! limit=10 extra=null", []),
        ("call f : 0:text=null limit=10", []),
        ("call g : 0:text! limit=10", ["call f is gone"]),
        ("async f : 0:text! limit=10", ["call f is gone"]),
        ("call f : 0:text! limit=5", ["call f lost limit=10"]),
        ("call f : 0:text! limit=10 user!", ["call f now requires user"]),
        ("call f : 0:a=1 1:text! limit=10", ["call f lost 0:text!", "call f now requires 1:text"]),
    ],
)
def test_a_break_is_told_from_an_addition(now, breaks):
    assert snapshot.breaks(["call f : 0:text! limit=10"], [now]) == breaks
