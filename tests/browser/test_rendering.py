"""A shop that scripts draw, crawled with `crawl_render`."""

import contextlib
import json

import pytest
from playwright.sync_api import expect

from footpath.commands.checking import inspect
from recommender.crawler import rendering
from recommender.crawler.checker import PageChecker
from recommender.crawler.fetcher import Fetcher
from recommender.crawler.responses import NoAnswerError
from recommender.settings import Settings
from recommender.site import Site
from tests.browser.steps import crawled, go, suggestions
from tests.rigs.origin import Answer

PRODUCTS = {"101": "Ridge tent", "102": "Valley tent", "103": "Dune tent"}
SHELL = '<!doctype html><title>Hike Shop</title><noscript>Please turn on JavaScript</noscript><div id="app"></div>{}'
APP = """
const get = async (url, options) => (await fetch(url, options)).json();
const id = location.pathname.split("/")[2], app = document.querySelector("#app");
if (id) {
  const { name } = await get(API + "/graphql", { method: "POST", body: JSON.stringify({ query: `{ p(${id}) }` }) });
  document.title = `${name} | Hike Shop`;
  app.innerHTML = `<main><h1>${name}</h1><p>The ${name} is a light tent for long walks in all weathers, number ${id}.`;
} else {
  const links = Object.entries(await get("/api/list")).map(([id, name]) => `<p><a href="/p/${id}">${name}</a>`);
  app.innerHTML = `<main><h1>Tents</h1>${links.join("")}`;
}
"""


def data(value):
    return Answer(json.dumps(value), headers={"Content-Type": "application/json", "Access-Control-Allow-Origin": "*"})


def running_script(text):
    return SHELL.format(f'<script type="module">{text}</script>')


@pytest.fixture(scope="module")
def shop(module_origin):
    api = module_origin({"/graphql": lambda asked: data({"name": PRODUCTS[asked.body.decode().split("(")[1][:3]]})})
    shell = Answer(SHELL.format('<script type="module" src="/app.js"></script>'), headers={"ETag": '"same"'})
    app = Answer(f'const API = "{api.url}";{APP}', headers={"Content-Type": "text/javascript"})
    pages = dict.fromkeys(["/", *(f"/p/{number}" for number in PRODUCTS)], shell)
    site = module_origin(pages | {"/app.js": app, "/api/list": data(PRODUCTS)})
    site.api = api
    return site


@pytest.fixture(scope="module")
def checker(shop):
    with contextlib.closing(Fetcher(Site.at(shop.url), Settings(crawl_render=True, crawl_per_second=200))) as fetcher:
        yield PageChecker(fetcher)


def test_suggestions_have_the_products_real_titles(shop, start, visitor):
    running = start("serve", shop.url, crawl_render=True, render_hosts=[shop.api.url.removeprefix("http://")])
    tab = visitor(crawled(running, *(f"/p/{number}" for number in PRODUCTS)))
    go(tab, "/p/101")
    expect(suggestions(tab).filter(has_text="Valley tent")).to_have_attribute("href", f"{running.url}/p/102")
    assert "blank" not in running.output


def test_inspect_draws_a_page_as_its_sites_settings_say(shop, tmp_path, monkeypatch, capsys):
    table = f'origin = "{shop.url}"\ncrawl_render = true\nrender_hosts = ["{shop.api.url.removeprefix("http://")}"]'
    (tmp_path / "footpath.toml").write_text(f"[[sites]]\n{table}")
    monkeypatch.chdir(tmp_path)
    inspect(f"{shop.url}/p/102")
    assert capsys.readouterr().out.startswith("Valley tent")


def test_a_page_can_only_read_and_only_from_the_site(shop, checker, origin):
    other = origin({"/data": data(1)})
    shop.routes["/away"] = Answer(status=302, headers={"Location": f"{other.url}/data"})
    shop.routes["/busy"] = running_script(f"""
        new Image().src = "/picture.png";
        new WebSocket("{other.url.replace("http", "ws")}");
        navigator.sendBeacon("/beacon");
        const tries = [["{other.url}/data"], ["/away"], ["/logout"], ["/_footpath/events"]];
        tries.push(["/cart", {{ method: "POST" }}]);
        tries.push(["/graphql", {{ method: "POST", body: '{{"query":"mutation x"}}' }}]);
        const results = await Promise.allSettled(tries.map((one) => fetch(...one)));
        document.title = results.map((one) => one.status[0]).join("");
    """)
    before = len(shop.asked)
    assert checker.check("/busy").reading.title == "rrrrrr"
    assert (shop.paths()[before:], other.asked) == (["/busy", "/away"], [])


@pytest.mark.parametrize("leaving", ['history.replaceState(0, "", "/login")', 'location.href = "/login"'])
def test_a_page_whose_scripts_lead_to_the_login_is_not_public(shop, checker, leaving):
    shop.routes["/orders"] = running_script(leaving)
    assert checker.check("/orders").note.refusal == "needs a login"


@pytest.mark.parametrize(
    ("script", "limits", "says"),
    [
        ("for (;;);", {"SETTLE_SECONDS": 0.5, "MAX_SECONDS": 2}, "too long"),
        ("window.kept = new Uint8Array(5e8).fill(1); for (;;);", {"MAX_MEMORY": 4e8}, "too much memory"),
        ("await fetch('/api/down')", {}, "with 503"),
    ],
)
def test_a_page_that_cannot_be_drawn_is_given_up_and_the_next_is_drawn(
    shop, checker, monkeypatch, script, limits, says
):
    shop.routes |= {"/bad": running_script(script), "/api/down": Answer(status=503)}
    with monkeypatch.context() as patch:
        for name, value in limits.items():
            patch.setattr(rendering, name, value)
        with pytest.raises(NoAnswerError, match=says):
            checker.check("/bad")
    assert checker.check("/").note.leads == ("/p/101", "/p/102", "/p/103")
