"""What the site's own links say of where to go next, before anyone has been seen to go anywhere."""

import numpy as np

from recommender.arrays import Flags, Ints, Rows, highest, places

ROW_LIMIT = 64
EVERYWHERE_SHARE = 0.8
EVERYWHERE_MIN_PAGES = 3
# Far enough apart that position and rarity, each worth a factor of 2 at most, only order links of one kind.
CONTENT, MENU, EVERYWHERE = 1.0, 0.1, 0.01


def fit(source: Ints, target: Ints, in_main: Flags, size: int) -> Rows:
    """Share 1 among each page's targets. The links of a page come in the order in which it has them."""
    content_first = np.argsort(~in_main, kind="stable")
    _, firsts = np.unique((source.astype(np.int64) * size + target)[content_first], return_index=True)
    distinct = np.sort(content_first[firsts])
    source, target, in_main = source[distinct], target[distinct], in_main[distinct]

    # A link in the text is the author's choice, even where the menu of every page has the same target.
    linkers = np.where(
        in_main, np.bincount(target[in_main], minlength=size)[target], np.bincount(target, minlength=size)[target]
    )
    has_links = np.bincount(source, minlength=size) > 0
    share = linkers / (has_links.sum() - has_links[target])
    everywhere = (share >= EVERYWHERE_SHARE) & (linkers >= EVERYWHERE_MIN_PAGES)

    order, place = places(source * 2 + in_main, -distinct)
    position = np.empty(len(order))
    position[order] = place
    weight = np.where(everywhere, EVERYWHERE, np.where(in_main, CONTENT, MENU))
    weight *= (0.5 + 0.5 / (1 + position / 5)) * (1 - share / 2)
    weight /= np.bincount(source, weight)[source]
    kept = highest(source, weight, ROW_LIMIT)
    return Rows.of(size, source[kept], target[kept], weight[kept])
