"""A synthetic site with planted navigation, category and reference groups, and visitors who walk it."""

import random

from tests.rigs.history import view


def planted(sections, size=5):
    """The links of each page, and the planted groups as (kind, pages). A section has 4·size + 8 pages.

    Paths and names say nothing of the groups.
    """
    links, groups = {"/": []}, []
    names = iter(random.Random(0).sample(range(10**6), sections * (4 * size + 8)))

    def pages(count):
        return [f"/{next(names)}" for _ in range(count)]

    for _ in range(sections):
        hub, listing, *ends = pages(4)
        navigation, category, reference, own_ends = pages(size), pages(size), pages(size), pages(size)
        sources = pages(2)
        links["/"].append(hub)
        # Reached from one page and leading to the same two.
        links[hub] = [*navigation, listing]
        links |= dict.fromkeys(navigation, ends)
        # Reached from one page, and each leading somewhere else.
        links[listing] = category
        links |= {page: [end] for page, end in zip(category, own_ends, strict=True)}
        # Each reached from somewhere else, and leading to the same two.
        links |= {end: [page] for end, page in zip(own_ends, reference, strict=True)}
        links |= dict.fromkeys(reference, sources)
        links |= {end: [last] for end, last in zip(ends, pages(2), strict=True)}
        groups += [("navigation", navigation), ("category", category), ("reference", reference)]
    return links, groups


def wander(links, visitors, seed=0, stray=0.02):
    """Each visitor follows links from a hub to a dead end and then goes home, and now and then jumps anywhere."""
    chance = random.Random(seed)
    everywhere = list(links)
    views = []
    for visitor in range(visitors):
        page = "/"
        views.append(view(visitor, page))
        # Half take a way that starts at the listing, or the pages behind it would seldom be seen.
        for step in range(8):
            if page not in links:
                break
            choices = links[page][-1:] if step == 1 and visitor % 2 else links[page]
            page = chance.choice(everywhere if chance.random() < stray else choices)
            views.append(view(visitor, page))
        views.append(view(visitor, "/"))
    return views
