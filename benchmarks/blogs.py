"""Simulated blogs on which most clicks go to the menu, and the share of suggestions that keep to a post's subject."""

import random
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from recommender.catalog.page import Role
from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.suggester import Suggester
from tests.rigs.history import article, catalog_of, table, view

MENU = ["/", "/about/", "/contact/", "/archive/"]
PERIOD, PEAK = 42 * 86_400, 6 * 86_400  # seconds: of the history, and either side of a post's peak
LATEST = 8  # the posts on the home page


class Blog:
    """The seed also chooses its size, how plain its subjects are, and how its visitors get about.

    A `tiny` one has a few posts that cite each other, and often no words. On a `searched` one, most pages are
    reached by a search. `shape` gives the number of subjects, and of posts on each.
    """

    def __init__(self, seed, *, tiny=False, searched=False, shape=None):
        self._searched = searched
        self._random = chance = random.Random(seed)
        subjects, each = shape or (
            (chance.randint(2, 4), chance.randint(2, 4)) if tiny else (chance.randint(4, 12), chance.randint(6, 16))
        )
        self.subject = {f"/post-{n}/": chance.randrange(subjects) for n in range(subjects * each)}
        self._posts, self._fame = list(self.subject), {url: chance.lognormvariate(0, 0.8) for url in self.subject}
        self._filed = {
            f"/category/{n}/": [url for url in self._posts if self.subject[url] == n] for n in range(subjects)
        }
        self._aim = chance.choice([1, 8, 60])  # how much a search keeps to the subject
        has_neighbours, own_share, length = seed % 2, chance.uniform(0.04, 0.3), chance.choice([60, 150, 400])
        # Many readers take a few tours, across subjects and without links. Some posts are the talk of one week.
        tours = [chance.sample(self._posts, chance.randint(2, 4)) for _ in range(len(self._posts) // 15 + 1)]
        self._sequels = {url: sequel for tour in tours for url, sequel in pairwise(tour)}
        self._peaks = {url: chance.uniform(0, PERIOD) for url in self._posts if chance.random() < 0.2}
        self._time = 0
        self._links = {"/": self._posts[:LATEST], "/archive/": self._posts, **self._filed}
        for at, url in enumerate(self._posts):
            near = [other for other in self._posts[max(at - 1, 0) : at + 2] if other != url and has_neighbours]
            cited = chance.sample(self._posts, chance.randint(0, 3)) if tiny else []
            self._links[url] = [*cited, f"/category/{self.subject[url]}/", *near]
        pages = [article(url, "write to us", "", " ".join(MENU), Role.SERVICE) for url in MENU[1:3]]
        for url, links in self._links.items():
            text = self._text(url, length, own_share) if url in self.subject and not (tiny and seed % 3) else ""
            pages.append(
                article(url, text, " ".join(links), " ".join(MENU), Role.PLAIN if url in self.subject else Role.LISTING)
            )
        self.catalog = catalog_of(*pages)

    def _text(self, url, length, own_share):
        chance = self._random
        own = (f"s{self.subject[url]}w{chance.randrange(length // 2)}" for _ in range(round(length * own_share)))
        return " ".join([*own, *(f"w{int(chance.random() ** 2 * 8 * length)}" for _ in range(length))])

    def views(self, visitors):
        """Each visitor has a favourite subject, which holds them longer, and some come back."""
        chance, found = self._random, []
        for visitor in range(1, visitors + 1):
            favourite = self.subject[chance.choice(self._posts)]
            for _ in range(chance.choice([1, 1, 1, 2, 4])):
                time, source = chance.uniform(0, PERIOD), None
                self._time = time
                url = self._entry(favourite)
                while True:
                    seconds = chance.lognormvariate(4 if self.subject.get(url) == favourite else 2.3, 0.8)
                    found.append(
                        view(visitor, url, time, source=source, active_ms=int(seconds * 1000), remembered=True)
                    )
                    if chance.random() < 0.3:
                        break
                    time, (source, url) = time + seconds, self._step(url, favourite)
        return table(found)

    def _entry(self, favourite):
        return "/" if self._random.random() < 0.3 else self._pick(self._posts, favourite)

    def _step(self, url, favourite):
        if url in self._sequels and self._random.random() < 0.75:
            return None, self._sequels[url]
        if self._searched and self._random.random() < 0.85:
            return None, self._pick(self._posts, favourite, 4)
        draw = self._random.random()
        if draw < (0.6 if url in self.subject else 0.2) or url not in self._links:
            return url, self._random.choice([other for other in ["/", *MENU] if other != url])
        if draw > 0.8 or not self._links[url]:  # a search
            return None, self._pick(self._posts, self.subject.get(url, favourite), self._aim)
        return url, self._pick(self._links[url][: 2 + int(self._random.expovariate(0.1))], favourite)

    def _pick(self, urls, subject, liking=15):
        return self._random.choices(urls, self._weights(urls, subject, liking).tolist())[0]

    def _weights(self, urls, subject, liking):
        weights = [self._fame.get(url, 3) * (liking if self.subject.get(url) == subject else 1) for url in urls]
        peaks = [12 if abs(self._peaks.get(url, -PERIOD) - self._time) < PEAK else 1 for url in urls]
        return np.multiply(weights, peaks)

    def peers(self):
        """The other posts on each post's subject."""
        return {url: set(self._filed[f"/category/{subject}/"]) - {url} for url, subject in self.subject.items()}

    def on_subject(self, visitors):
        suggester = Suggester(fit(self.views(visitors), self.catalog, Settings()), Settings())
        lists = {url: suggester.plain(url) for url in self._posts}
        return np.mean([self.subject.get(item.url) == self.subject[url] for url in lists for item in lists[url]])


class NewsBlog(Blog):
    """Its posts have dates, and the chance that one is read falls by `power` of the number published since.

    In half of the visits, the reader comes for a story of any age, and keeps close to its time.
    """

    def __init__(self, seed, power):
        super().__init__(seed, searched=True, shape=((2, 80), (4, 40), (8, 15))[seed // 2 % 3])
        self._story = None
        self._power, role = power, Role.NEWS if power else Role.ITEM
        days = [PERIOD // 86_400 - 8 * at for at in range(len(self._posts))]
        self._published = {url: day * 86_400 for url, day in zip(self._posts, days, strict=True)}
        for url, day in zip(self._posts, days, strict=True):
            about = replace(self.catalog[url].about, role=role, date=str(np.datetime64(day, "D")))
            self.catalog[url] = replace(self.catalog[url], about=about)

    def _step(self, url, favourite):
        return None, self._pick(self._posts, self.subject.get(url, favourite))

    def _entry(self, favourite):
        self._story = self._random.choice([None, self._random.randrange(len(self._posts))])
        return self._pick(self._posts, favourite)

    def _weights(self, urls, subject, liking):
        is_out = np.array([self._published[url] <= self._time for url in urls])
        gaps = is_out.cumsum() if self._story is None else (np.arange(len(urls)) - self._story) ** 2
        return super()._weights(urls, subject, liking) * is_out * gaps.clip(1.0) ** -self._power


def main():
    for visitors in 0, 100, 3000:
        shares = [Blog(seed).on_subject(visitors) for seed in range(100, 106)]
        print(f"{visitors:5} visitors  {np.mean(shares):.0%} on the subject, and {min(shares):.0%} on the worst blog")


if __name__ == "__main__":
    main()
