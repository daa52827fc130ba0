"""Pages a second through Footpath, bare mitmdump and a Beautiful Soup addon, and the scripts' sizes."""

import contextlib
import sys
import tempfile
from pathlib import Path

from benchmarks import rig
from tests.rigs.product import until

PAGE = rig.REFERENCE_PAGE
# The same page with a new token in its title each time, so that no memo can help.
FRESH = "/fresh/json.html"
DIRECTIVES = (
    f"root {rig.PYTHON_DOCS}; location /fresh/ {{ alias {rig.PYTHON_DOCS}/library/;"
    "sub_filter '<title>' '<title>$request_id '; sub_filter_last_modified on; }"
)


def main():
    if not rig.PYTHON_DOCS.exists():
        sys.exit("Install Debian's python3.11-doc first.")
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        origin = stack.enter_context(rig.nginx(folder, DIRECTIVES))
        bare = stack.enter_context(rig.mitmdump(folder, origin))
        soup = stack.enter_context(rig.mitmdump(folder, origin, "-s", Path(__file__).with_name("soup_addon.py")))
        # A small catalog, so that the crawl is over before the measuring begins.
        settings = {"crawl_max_pages": 10, "refresh_seconds": 10}
        one, two = (
            stack.enter_context(rig.footpath(folder / n, "serve", origin + PAGE, "--workers", n, **settings))
            for n in "12"
        )
        until(lambda: all("<noscript data-footpath><nav" in ours.client().get(PAGE).text for ours in (one, two)), 60)
        print("An unchanged page")
        rig.compare({"mitmdump": [bare + PAGE], "Footpath": [one.url + PAGE], "Beautiful Soup addon": [soup + PAGE]})
        print("A page that is never repeated")
        rig.compare({"mitmdump": [bare + FRESH], "Footpath": [one.url + FRESH]})
        for name, path in (("an unchanged page", PAGE), ("a page that is never repeated", FRESH)):
            print(f"Workers, on {name}")
            rig.compare({"one": [one.url + path], "two": [two.url + path]})
        for name in ("tracker.js", "panel.js"):
            print(f"{name}: {one.client().get(f'/_footpath/{name}').headers['content-length']} bytes, gzipped")


if __name__ == "__main__":
    main()
