"""In Firefox as in Chromium: the main job, caches and service workers, and a site whose scripts name its origin."""

import json
import uuid

import pytest

from tests.browser.steps import crawled, views
from tests.rigs.browser import INSECURE_HOST
from tests.rigs.origin import Answer, page
from tests.rigs.product import until

DATE = "Mon, 01 Jan 2024 00:00:00 GMT"
SUGGESTION = """document.querySelector("footpath-panel")?.shadowRoot.querySelector('[data-section="next"] a[href]')"""
PASS_THROUGH = "onfetch = (event) => event.respondWith(fetch(event.request))"


def script(text):
    return Answer(text, headers={"Content-Type": "text/javascript"})


@pytest.fixture(scope="module")
def site(module_origin):
    words = "<p>Flour, water and salt make a dough, and the dough rises overnight before the loaf is baked.</p>" * 3
    return module_origin(
        {
            "/": page("Home", "/bread/rye", "/bread/spelt"),
            "/bread/rye": page("Rye bread", "/bread/spelt", body=f"{words}<p>Rye is dark, dense and sour.</p>"),
            "/bread/spelt": page("Spelt loaves", "/bread/rye", body="<p>Spelt flour makes a soft dough and loaf.</p>"),
        }
    )


@pytest.fixture(scope="module")
def running(module_start, site):
    return crawled(module_start("serve", site.url), "/bread/rye")


@pytest.fixture(scope="module")
def chromium(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    return request.getfixturevalue(request.param)


def added(site, answer):
    path = f"/{uuid.uuid4().hex}/"
    site.routes[path] = answer
    return path


def revalidated(site, body, headers, statuses=None):
    """Add a page that the origin confirms to anyone who has a copy. `headers` makes those of each answer."""

    def answer(asked):
        status = 304 if "If-None-Match" in asked.headers or "If-Modified-Since" in asked.headers else 200
        if statuses is not None:
            statuses.append(status)
        return Answer(body if status == 200 else b"", status, {"Cache-Control": "no-cache", **headers()})

    return added(site, answer)


def is_tracked(tab, url):
    tab.goto(url)
    return tab.evaluate("!!window.footpath")


def fetched(tab, path):
    return tab.evaluate(f"fetch('{path}').then((answer) => answer.text())")


def test_firefox_is_tracked_and_follows_a_suggestion(running, firefox):
    firefox.goto(f"{running.url}/bread/rye")
    target = until(lambda: firefox.evaluate(f"{SUGGESTION}?.pathname"))
    firefox.click(SUGGESTION)
    first, second = views(running, "/", lambda found: any(view["suggested"] for view in found))[-2:]
    assert (first["url"], second["url"], second["suggested"]) == ("/bread/rye", target, "next")


@pytest.mark.parametrize(
    ("host", "validator"), [("127.0.0.1", {"ETag": '"1"'}), (INSECURE_HOST, {"Last-Modified": DATE})]
)
def test_a_page_and_a_scripts_copy_of_it_stay_apart(running, site, tab, host, validator):
    base, body, statuses = running.url.replace("127.0.0.1", host), page("Kept"), []
    path = revalidated(site, body, lambda: validator, statuses)
    tab.goto(f"{base}/")
    assert fetched(tab, path) == body
    assert is_tracked(tab, base + path)
    tab.goto(f"{base}/")
    assert is_tracked(tab, base + path)
    assert fetched(tab, path) == body
    assert statuses == [200, 200, 304, 200]


def test_a_new_nonce_does_not_block_the_tracker(running, site, tab):
    def headers():
        return {"ETag": '"1"', "Content-Security-Policy": f"script-src 'nonce-{uuid.uuid4().hex}'"}

    url = running.url + revalidated(site, page("Strict"), headers)
    assert is_tracked(tab, url)
    tab.goto(f"{running.url}/")
    assert is_tracked(tab, url)


def test_a_navigation_through_a_service_worker_is_tracked(running, site, tab):
    path = revalidated(site, page("Served"), lambda: {"ETag": '"1"'})
    site.routes[f"{path}worker.js"] = script(PASS_THROUGH)
    tab.goto(running.url + path)
    tab.evaluate(
        "navigator.serviceWorker.register('worker.js').then(() => navigator.serviceWorker.ready).then(() => 1)"
    )
    assert fetched(tab, path) == page("Served")
    tab.goto(f"{running.url}/")
    assert is_tracked(tab, running.url + path)
    assert tab.evaluate("!!navigator.serviceWorker.controller")


EDITOR = """<!doctype html><meta charset="utf-8"><title>Editor</title>
<script>const settings = SETTINGS; history.replaceState(null, "", settings.page)</script>
<script type="importmap">{"imports": {"library": "ROOT/library.js"}}</script>
<script type="module">import "library"</script>
<textarea>LINK</textarea><div contenteditable>LINK</div>
<script>
const at = (path) => `${settings.root}/${path}`;
const made = (name, attributes) => document.body.appendChild(Object.assign(document.createElement(name), attributes));
const call = () => {
  const texts = [settings.link, document.querySelector("textarea").value, document.querySelector("div").innerHTML];
  fetch(at("save"), { method: "POST", body: JSON.stringify(texts) });
  fetch(new Request(new URL(at("request")), { method: "PUT", body: "x" }));
  const request = new XMLHttpRequest();
  request.open("GET", at("xhr"));
  request.send();
  navigator.sendBeacon(at("beacon"), "x");
  new EventSource(at("events"));
  new WebSocket(at("socket").replace("http", "ws"));
  new Worker(at("worker.js"));
  made("iframe", { name: "side" });
  made("form", { method: "post", action: at("submit"), target: "side" }).submit();
  made("iframe", { name: "other" });
  made("form", { method: "post", action: at("form"), target: "other" }).requestSubmit();
  made("iframe", { name: "third" });
  made("a", { href: at("link"), target: "third" }).click();
};
</script>"""


def test_what_scripts_ask_of_the_origins_own_address_reaches_the_proxy(running, site, tab):
    path = added(site, None)
    root = site.url + path.rstrip("/")
    link = f'<a href="{root}/post">a post</a>'
    settings = json.dumps({"root": root, "page": f"{root}/?edit", "link": link}).replace("/", r"\/")
    site.routes[path] = EDITOR.replace("SETTINGS", settings).replace("ROOT", root).replace("LINK", link)
    site.routes |= {f"{path}library.js": script(""), f"{path}worker.js": script("")}
    tab.goto(running.url + path)
    assert tab.evaluate("location.href") == f"{running.url}{path}?edit"
    tab.evaluate("call()")

    def seen():
        return {asked.path.removeprefix(path): asked for asked in site.asked if asked.path.startswith(path)}

    names = set("library.js save request xhr beacon events socket worker.js submit form link".split())
    until(lambda: names <= seen().keys())
    assert [name for name, asked in seen().items() if "X-Forwarded-For" not in asked.headers] == []
    assert json.loads(seen()["save"].body) == [link] * 3
    assert running.url not in str([asked.headers.items() for asked in seen().values()])
    until(lambda: running.url not in tab.evaluate("document.body.innerHTML"))

    tab.evaluate("void setTimeout(() => location.assign(at('assigned')))")
    assert "X-Forwarded-For" in until(lambda: seen().get("assigned")).headers
