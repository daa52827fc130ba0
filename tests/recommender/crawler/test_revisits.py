from collections import Counter

from recommender.crawler import revisits, traffic
from tests.rigs.watched import PAGES


def test_on_a_large_site_what_nobody_reads_is_revisited_least(site, monkeypatch):
    monkeypatch.setattr(revisits, "PROMPT_PAGES", 2)
    monkeypatch.setattr(traffic, "BUSY_PAGES", 1)
    site.view("/a", visitors=3)
    site.view("/b", visitors=2)
    site.after(0)
    fetches = Counter(path for _ in range(12) for path in site.after(12.1))
    assert (fetches["/a"], fetches["/b"]) == (12, 6)
    assert all(1 <= fetches[page] <= 3 for page in PAGES[2:])
