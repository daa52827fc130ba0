import time

import pytest

from footpath.dashboard.web.access import Access
from recommender.errors import FootpathError
from recommender.settings import Settings


def test_the_tokens_last_and_the_link_does_not(tmp_path, monkeypatch):
    first, second, now = Access.open(Settings(), tmp_path), Access.open(Settings(), tmp_path), time.time()
    given = first.token, first.read_only_token, first.invitation, second.invitation, ""
    assert list(map(second.role_of_secret, given)) == ["admin", "reader", None, "admin", None]
    monkeypatch.setattr(time, "time", lambda: now + 3700)
    assert second.role_of_secret(second.invitation) is None


def test_a_blank_token_is_none(tmp_path):
    (tmp_path / "admin-token").write_text("")
    assert len(Access.open(Settings(admin_token=" "), tmp_path).token) > 32


def test_the_two_tokens_must_differ(tmp_path):
    with pytest.raises(FootpathError, match="Choose another"):
        Access.open(Settings(admin_token="one", read_only_token="one"), tmp_path)


def test_a_token_that_cannot_be_kept_is_still_secret(tmp_path):
    first, second = (Access.open(Settings(), tmp_path / "missing").token for _ in range(2))
    assert first != second
    assert len(first) > 32
