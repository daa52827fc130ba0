"""A simulated news site of any size, and visits to it. A story is made from its number, so none is stored.

Stories take turns among `LANES` running stories, their subjects. Each has names of its own, and belongs to one topic.
"""

import time
import zlib
from datetime import UTC, datetime
from functools import cache
from itertools import batched
from typing import NamedTuple

import numpy as np
import polars as pl

from tests.rigs.origin import Answer, Origin

NAME = "The Daily Lantern"
TOPICS = """world politics business economy science health climate technology education transport housing courts
football tennis cycling film music books travel food""".split()
MENU = {"/": "Home"} | {f"/{name}/": name.title() for name in (*TOPICS, "about", "contact", "privacy", "terms")}
LANES, SUBJECT_STORIES, NAMES = 3 * len(TOPICS), 12, 10
LISTED, TOPIC_PAGES = 20, 10  # the stories on a listing, and the listings of a topic
SITEMAP_URLS = 50_000
ARCHIVE_SECONDS = 300  # between the stories that the site begins with
VIEW_DAYS, MEAN_VISIT = 30, 3
SENTENCE_WORDS, PARAGRAPH_SENTENCES = 17, 4

_SYLLABLES = [first + second for first in "bdgklmnprstvz" for second in "aiou"]
_COMMON = "the of and to in that is was for on with as it by at from has have are not but this they which were".split()
_WORDS, _TOPIC_WORDS = 50_000, 150
_HOME = -1  # among the numbers of stories. The topics' pages come below it.


def _word(number):
    word = ""
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    return word


_VOCABULARY = _COMMON + [_word(len(_SYLLABLES) + rank) for rank in range(_WORDS - len(_COMMON))]


def _zipf(shares, size):
    """Turn uniform numbers into ranks below `size`."""
    return ((size + 1) ** shares).astype(int) - 1


def _mixed(number, salt):
    """A seeded hash, of a number or an array."""
    return (number * 48_271 + salt * 69_621) % 1_000_003 * (number + salt) % 999_983


def topic(number):
    return number % len(TOPICS)


def subject(number):
    turn, lane = divmod(number, LANES)
    return (turn + lane) // SUBJECT_STORIES * LANES + lane


def _names(number):
    return [_word(len(_SYLLABLES) ** 3 + 7 * (subject(number) * NAMES + at)) for at in range(NAMES)]


def _topic_word(number, rank):
    return 2000 + rank * len(TOPICS) + topic(number)


def headline(number):
    names, own = _names(number), _VOCABULARY[_topic_word(number, _mixed(number, 1) % 30)]
    first, second = (_VOCABULARY[100 + _mixed(number, salt) % 1900] for salt in (2, 3))
    return f"{names[0].title()} {first} {own} in {names[1 + _mixed(number, 4) % 3]} {second}"


def url(number):
    return f"/{TOPICS[topic(number)]}/{headline(number).lower().replace(' ', '-')}-{number}"


def number_of(address):
    """The number of the story at an address, or None."""
    last = address.rpartition("-")[2]
    return int(last) if last.isdecimal() else None


def cited(number):
    """What a story links to: the one before it in its lane, one of its topic and any older one. It may be below 0."""
    near = number - len(TOPICS) * (1 + _mixed(number, 5) % 50)
    return number - LANES, near, _mixed(number, 6) * number // 1_000_000 - 1


def _sentences(number):
    random = np.random.default_rng(number)
    kind, share = random.random((2, SENTENCE_WORDS * random.integers(24, 36)))
    ranks = np.where(kind < 0.15, _topic_word(number, _zipf(share, _TOPIC_WORDS)), _zipf(share, _WORDS))
    words, names = [_VOCABULARY[rank] for rank in ranks.tolist()], _names(number)
    named = np.flatnonzero(kind > 0.95)
    for at, rank in zip(named.tolist(), _zipf(share[named], NAMES).tolist(), strict=True):
        words[at] = names[rank]
    return [" ".join(words[at : at + SENTENCE_WORDS]).capitalize() + "." for at in range(0, len(words), SENTENCE_WORDS)]


