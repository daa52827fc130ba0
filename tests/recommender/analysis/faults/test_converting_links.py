import numpy as np
import polars as pl

from recommender.analysis.faults.converting_links import converting_links


def test_chance_alone_rarely_makes_a_finding_among_many_links():
    random, alarms = np.random.default_rng(0), 0
    for _ in range(150):
        takers = (3000 * random.random(400) ** 4).astype(int) + 1
        reached = random.binomial(takers, random.uniform(0.005, 0.4, 40).repeat(10))
        pages = np.arange(400)
        links = pl.DataFrame({"previous": pages // 10, "link": pages, "page": pages, "visitors": reached, "of": takers})
        alarms += bool(converting_links(links))
    assert alarms <= 3
