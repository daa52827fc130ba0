"""Write a simulated site for `lists`, whose visitors have about a hundred views each and clear likes and dislikes.

Arguments: the folder to write, and a seed (0). No public log says both what people opened and how it held them.
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np

PAGES, VISITORS, SUBJECTS = 1500, 900, 12
SECONDS = (4, 10, 25, 60, 120)  # on a page, by how much the visitor likes it
HELD_FROM = 3


def write(folder, seed=0):
    """Visitors choose by fame, by taste and by the page before. Words tell only a little of a page."""
    random = np.random.default_rng(seed)
    subjects = random.dirichlet(np.full(SUBJECTS, 0.25), PAGES)
    style, quality = random.normal(size=(PAGES, 6)), random.normal(size=PAGES)
    traits = np.column_stack((3 * (subjects - subjects.mean(axis=0)), style / 3))
    fame = 1.3 * random.normal(size=PAGES) + 0.5 * quality
    pages = []
    for page, mix in enumerate(subjects):
        words = [f"s{subject}w{random.integers(40)}" for subject in random.choice(SUBJECTS, 6, p=mix)]
        words += [f"w{word}" for word in random.integers(3000, size=14)]
        pages.append({"url": f"/work/{page}/", "title": f"Work {page}", "text": [" ".join(words)]})
    visitors = []
    for visitor in range(VISITORS):
        taste = traits @ random.normal(0, 0.6, traits.shape[1])
        appeal, mood, views = fame + taste, np.zeros(PAGES), []
        for _ in range(int(np.clip(random.lognormal(4.2, 0.8), 20, 600))):
            page = int((appeal + mood + random.gumbel(size=PAGES)).argmax())
            appeal[page], mood = -np.inf, 0.6 * mood + 0.25 * traits @ traits[page]
            liking = int(
                np.digitize(taste[page] / 2 + quality[page] / 2 + random.normal(0, 0.7), (-0.7, -0.1, 0.6, 1.5))
            )
            views.append([pages[page]["url"], SECONDS[liking] * 1000, liking >= HELD_FROM])
        visitors.append({"visitor": f"v{visitor}", "views": views})
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in ("pages", pages), ("visitors", visitors):
        (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    return folder


if __name__ == "__main__":
    write(Path(sys.argv[1]), *map(int, sys.argv[2:]))
