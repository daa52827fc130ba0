"""The site adds the script tag itself, and nginx sends only /_footpath/ to Footpath."""

from tests.browser.steps import crawled, follow, go, suggested_paths, views
from tests.rigs.front import free_port, nginx, shipped
from tests.rigs.origin import page

TAG = '<script src="/_footpath/tracker.js" defer></script>'


def test_views_link_ids_and_the_panel_need_no_proxy_on_pages(tmp_path, start, visitor):
    pages = {"index": ["/a.html", "/b.html"], "a": ["/b.html"], "b": ["/a.html"]}
    for name, links in pages.items():
        (tmp_path / f"{name}.html").write_text(page(f"Page {name}", *links, head=TAG))
    port, ours = free_port(), f"127.0.0.1:{free_port()}"
    url, included = f"http://127.0.0.1:{port}", shipped("nginx-script-tag.conf", {"127.0.0.1:8080": ours})
    site = f"listen 127.0.0.1:{port}; root {tmp_path}; location = /favicon.ico {{ return 204; }}"
    with nginx(tmp_path, f"server {{ {site}\n{included}}}", port):
        running = crawled(start("serve", url, listen=ours), "/", "/a.html")
        tab = visitor(url)
        go(tab, "/")
        assert tab.locator("[data-fp]").count() == 0
        follow(tab, "to /a.html")
        assert "/b.html" in suggested_paths(tab)
        first, second = views(running, "/", 2)
        assert (first["url"], second["url"], second["source"]) == ("/", "/a.html", "/")
        with running.client() as client:
            assert f'href="/a.html" data-fp="{second["link"]}"' in client.get("/").text
        assert tab.problems == []

        running.stop()
        tab.goto("/b.html")
        assert tab.title() == "Page b"
