"""The catalog of a made-up blog: posts on a few subjects, with categories, months and furniture."""

import random
from itertools import product

from recommender.catalog.page import Role
from tests.rigs.history import article, catalog_of

SUBJECTS = ("bread", "bikes", "stars", "roses")
POSTS = [f"/{subject}-{number}/" for number, subject in product(range(7), SUBJECTS)]
MENU = "/ /about/ /contact/"


def subject_of(url):
    return url.strip("/").partition("-")[0]


def text_of(url, own_share=0.3):
    """A hundred words: some of the post's subject, and the rest of no subject."""
    chance = random.Random(url)
    stems = (subject_of(url) if chance.random() < own_share else "common" for _ in range(100))
    return " ".join(f"{stem}{chance.randrange(60 if stem != 'common' else 300)}" for stem in stems)


def blog(*more, own_share=0.3):
    """Each month has one post of each subject. Pages in `more` are added, or replace those of their URL."""
    groups = {f"/category/{name}/": [url for url in POSTS if subject_of(url) == name] for name in SUBJECTS}
    groups |= {f"/2026/{month + 1}/": POSTS[4 * month : 4 * month + 4] for month in range(7)}
    posts = [
        article(url, text_of(url, own_share), " ".join(group for group in groups if url in groups[group]), MENU)
        for url in POSTS
    ]
    return catalog_of(
        article("/", "welcome", " ".join(POSTS[:8]), MENU, Role.LISTING),
        article("/about/", text_of("/about/"), "", MENU, Role.SERVICE),
        article("/contact/", "write to me", "", MENU),
        *(
            article(url, " ".join(map(text_of, held)), " ".join(held), MENU, Role.LISTING)
            for url, held in groups.items()
        ),
        *posts,
        *more,
    )
