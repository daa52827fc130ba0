"""A blog whose visitors click the menu more than any post, and then read a second post on the first one's subject."""

from recommender.catalog.page import Role
from tests.rigs.history import article, catalog_of, view

SUBJECTS, EACH = 12, 3
MENU = "/ /guide /archive"
POSTS = [f"/{subject}/{number}" for subject in range(SUBJECTS) for number in range(EACH)]


def _text(name, count):
    return " ".join(f"{name}word{number}" for number in range(count))


CATALOG = catalog_of(
    article("/", "Welcome", menu=MENU),
    article("/guide", _text("guide", 150), menu=MENU),  # long enough to be content, though it is in the menu
    article("/archive", "Archive", " ".join(POSTS), MENU, Role.LISTING),
    article("/account", "Your account", public=False),
    *(article(url, f"{_text(f's{at // EACH}', 20)} {_text(f'p{at}', 20)}", menu=MENU) for at, url in enumerate(POSTS)),
)


def blog_views(count, between=("/guide", "/archive", "/", "/account"), *, reads_on=True):
    views = []
    for visitor in range(count):
        first, second = (f"/{visitor % SUBJECTS}/{(visitor // SUBJECTS + step) % EACH}" for step in (0, 1))
        trail = [first, *between, *[second] * reads_on]
        views += [view(visitor + 1, url, visitor * 100 + step) for step, url in enumerate(trail)]
    return views
