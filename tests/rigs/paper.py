"""A small newspaper's catalog in Redis, with a learner that takes it for a large site."""

import random
import uuid

from recommender.catalog.page import Role
from recommender.learner.fitting import fit
from recommender.learner.refit import Learner
from recommender.learner.updater import Updater
from recommender.settings import Settings
from recommender.store import catalog, curation, snapshots
from recommender.store.follower import Follower
from recommender.store.views import log
from recommender.store.views.table import opened
from recommender.suggester import Suggester
from tests.rigs.history import article, walks

TOPICS = ["tea", "rain", "chess", "trains", "bees", "opera"]
MENU = " ".join(["/", *(f"/topic/{topic}" for topic in TOPICS)])
DAY = 86_400


def url_of(number):
    return f"/story/{TOPICS[number % len(TOPICS)]}-{number}"


def story(number, edition=0, about=(), **fields):
    """Half of its words are its topic's. Each is an hour later than the one before."""
    chance, topic = random.Random(f"{number} {edition}"), TOPICS[number % len(TOPICS)]
    text = [f"{name}{chance.randrange(size)}" for name, size in [(topic, 80), ("word", 600)] * 60]
    title, day = f"{' '.join(text[:4])} | The Paper", 1 + number // 24
    about = {
        "date": f"2026-01-{day:02}",
        "descriptions": (" ".join(text[4:14]), "All the news that fits."),
        **dict(about),
    }
    fields = {"title": title, "appeared": 1767225600 + number * 3600, "language": "en"} | fields
    return article(url_of(number), " ".join(text), f"/topic/{topic}", MENU, Role.NEWS, about=about, **fields)


class Paper:
    """Use it with the fixture `as_if_large`."""

    def __init__(self, store, stories=240, views=(), settings=None):
        self.site, self.settings, self.count = store.site(uuid.uuid4().hex), settings or Settings(), stories
        self.writer = catalog.CatalogWriter(self.site)
        self.writer.set_gate("")
        self.writer.save([*map(story, range(stories)), *self.hubs()])
        log.append(self.site, [*walks(range(1, 4), f"/ {url_of(0)} {url_of(6)}"), *views])
        self.learner, self.follower = Learner(self.site, self.settings), Follower(self.site, self.settings)
        self.updater = Updater(self.site, self.settings)
        self.learner.refit(hurry=True)
        self.version = snapshots.version(self.site)

    def hubs(self):
        urls = [url_of(number) for number in reversed(range(self.count))]
        yield article("/", "the paper", " ".join(urls[:5]), MENU, title="The Paper", language="en")
        for topic in TOPICS:
            links = " ".join(url for url in urls if f"/{topic}-" in url)
            title = f"{topic} | The Paper"
            yield article(f"/topic/{topic}", topic, links, MENU, Role.LISTING, title=title, language="en")

    def publish(self, **fields):
        self.count += 1
        self.writer.save([story(self.count - 1, **fields), *self.hubs()])
        return url_of(self.count - 1)

    def updated(self):
        """What a proxy has after the learner's next update, which must not have been a whole fit."""
        self.learner.update()
        assert snapshots.version(self.site) == self.version
        suggester = self.follower.catch_up()
        assert suggester.snapshot.catalog == catalog.version(self.site)
        return suggester

    def refitted(self):
        """What a whole fit would give now."""
        settings = curation.listed(self.site).added_to(self.settings)
        return Suggester(fit(opened(self.site).between(), catalog.load(self.site), settings, hurry=True), settings)


def shown(suggester, url, section="next", visitor=None):
    return [item.url for one in suggester.sections([url], visitor) if one.id == section for item in one.items]
