"""Pages a second through Footpath, bare mitmdump and a Beautiful Soup addon, and the scripts' sizes."""

import contextlib
import sys
import tempfile
from pathlib import Path

from benchmarks import rig
from tests.rigs.product import until


def main():
    if not rig.PYTHON_DOCS.exists():
        sys.exit("Install Debian's python3.11-doc first.")
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        origin = stack.enter_context(rig.nginx(folder, f"root {rig.PYTHON_DOCS};"))
        bare = stack.enter_context(rig.mitmdump(folder, origin))
        soup = stack.enter_context(rig.mitmdump(folder, origin, "-s", Path(__file__).with_name("soup_addon.py")))
        # A small catalog, so that the crawl is over before the measuring begins.
        ours = stack.enter_context(rig.footpath(folder, "serve", origin + rig.REFERENCE_PAGE, crawl_max_pages=10))
        until(lambda: "<noscript data-footpath><nav" in ours.client().get(rig.REFERENCE_PAGE).text)
        servers = {"mitmdump, no addon": bare, "Footpath": ours.url, "mitmdump, Beautiful Soup addon": soup}
        rig.compare({name: [url + rig.REFERENCE_PAGE] for name, url in servers.items()})
        for name in ("tracker.js", "panel.js"):
            print(f"{name}: {ours.client().get(f'/_footpath/{name}').headers['content-length']} bytes, gzipped")


if __name__ == "__main__":
    main()
