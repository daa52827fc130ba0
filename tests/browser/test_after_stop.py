"""Once a browser's proxy has gone and the browser goes direct, the real site hears nothing of Footpath."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import PANEL, go
from tests.rigs import browser as chromium
from tests.rigs.origin import Answer, page
from tests.rigs.product import BROWSER

POLICY = "default-src 'self'"
KEPT = {"Cache-Control": "max-age=3600", "Last-Modified": "Tue, 01 Dec 2026 00:00:00 GMT"}
TEXTS = {"/": "Welcome to the shop.", "/a": "Green tea wants cooler water.", "/b": "A clay pot keeps its warmth."}
SITES = {
    "no policy": ({}, ""),
    "a header": ({"Content-Security-Policy": POLICY}, ""),
    "a meta": ({}, f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'),
}


@pytest.mark.parametrize("kind", SITES)
def test_a_cached_page_sends_the_site_nothing(kind, start, origin, authority, playwright, tmp_path):
    headers, head = SITES[kind]
    paths = list(TEXTS)
    site = origin(
        {url: Answer(page(url, *paths, body=TEXTS[url], head=head), headers=KEPT | headers) for url in paths}, authority
    )
    running = start("serve", "--forward", site.url, origin_ca=authority.path)
    home = chromium.trust(tmp_path / "home", running.data / "authority/footpath-ca.pem", authority.path)
    with chromium.launch(playwright, proxy=f"{running.url},direct://", home=home) as browser:
        tab = browser.new_page(base_url=site.url, user_agent=BROWSER.format(100))
        tab.goto("/")
        for url in "/a", "/b":
            go(tab, url)
            expect(tab.locator(f"{PANEL} #section-reading")).to_be_attached()
        if kind != "no policy":
            tab.goto("about:blank")  # under such a policy, a page that is still open has no other way to report
        running.stop()
        before = len(site.asked)
        tab.evaluate("window.footpath?.track('late')")
        for url in "/a", "/b", "/":
            tab.goto(url, wait_until="networkidle")
            expect(tab.locator("h1")).to_have_text(url)
        tab.go_back(wait_until="networkidle")
    assert not [asked.path for asked in site.asked if "footpath" in f"{asked.path} {asked.headers['Cookie']}"]
    assert ("/a" in site.paths()[before:]) == (kind != "no policy")
