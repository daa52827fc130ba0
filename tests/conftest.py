import contextlib
import os
import time
import uuid
from pathlib import Path

import hypothesis
import pytest
import trustme

from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.managed import Managed
from tests.rigs.origin import Origin
from tests.rigs.product import Running, environment

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

_DAY = 86_400
_LONGEST_FILE_SECONDS = 120
# They start Footpath, mitmdump or a front server, build a wheel, or train a model.
_SLOW_FIXTURES = {"start", "module_start", "script", "stages", "wheel", "trained"}
# The first needs no browser. In each of the others, many tests share one running proxy.
_QUICK_FILES = {"browser/test_size.py", "proxy/addons/test_pages.py", "proxy/routes/test_events.py"}


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    """Mark the tests that their folder or their fixtures make slow. Any other slow test carries the mark itself."""
    for item in items:
        file = item.path.relative_to(Path(__file__).parent).as_posix()
        if file not in _QUICK_FILES and (file.startswith("browser/") or _SLOW_FIXTURES.intersection(item.fixturenames)):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True, tryfirst=True)  # outside the test's time limit
def pytest_runtest_protocol(item):
    """Start no test file just before midnight, when pseudonyms and "today" would change between its steps."""
    if getattr(item.session, "current_file", None) != item.path:
        item.session.current_file = item.path
        for offset in (0, time.localtime().tm_gmtoff):
            if (left := -(time.time() + offset) % _DAY) < _LONGEST_FILE_SECONDS:
                time.sleep(left + 1)
    return (yield)


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    with PrivateRedis(tmp_path_factory.mktemp("store")).attached() as url:
        yield Store(url)


@pytest.fixture
def site_store(store):
    return store.site(f"{uuid.uuid4().hex}.example")


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    """The authority behind HTTPS origins. Its `path` suits the origin_ca setting."""
    made = trustme.CA()
    made.path = str(tmp_path_factory.mktemp("authority") / "ca.pem")
    made.cert_pem.write_to_path(made.path)
    return made


def _origins():
    started = []

    def start(routes=None, authority=None):
        started.append(Origin(routes, authority))
        return started[-1]

    yield start
    for server in started:
        server.close()


def _products(folder):
    started = []

    def start(*arguments, **settings):
        started.append(Running(folder, *arguments, **settings))
        return started[-1].wait()

    yield start
    for running in started:
        running.stop()
    assert not [running.output for running in started if "Traceback" in running.output]


@pytest.fixture
def origin():
    """`origin(routes)` starts a site."""
    yield from _origins()


@pytest.fixture
def start(tmp_path):
    """`start("serve", url, setting=value)` starts Footpath. Within one test the data folder stays the same."""
    yield from _products(tmp_path)


@pytest.fixture(scope="module")
def module_origin():
    yield from _origins()


@pytest.fixture(scope="module")
def module_path(tmp_path_factory):
    return tmp_path_factory.mktemp("footpath")


@pytest.fixture(scope="module")
def module_start(module_path):
    """Starting takes seconds, so tests that can share one Footpath should."""
    yield from _products(module_path)


@pytest.fixture
def managed(tmp_path):
    """`managed(*flags)` starts a Redis on a port."""
    with contextlib.ExitStack() as stack:
        yield lambda *flags: stack.enter_context(contextlib.closing(Managed(tmp_path, *flags)))


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    """`command("erase", ...)` runs a command in this process, on the data folder of `start`, and returns its output."""
    from footpath.commands.app import app

    def run(*arguments, **settings):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", environment(settings))
            app([*map(str, arguments), "--data", str(tmp_path / "data")], standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.fixture
def clock(monkeypatch):
    """`clock(days)` sets this process's clock so far ahead of the true time."""
    true = time.time_ns

    def set_ahead(days):
        monkeypatch.setattr(time, "time_ns", lambda: true() + round(days * _DAY * 1e9))
        monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9)

    return set_ahead
