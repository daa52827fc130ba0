"""A made-up site of subjects, and visitors who take its suggestions by their tastes and by where each stands."""

import random

from tests.rigs.origin import page

PAGES = 15  # of a subject
ATTENTION = (1.0, 0.6, 0.4, 0.3)  # to each place
LIKED, OTHER = 0.25, 0.02  # the chance that a page in the first place is taken


def word(chance):
    return "".join(chance.choices("bdfgklmnprstv", k=1)[0] + chance.choice("aeiou") for _ in range(3))


def site(subjects, seed=0):
    """Return each subject's pages, and the routes of an origin. Nothing in a page tells whether it is liked."""
    chance = random.Random(seed)
    common, routes, by_subject = [word(chance) for _ in range(300)], {}, []
    for _ in range(subjects):
        name, own = word(chance), [word(chance) for _ in range(60)]
        by_subject.append(urls := [f"/{name}/{word(chance)}" for _ in range(PAGES)])
        routes[f"/{name}/"] = page(name.title(), *urls)
        for url in urls:
            sentences = (" ".join(chance.choices(own, k=4) + chance.choices(common, k=8)) for _ in range(15))
            body = "".join(f"<p>{sentence.capitalize()}.</p>" for sentence in sentences)
            routes[url] = page(url.rpartition("/")[2].title(), (f"/{name}/", name), body=body)
    routes["/"] = page("Home", *(url for url in routes if url.endswith("/")))
    return by_subject, routes


def taken(chance, appeals):
    """Return the place of the item that a visitor takes, or None."""
    odds = [attention * appeal for attention, appeal in zip(ATTENTION, appeals, strict=False)]
    return chance.choices([*range(len(odds)), None], [*odds, 1 - sum(odds)])[0]


def take_rate(appeals):
    return sum(attention * appeal for attention, appeal in zip(ATTENTION, appeals, strict=False))
