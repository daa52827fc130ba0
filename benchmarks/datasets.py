"""Catalogs and tables of views, from the kinds of data that the benchmarks take."""

import gzip
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

import polars as pl

import footpath
from benchmarks import rig
from benchmarks.lists import command, write_site
from recommender.store.views.columns import completed
from tests.rigs.history import article, catalog_of


def crawled(site):
    """The catalog of a folder of pages."""
    with tempfile.TemporaryDirectory() as name, rig.nginx(scratch := Path(name), f"root {site.resolve()};") as origin:
        command(scratch, "crawl", origin, crawl_per_second=1000)
        return dict(footpath.read_site(data=str(scratch / "data")).catalog)


def crawled_dataset(dataset):
    with tempfile.TemporaryDirectory() as site:
        write_site(dataset.pages, Path(site))
        return crawled(Path(site))


def manual(folder):
    """A manual's catalog, and the pages that its editors named on each, by their URLs in the catalog."""
    catalog, answers = crawled(folder / "site"), json.loads((folder / "answers.json").read_text())
    urls = {unquote(url).removesuffix("index.html"): url for url in catalog}
    return catalog, {
        urls[page]: {urls[one] for one in answers[page] if one in urls} for page in answers if page in urls
    }


def log_views(folder):
    rows = pl.read_csv(gzip.decompress((folder / "train.csv.gz").read_bytes()))
    return completed(rows.select("url", visitor=pl.col("visitor").rank("dense"), time=pl.col("time") * 10**6, stored=0))


def wikispeedia_catalog(folder):
    """Each article has its real links, and the names of its categories for a text."""
    links, categories = defaultdict(list), defaultdict(list)
    for kind, found in ("links", links), ("categories", categories):
        with gzip.open(folder / f"wikispeedia-{kind}.tsv.gz", "rt") as lines:
            for name, value in (line.split() for line in lines if "\t" in line and not line.startswith("#")):
                found[name].append(value)

    def page(name):
        title, text = (unquote(words).replace("_", " ") for words in (name, " ".join([name, *categories[name]])))
        return article(f"/wiki/{name}", text, " ".join(f"/wiki/{other}" for other in links[name]), title=title)

    return catalog_of(*map(page, list(categories | links)))
