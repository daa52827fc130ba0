import itertools

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.rigs import browser as chromium
from tests.rigs.product import BROWSER

PATIENCE_MS = 20_000
expect.set_options(timeout=PATIENCE_MS)
_numbers = itertools.count(200)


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
