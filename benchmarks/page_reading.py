"""The processor time that reading a page for the catalog takes, over Debian's python3.11-doc."""

import statistics
import time
from pathlib import Path

from recommender.catalog import reader
from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules

MANUAL = Path("/usr/share/doc/python3.11/html")
RESOLVER = Resolver(Site.at("https://example.org"), UrlRules())


def milliseconds(path):
    body = path.read_bytes()
    began = time.process_time()
    reader.read(body, f"https://example.org/{path.relative_to(MANUAL)}", RESOLVER, "utf-8")
    return 1000 * (time.process_time() - began)


def main():
    times = [milliseconds(path) for path in sorted(MANUAL.rglob("*.html"))]
    print(f"{len(times)} pages: mean {statistics.mean(times):.0f} ms, median {statistics.median(times):.0f} ms")
    print(
        f"library/json.html: {statistics.median(milliseconds(MANUAL / 'library/json.html') for _ in range(9)):.0f} ms"
    )


if __name__ == "__main__":
    main()
