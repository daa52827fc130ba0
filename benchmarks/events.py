"""How well events are found, and at what cost: ./run bench events EVENT_PAGES.tar.xz ARTICLES.tar.xz"""

import re
import sys
import tarfile
import time
import zlib
from collections import Counter
from pathlib import Path
from unittest import mock

from recommender.catalog import reader
from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules

RESOLVER = Resolver(Site.at("https://example.org"), UrlRules())
LABELS = dict(line.split() for line in Path(__file__).with_name("event_labels.tsv").read_text().splitlines()[1:])
# Marked-up starts, found without the reader: in JSON-LD, in microdata, and the first one of a microformat's.
SCHEMA = re.compile(
    rb"""(?:"startDate"\s*:\s*|itemprop=["']startDate["'][^>]*?(?:content|datetime)=)["']"""
    rb"(\d{4}-\d\d?-\d\d?(?:T\d\d:\d\d)?)"
)
MICROFORMAT = re.compile(rb"""class="[^"]*\bdt-?start\b.*?(\d{4}-\d\d-\d\d)""", re.S)
FLOODS = {
    "dates": b"<p>Concert on Saturday 3 April 2027 at 19:30</p>",
    "long lines of dates": b"<h2>Concert</h2><p>" + b"join us on 3 April 2027 at 19:30 and " * 50,
    "digits": b"<p>" + b"1 2.3/4-" * 240,
    "nested items": b'<div itemscope itemtype="https://schema.org/Event"><i itemprop="startDate">3 April 2027</i>',
}


def pages_in(archive):
    with tarfile.open(archive) as pages:
        return {Path(one.name).name: pages.extractfile(one).read() for one in pages if one.name.endswith(".html")}


def starts(body):
    return [event.start for event in reader.read(body, "https://example.org/", RESOLVER).events]


def seconds(bodies):
    began = time.process_time()
    for body in bodies:
        starts(body)
    return time.process_time() - began


def cost(name, bodies):
    whole = seconds(bodies)
    # A Mock would keep every page that it is given, and freeing them would count in the next figure.
    with mock.patch.object(reader, "find_events", lambda *_: ([], [])):  # noqa: PT008
        without = seconds(bodies)
    print(f"reading {name}: {1000 * whole / len(bodies):.0f} ms a page, {whole / without:.2f} times as long as without")


def main(event_archive, article_archive):
    announcing, articles = pages_in(event_archive), pages_in(article_archive)
    right, total = Counter(), Counter()

    def count(what, name, holds, expected=True):
        key = what, "held out" if zlib.crc32(name.encode()) % 3 == 0 else "development"
        right[key] += holds
        total[key] += 1
        if holds != expected:
            print(f"{'not ' * expected}{what}: {name}", file=sys.stderr)

    for name, body in announcing.items():
        found = starts(body)
        for marked in {*SCHEMA.findall(body), *MICROFORMAT.findall(body)[:1]}:
            padded = re.sub(r"\b\d(?!\d)", r"0\g<0>", marked.decode())
            count("marked-up start found", name, any(start.startswith(padded) for start in found))
        if name in LABELS:
            days = {start[:10] for start in found}
            count("plain-text event found", name, LABELS[name] in days)
            count("plain-text event found, and no other day", name, days == {LABELS[name]})
    for name, body in articles.items():
        count("article yields an event", name, bool(starts(body)), expected=False)
    for key in sorted(total):
        print(f"{key[0]} ({key[1]}): {right[key]} of {total[key]}")
    cost("the articles", list(articles.values()))
    for name, piece in FLOODS.items():
        cost(f"2 MB of {name}", [piece * (reader.MAX_PAGE_BYTES // len(piece))])


if __name__ == "__main__":
    main(*sys.argv[1:3])
