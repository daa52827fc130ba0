import os
import time

from footpath.dashboard.web.access import Access
from footpath.dashboard.web.sessions import SESSION_SECONDS, Sessions

ACCESS = Access("admin's", "", 0, "reader's")


def test_a_session_outlasts_a_restart_but_not_its_end_or_its_token(tmp_path):
    admin, reader, ended = map(Sessions(ACCESS, tmp_path).begin, ("admin", "reader", "admin"))
    Sessions(ACCESS, tmp_path).end(*ended)

    def roles(access):
        return [Sessions(access, tmp_path).role_of(*session) for session in (admin, reader, ended)]

    assert roles(ACCESS) == ["admin", "reader", None]
    assert roles(Access("admin's", "", 0, "new")) == ["admin", None, None]
    assert not any(part in file.name for file in (tmp_path / "sessions").iterdir() for part in admin)


def test_a_session_expires_and_its_file_goes(tmp_path, monkeypatch):
    sessions, now = Sessions(ACCESS, tmp_path), time.time()
    session = sessions.begin("admin")
    (file,) = (tmp_path / "sessions").iterdir()
    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda: now + SESSION_SECONDS + 100)
        assert sessions.role_of(*session) is None
    os.utime(file, (0, 0))
    sessions.begin("admin")
    assert not file.exists()


def test_sessions_work_where_nothing_can_be_written(tmp_path):
    sessions = Sessions(ACCESS, tmp_path / "missing")
    session = sessions.begin("reader")
    assert sessions.role_of(*session) == "reader"
    sessions.end(*session)
    assert sessions.role_of(*session) is None
