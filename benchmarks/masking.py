"""How many real public addresses lose their names when nothing is known of them, and how many drawn secrets stay.

./run bench masking DATA [--show]
"""

import gzip
import random
import re
import string
import sys
import tarfile
import uuid
from pathlib import Path

from recommender.masking.pages import masked
from recommender.urls import UrlRules, clean, is_file

RULES = UrlRules()
FORMS = "/reset/{}", "/confirm-your-email/{}", "/share/{}", "/orders/{}", "/x/{}"


def public_paths(data):
    """The paths that saved public pages link to, that two public sites answered, and of Wikipedia's articles."""
    with tarfile.open(data / "pages.tar.xz") as archive:
        pages = b"".join(archive.extractfile(one).read() for one in archive if one.isfile())
    yield "links of saved pages", re.findall(rb"""<a [^>]*?href=["'](?:https?://[^/"']+)?(/[^/"'?#][^"'?#]*)""", pages)
    logs = b"".join(gzip.decompress(log.read_bytes()) for log in sorted(data.glob("logs/*.gz")))
    yield "pages in two logs", re.findall(rb'"GET (/[^ ?"]*) [^"]*" 200 ', logs)
    articles = gzip.decompress((data / "trails/wikispeedia-categories.tsv.gz").read_bytes())
    yield "Wikipedia's articles", [b"/wiki/" + name for name in re.findall(rb"(?m)^([^#\s]+)\t", articles)]


def secrets(draw):
    yield "UUIDs", [str(uuid.UUID(int=draw.getrandbits(128), version=4)) for _ in range(2000)]
    for name, signs in {"hex": "0123456789abcdef", "base 62": string.ascii_letters + string.digits}.items():
        for length in (12, 22, 32):
            yield f"{name}, {length} long", ["".join(draw.choices(signs, k=length)) for _ in range(2000)]


def main(data, show=False):
    for name, paths in public_paths(Path(data)):
        cleaned = {clean(path.decode(errors="replace"), RULES) for path in set(paths)}
        pages = sorted(page for page in cleaned if page and not is_file(page))
        names = [masked(page, RULES) for page in pages]
        lost = [page for page, stored in zip(pages, names, strict=True) if "_masked_" in stored]
        print(f"{name}: {len(pages):,} pages, {len(lost):,} masked, {len(set(names)) / len(pages):.2%} stay apart")
        print(*lost if show else (), sep="\n", end="\n" * show)
    for name, drawn in secrets(random.Random(0)):
        shares = {form: sum(one not in masked(form.format(one), RULES) for one in drawn) / len(drawn) for form in FORMS}
        print(f"{name}, masked:", *(f"{form.format('…')} {share:.1%}" for form, share in shares.items()), sep="  ")


if __name__ == "__main__":
    main(sys.argv[1], "--show" in sys.argv)
