import fcntl
import itertools
import shutil
import sys
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect, sync_playwright

from footpath.demo.seeding import seed
from footpath.demo.server import serving
from footpath.storage import open_store
from recommender.settings import Settings
from tests.rigs import browser as chromium
from tests.rigs.firefox import firefox_tab
from tests.rigs.product import BROWSER
from tests.rigs.webkit import webkit_tab

PATIENCE_MS = 20_000
expect.set_options(timeout=PATIENCE_MS)
_numbers = itertools.count(200)
# The simulated visits follow the hour and the weekday, so a fixed moment gives every run the same history.
DEMO_TIME = datetime(2026, 3, 10, 15, tzinfo=UTC)


@pytest.fixture(scope="package")
def playwright():
    # Not for the session: while it is open, Playwright keeps an event loop running in this thread.
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def browser(playwright):
    with chromium.launch(playwright) as launched:
        yield launched


@pytest.fixture
def visitor(browser):
    """`visitor(running)` is a new person's tab. Its `problems` are the errors that its pages have met."""
    contexts = []

    def arrive(site, *, browser=browser, **options):
        base = site if isinstance(site, str) else site.url
        context = browser.new_context(base_url=base, user_agent=BROWSER.format(next(_numbers)), **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        tab = context.new_page()
        tab.problems = []
        context.on("weberror", lambda error: tab.problems.append(str(error.error)))
        context.on("console", lambda line: line.type in ("error", "warning") and tab.problems.append(line.text))
        return tab

    yield arrive
    for context in contexts:
        context.close()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with firefox_tab(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(scope="module")
def webkit(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("WebKitGTK runs on Linux")
    with webkit_tab(tmp_path_factory.mktemp("webkit")) as tab:
        yield tab


@pytest.fixture(params=["chromium", "firefox", "webkit"])
def any_tab(request, visitor):
    """`any_tab(running)` is a tab of each browser in turn, with empty storage. It has the methods of `FirefoxTab`.

    It takes the options of `visitor`, of which Firefox and WebKit follow only `viewport`.
    """

    def arrive(site, **options):
        if request.param == "chromium":
            return chromium.ChromiumTab(visitor(site, **options))
        tab = request.getfixturevalue(request.param)
        tab.goto(f"{site if isinstance(site, str) else site.url}/robots.txt")
        tab.evaluate("[localStorage.clear(), sessionStorage.clear()]")
        tab.set_viewport_size(options.get("viewport", {"width": 1280, "height": 720}))
        return tab

    return arrive


@pytest.fixture(scope="module")
def start_demo(module_start, module_path, tmp_path_factory, worker_id):
    """`start_demo(setting=value)` starts the demo on a copy of a store that is built once in a run."""
    own = tmp_path_factory.getbasetemp()
    built = (own if worker_id == "master" else own.parent) / "demo"
    with built.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not built.exists():
            settings = Settings(data=str(built), crawl_per_second=1000)
            with serving() as origin, open_store(settings) as store:
                seed(store, origin, settings, DEMO_TIME)
    shutil.copytree(built, module_path / "data")
    return lambda **settings: module_start("demo", retention_months=1200, **settings)