class Story(NamedTuple):
    url: str
    headline: str
    published: int
    picture: str
    sentences: list[str]  # the first is its description
    links: list[tuple[str, str]]  # the address and text of each: its topic, then the words that open a paragraph

    def paragraphs(self):
        return list(map(" ".join, batched(self.sentences, PARAGRAPH_SENTENCES)))


def _iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def _link(address, text):
    return f'<a href="{address}">{text}</a>'


def _html(title, main, head=""):
    menu = "".join(f"<li>{_link(*item)}</li>" for item in MENU.items())
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title} | {NAME}</title>{head}</head>'
        f"<body><header><nav><ul>{menu}</ul></nav></header><main>{main}</main><footer>© {NAME}</footer></body></html>"
    )


def _sitemap(kind, entry, rows):
    entries = "".join(f"<{entry}><loc>{loc}</loc><lastmod>{_iso(when)}</lastmod></{entry}>" for loc, when in rows)
    return f'<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'


class Newsroom:
    """The site, served on loopback. The last of its first `stories` came out at the time `opened`."""

    def __init__(self, stories, opened=None):
        self.opened = opened or int(time.time())
        self.times = list(range(self.opened - (stories - 1) * ARCHIVE_SECONDS, self.opened + 1, ARCHIVE_SECONDS))
        self.url_of = cache(url)
        self.origin = Origin()
        self.origin.routes = self

    def __len__(self):
        return len(self.times)

    def close(self):
        self.origin.close()

    def publish(self):
        self.times.append(int(time.time()))
        return len(self) - 1

    def related(self, number):
        """The other stories on a story's subject."""
        near = (number + turn * LANES for turn in range(-SUBJECT_STORIES, SUBJECT_STORIES) if turn)
        return [other for other in near if 0 <= other < len(self) and subject(other) == subject(number)]

    def story(self, number):
        sentences, name = _sentences(number), TOPICS[topic(number)]
        openings = (" ".join(one.split()[:3]) for one in sentences[PARAGRAPH_SENTENCES::PARAGRAPH_SENTENCES])
        targets = (self.url_of(other) for other in cited(number) if other >= 0)
        links = [(f"/{name}/", name.title()), *zip(targets, openings, strict=False)]
        picture = f"/pictures/{number}.jpg"
        return Story(self.url_of(number), headline(number), self.times[number], picture, sentences, links)

    def listings(self):
        """The numbers of the stories on each page that is not a story, and its link to older ones."""
        found = dict.fromkeys(MENU, ((), "")) | {"/": (range(len(self))[::-1][:LISTED], "")}
        for at, name in enumerate(TOPICS):
            numbers = range(at, len(self), len(TOPICS))[::-1][: LISTED * TOPIC_PAGES]
            paths = [f"/{name}/", *(f"/{name}/page/{page + 1}/" for page in range(1, -(-len(numbers) // LISTED))), ""]
            for page, path in enumerate(paths[:-1]):
                found[path] = numbers[page * LISTED : (page + 1) * LISTED], paths[page + 1]
        return found

    def get(self, *_):
        """As the origin's routes: one function answers all."""
        return self._answer

    def _answer(self, asked):
        if (body := self.body(asked.path)) is None:
            return None
        kind = {"xml": "application/xml", "txt": "text/plain"}.get(asked.path[-3:], "text/html; charset=utf-8")
        headers = {"ETag": etag(body), "Content-Type": kind}
        is_same = asked.headers["If-None-Match"] == headers["ETag"]
        return Answer(b"" if is_same else body, 304 if is_same else 200, headers)

    def body(self, path):
        home, number = self.origin.url, number_of(path)
        starts = range(0, len(self), SITEMAP_URLS)
        files = {f"/sitemaps/{at}.xml": range(len(self))[first:][:SITEMAP_URLS] for at, first in enumerate(starts)}
        if number is not None:
            return self.story_html(self.story(number)) if number < len(self) and path == self.url_of(number) else None
        if path == "/robots.txt":
            return f"User-agent: *\nDisallow: /search\nSitemap: {home}/sitemap.xml\n"
        if path == "/sitemap.xml":
            return _sitemap(
                "sitemapindex", "sitemap", ((home + one, self.times[its[-1]]) for one, its in files.items())
            )
        if path in files:
            return _sitemap("urlset", "url", ((home + self.url_of(one), self.times[one]) for one in files[path]))
        return (listing := self.listings().get(path)) and self._listing_html(path, *listing)

    def story_html(self, story):
        texts, (section, *links) = story.paragraphs(), story.links
        for at, (address, text) in enumerate(links, 1):
            texts[at] = _link(address, text) + texts[at].removeprefix(text)
        head = (
            f'<meta name="description" content="{story.sentences[0]}"><meta property="og:type" content="article">'
            f'<meta property="og:image" content="{story.picture}">'
            f'<meta property="article:published_time" content="{_iso(story.published)}">'
        )
        body = "".join(f"<p>{text}</p>" for text in texts)
        return _html(story.headline, f"<article>{_link(*section)}<h1>{story.headline}</h1>{body}</article>", head)

    def _listing_html(self, path, numbers, older):
        title = "Latest news" if path == "/" else path.strip("/").replace("/", " ").capitalize()
        teasers = "".join(
            f"<article><h2>{_link(self.url_of(one), headline(one))}</h2><p>{_sentences(one)[0]}</p></article>"
            for one in numbers
        )
        text = teasers or f"<p>{' '.join(_sentences(zlib.crc32(path.encode()))[:8])}</p>"
        return _html(title, f"<h1>{title}</h1>{text}{older and _link(older, 'Older stories')}")

    def views(self, count):
        """A table to import. Visits begin at the home page, a recent story or an old favourite, and follow links."""
        random, topics = np.random.default_rng(1), len(TOPICS)
        recent = min(len(self) // 2, VIEW_DAYS * 86_400 // ARCHIVE_SECONDS)
        visits, old = int(count / MEAN_VISIT * 1.05), len(self) - recent
        began = np.sort(random.integers(self.times[old], self.opened, visits))
        latest, visitor = (began - self.times[0]) // ARCHIVE_SECONDS, random.integers(0, visits // 2, visits)
        kind, share = random.random((2, visits))
        fresh = latest - (random.exponential(recent / 30, visits) * share).astype(int)
        page = np.select([kind < 0.25, kind < 0.7], [_HOME, fresh.clip(0)], _zipf(share, old) * 7919 % old)
        visit, source, parts = np.arange(visits), None, []
        while len(visit):
            when = np.minimum(began[visit] + 40 * len(parts), self.opened)
            step = pl.DataFrame({"visitor": visitor[visit], "time": when, "page": page})
            parts.append(step.with_columns(source=pl.lit(None, pl.Int64) if source is None else pl.Series(source)))
            kind, share, stays = random.random((3, len(visit)))
            newest, place = latest[visit], _zipf(share, LISTED)
            of_topic = newest - (newest - (_HOME - 1 - page)) % topics - place * topics
            followed = np.choose(_zipf(share, 3), cited(page))
            onward = np.select(
                [page == _HOME, page < _HOME, (kind < 0.55) & (followed >= 0), kind < 0.7],
                [(newest - place).clip(0), of_topic.clip(0), followed, _HOME - 1 - topic(page)],
                _HOME,
            )
            stays = stays > 1 / MEAN_VISIT
            visit, source, page = visit[stays], page[stays], onward[stays]
        table = pl.concat(parts).sort("time", maintain_order=True).tail(count)
        urls = pl.Series([*map(self.url_of, range(len(self))), *(f"/{name}/" for name in TOPICS[::-1]), "/"])
        referrer = self.origin.url + urls.gather(table["source"])
        return table.select("visitor", "time", url=urls.gather(table["page"]), referrer=referrer)


def etag(body):
    return f'"{zlib.crc32(body.encode()):08x}"'
