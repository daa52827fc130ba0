"""A data folder for the simulated news site, with its views and the catalog that hours of crawling would give."""

import contextlib
import hashlib
import json
import multiprocessing
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from itertools import batched, chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchmarks import newsroom
from benchmarks.importing import measured
from benchmarks.newsroom import MENU, Newsroom
from footpath.storage import open_store
from recommender.catalog import words
from recommender.catalog.page import Link
from recommender.crawler.changes import Changes
from recommender.crawler.checker import PageChecker
from recommender.crawler.fetcher import Fetcher
from recommender.crawler.state import _crawl_fingerprint
from recommender.markup.link_ids import LinkIds, own_origin
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from tests.rigs.product import FOOTPATH
from tests.rigs.views import read_views

VIEWS_A_STORY, MAX_VIEWS = 20, 2_000_000
_OWN_ORIGIN = own_origin([])


@contextlib.contextmanager
def opened(data):
    with open_store(Settings(data=str(data))) as store:
        yield store.add_site("127.0.0.1")


def import_views(site, folder):
    """Import the site's views into `folder`/data, and return them."""
    views = site.views(min(VIEWS_A_STORY * len(site), MAX_VIEWS))
    views.write_parquet(table := folder / "views.parquet")
    measured(FOOTPATH, "import", table, "--site", site.origin.url, "--data", folder / "data")
    table.unlink()
    return views


def crawled(site, paths):
    """Yield the Page and the Note that the real crawler makes of each address."""
    with contextlib.closing(Fetcher(Site.at(site.origin.url), Settings(crawl_per_second=1000))) as fetcher:
        for path in paths:
            found = PageChecker(fetcher).check(path)
            yield _finished(found.page(path), found.note, found.reading.sentences)


def _finished(page, note, sentences):
    Changes({}).observe(page.url, note, sentences)
    note.digest = hashlib.blake2b(msgspec.msgpack.encode(page), digest_size=12).digest()
    return page, note


def made(site, number, page, note):
    """What `crawled` gives for a story, without parsing it. `page` and `note` are another story's."""
    story = site.story(number)
    sentences = [one.lower().rstrip(".") for one in (story.headline, *story.sentences)]
    ids = LinkIds(_OWN_ORIGIN).of_targets([url.encode() for url, _ in chain(MENU.items(), story.links)])[len(MENU) :]
    own = [Link(ids[at].decode(), *link, story.headline if at else "", True) for at, link in enumerate(story.links)]
    bag = words.bag(" ".join(sentences))
    about = replace(
        page.about,
        words=bag,
        sentences=words.by_sentence(sentences, bag),
        heading=story.headline,
        descriptions=(story.sentences[0], *(words.clipped(text, 200) for text in story.paragraphs()[:3])),
        pictures=(story.picture,),
        date=str(datetime.fromtimestamp(story.published, UTC).date()),
    )
    title, published = f"{story.headline} | {newsroom.NAME}", float(story.published)
    links = (*page.links[: len(MENU)], *own)
    page = replace(page, url=story.url, title=title, about=about, links=links, appeared=published)
    leads = tuple(dict(story.links) | MENU)
    etag = newsroom.etag(site.story_html(story))
    return _finished(page, replace(note, etag=etag, leads=leads, published=published), sentences)


def _terms(site):
    return _crawl_fingerprint(Site.at(site.origin.url), Settings())


def fill(folder, stories):
    with contextlib.closing(Newsroom(stories)) as site, opened(folder / "data") as store:
        writer, (model,) = catalog.CatalogWriter(store, _terms(site)), crawled(site, [site.url_of(stories - 1)])
        records = chain(crawled(site, site.listings()), (made(site, number, *model) for number in range(stories)))
        for batch in batched(records, 200):
            writer.save([page for page, _ in batch], {page.url: note for page, note in batch})
        writer.set_listed(dict.fromkeys(map(site.url_of, range(stories)), ""))
        writer.set_gate("")
        import_views(site, folder)
    (folder / "site.json").write_text(json.dumps({"stories": stories, "opened": site.opened}))


@contextlib.contextmanager
def filled(stories, keep=None):
    """Yield the site, and a temporary folder with its `data`. That is a copy from `keep`, which is filled only once."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = Path(keep, str(stories)) if keep else folder
        if not (source / "site.json").exists():
            # In a child, or this process's peak memory would be charged to the commands that it starts.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
                child.submit(fill, source, stories).result()
        if keep:
            shutil.copytree(source / "data", folder / "data")
        with contextlib.closing(Newsroom(**json.loads((source / "site.json").read_text()))) as site:
            with opened(folder / "data") as store:
                # The site has another port by now, which would empty the catalog.
                store.redis.hset(store.key("catalog:state"), "terms", _terms(site))
            yield site, folder


def in_memory(stories, keep=None):
    """The catalog and the views as the learner reads them, for profiling."""
    with filled(stories, keep) as (_, folder), opened(folder / "data") as store:
        return catalog.load(store), read_views(store)
