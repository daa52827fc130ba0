"""How well `next`, with no history, guesses what a manual's editors put under "See also". TF-IDF is the peer.

Each argument is a folder with `site/`, the manual without those boxes, and `answers.json`, which lists each page's.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import rig
from recommender.catalog import reader
from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules
from tests.rigs.product import FOOTPATH, environment, suggested, until

GAINS = 1 / np.log2(np.arange(4) + 2)


def page_of(url):
    return unquote(url).removesuffix("index.html")


def ndcg(answers, rank):
    return np.mean(
        [
            sum(gain for gain, found in zip(GAINS, rank(page), strict=False) if found in right)
            / GAINS[: len(right)].sum()
            for page, right in answers.items()
        ]
    )


def tf_idf(site):
    """scikit-learn's, with logarithmic counts, on the main text as the catalog finds it."""
    resolver, files = Resolver(Site.at("http://example.org"), UrlRules()), sorted(site.rglob("*.html"))
    pages = [page_of(f"/{file.relative_to(site)}") for file in files]
    texts = (" ".join(reader.read(file.read_bytes(), resolver.origin, resolver).sentences) for file in files)
    vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts)

    def rank(page):
        cosines = (vectors @ vectors[pages.index(page)].T).toarray().ravel()
        return [pages[at] for at in np.argsort(-cosines)[:5] if pages[at] != page]

    return rank


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for folder in (Path(name).resolve() for name in sys.argv[1:]):
        answers = json.loads((folder / "answers.json").read_text())
        with tempfile.TemporaryDirectory() as name, rig.nginx(scratch := Path(name), f"root {folder}/site;") as origin:
            settings = {"data": str(scratch / "data"), "crawl_per_second": 1000}
            subprocess.run([FOOTPATH, "crawl", origin], env=environment(settings), check=True, capture_output=True)
            subprocess.run([FOOTPATH, "train"], env=environment(settings), check=True, capture_output=True)
            with rig.footpath(scratch, "serve", origin) as running:
                client = running.client()
                until(lambda: suggested(client, "/", seen=""))  # noqa: B023
                ours = ndcg(answers, lambda page: map(page_of, suggested(client, quote(page), seen="")))  # noqa: B023
        peer = ndcg(answers, tf_idf(folder / "site"))
        print(
            f"{folder.name:12}{len(answers):4} pages  nDCG@4 {ours:.3f}  TF-IDF {peer:.3f}  ratio {ours / peer:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
