"""nDCG@4 of `next` and `for-you`, as served with default settings, beside the best of six tuned peers.

Each argument is a folder of pages and visitors, as benchmarks/visitors.py describes.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from html import escape
from itertools import batched
from pathlib import Path

from benchmarks import peers, rig
from benchmarks.visitors import SHOWN, Dataset, mean_ndcg
from recommender.store.views.columns import write_export
from tests.rigs.product import FOOTPATH, environment, suggested, until

SHARES = (0, 0.2, 1)
PEERS = ("popularity", "TF-IDF", "sequential rules", "item kNN", "EASE", "ALS")
PAGES_IN_A_LISTING = 50
ABOUT = "/about/"
LAYOUT = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title></head>
<body>
<header><nav><a href="/">Home</a> <a href="/all/1/">Everything</a> <a href="/about/">About</a></nav></header>
<main><h1>{title}</h1>{body}</main>
</body></html>"""


def write_site(pages, root):
    """Make a static site whose listings are in no telling order, so that only text and visits relate its pages."""

    def write(url, title, body):
        (folder := root / url.strip("/")).mkdir(parents=True, exist_ok=True)
        (folder / "index.html").write_text(LAYOUT.format(title=escape(title), body=body), encoding="utf-8")
        return f'<li><a href="{url}">{escape(title)}</a>'

    links = [write(one["url"], one["title"], "".join(f"<p>{escape(p)}</p>" for p in one["text"])) for one in pages]
    listings = [
        write(f"/all/{number}/", f"Everything, page {number}", f"<ul>{''.join(listed)}</ul>")
        for number, listed in enumerate(batched(links, PAGES_IN_A_LISTING), 1)
    ]
    write("/", "Welcome", f"<ul>{''.join(listings)}</ul>")
    write(ABOUT, "About us", "<p>Write to us with any question.</p>")


def command(folder, *arguments, **settings):
    settings = environment({"data": str(folder / "data"), **settings})
    subprocess.run([FOOTPATH, *arguments], env=settings, check=True, stdout=subprocess.DEVNULL)


def ask(client, section, question):
    if section == "next":
        client.headers.pop("Cookie", None)
        return suggested(client, question.trail[-1], seen=question.trail[:-1] or "")
    client.headers["Cookie"] = f"footpath={question.visitor.cookie}"
    return suggested(client, ABOUT, section, seen="")


def footpath_scores(dataset, share, folder, origin):
    """Import a share of the history into a folder that has the crawl. Then train, serve and ask."""
    if share:
        with (export := folder / "views.jsonl").open("wb") as out:
            write_export(dataset.views(share), "example.org", out)
        command(folder, "import", export, "--site", origin)
    command(folder, "train")
    with rig.footpath(folder, "serve", origin, roles="proxy") as running, running.client() as client:
        until(lambda: suggested(client, "/", seen=""))
        return {
            section: mean_ndcg(asked, [ask(client, section, question) for question in asked])
            for section, asked in dataset.questions(share).items()
        }


def peer_scores(dataset, share):
    """Return each peer's best score and settings, by section."""
    texts = {page["url"]: (page["title"], " ".join(page["text"])) for page in dataset.pages}
    data = peers.TrainingData([[step.url for step in one.known] for one in dataset.history(share)], texts)
    tasks = {
        section: ([question.trail for question in asked], partial(mean_ndcg, asked))
        for section, asked in dataset.questions(share).items()
    }
    return {name: peers.tuned(name, data, tasks, SHOWN) for name in (PEERS if share else ["TF-IDF"])}


def compare(dataset, scratch):
    """Print each cell, and yield its ratio to the best peer."""
    write_site(dataset.pages, scratch / "site")
    with rig.nginx(scratch, f"root {scratch}/site;") as origin:
        command(scratch / "crawled", "crawl", origin, crawl_per_second=1000)
        for share in SHARES:
            folder = shutil.copytree(scratch / "crawled", scratch / f"share-{share}")
            theirs = peer_scores(dataset, share)
            for section, ours in footpath_scores(dataset, share, folder, origin).items():
                ranked = sorted(((*found[section], name) for name, found in theirs.items()), reverse=True)
                best, settings, name = ranked[0]
                print(
                    f"{dataset.folder.name:10}{section:8} share {share:<4} Footpath {ours:.4f}  best peer {best:.4f}"
                    f"  ratio {ours / best:.2f}  {name} ({settings})"
                )
                print("   ", ", ".join(f"{name} {score:.4f}" for score, _, name in ranked), flush=True)
                yield ours / best


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    ratios = []
    for folder in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            ratios += compare(Dataset(Path(folder).resolve()), Path(scratch))
    print(f"Over {len(ratios)} cells the mean ratio is {statistics.mean(ratios):.2f}, and the least {min(ratios):.2f}.")


if __name__ == "__main__":
    main()
