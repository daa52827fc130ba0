"""Whether saved pages come back byte for byte through the real proxy: ./run bench fidelity PAGES.tar.xz"""

import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

import html5lib

from benchmarks import rig
from tests.rigs.origin import Answer, Origin
from tests.rigs.pages import original


def main(archive):
    with tarfile.open(archive) as pages:
        saved = {member.name: pages.extractfile(member).read() for member in pages if member.isfile()}
    site, counts = Origin(), Counter()
    with tempfile.TemporaryDirectory() as folder, rig.footpath(Path(folder), "serve", site.url) as ours:
        client = ours.client()
        for name, page in saved.items():
            site.routes["/page"] = Answer(page, headers={"Content-Type": "text/html"})
            served = client.get("/page").content
            tree = html5lib.parse(served, namespaceHTMLElements=False)
            links = [link for link in tree.iter("a") if "href" in link.attrib]
            scripts = [script.get("src", "") for script in tree.iter("script")]
            found = {
                "byte for byte": original(served) == page,
                "with the script": sum(src.endswith("/_footpath/tracker.js") for src in scripts) == 1,
                "with an id on every link": all("data-fp" in link.attrib for link in links),
            }
            counts.update(what for what, holds in found.items() if holds)
            for what in [what for what, holds in found.items() if not holds]:
                print(f"not {what}: {name}", file=sys.stderr)
    for what, count in counts.items():
        print(f"{count} of {len(saved)} {what}")


if __name__ == "__main__":
    main(sys.argv[1])
