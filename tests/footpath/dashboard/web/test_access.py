import time

from footpath.dashboard.web.access import SESSION_SECONDS, Access
from recommender.settings import Settings


def test_the_token_lasts_and_so_does_a_session_until_the_token_changes(tmp_path):
    first = Access.open(Settings(), tmp_path)
    session, second = first.new_session(), Access.open(Settings(), tmp_path)
    assert second.admits_secret(first.token)
    assert second.admits_session(*session)
    assert not second.admits_secret(first.invitation)
    (tmp_path / "admin-token").write_text("")
    third = Access.open(Settings(admin_token=" "), tmp_path)
    assert not third.admits_session(*session)
    assert not third.admits_secret("")


def test_the_link_and_a_session_expire(tmp_path, monkeypatch):
    access, now = Access.open(Settings(), tmp_path), time.time()
    session = access.new_session()
    assert access.admits_secret(access.invitation)
    monkeypatch.setattr(time, "time", lambda: now + 3700)
    assert not access.admits_secret(access.invitation)
    assert access.admits_session(*session)
    monkeypatch.setattr(time, "time", lambda: now + SESSION_SECONDS + 100)
    assert not access.admits_session(*session)


def test_a_token_that_cannot_be_kept_is_still_secret(tmp_path):
    first, second = (Access.open(Settings(), tmp_path / "missing").token for _ in range(2))
    assert first != second
    assert len(first) > 32
