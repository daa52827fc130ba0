import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender import snapshot
from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from tests.rigs.history import catalog_of, page, table, walks

FITTED = fit(table(walks([1, 2], "/a /b /c", remembered=True)), catalog_of(page("/a", "/b"), bare="/b"), Settings())
DATA = FITTED.to_bytes()


def test_round_trip():
    assert Snapshot.from_bytes(DATA).to_bytes() == DATA


@given(st.integers(0, len(DATA) - 1), st.integers(1, 255))
def test_any_damage_is_refused(place, flip):
    for broken in (DATA[:place], DATA[:place] + bytes([DATA[place] ^ flip]) + DATA[place + 1 :]):
        with pytest.raises(ValueError, match="snapshot"):
            Snapshot.from_bytes(broken)


def test_another_format_is_refused(monkeypatch):
    monkeypatch.setattr(snapshot, "FORMAT", snapshot.FORMAT + 1)
    with pytest.raises(ValueError, match="has format"):
        Snapshot.from_bytes(DATA)


def test_suggesting_needs_no_polars():
    code = "import sys, recommender.suggester; print('polars' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
