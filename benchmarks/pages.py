"""Pages through Footpath and through bare mitmdump, for each second of the proxy's processor time.

`./run bench pages [FOLDER]` takes its pages from a folder of HTML files, or from Debian's Python manual.
"""

import contextlib
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks import rig
from tests.rigs.product import BROWSER, until

PAGES, ROUNDS, SECONDS = 30, 5, 2
SIZES = range(20_000, 500_000)
# As Chromium sends them when a link is followed.
HEADERS = {
    "Connection": "keep-alive",
    "sec-ch-ua": '"Chromium";v="141", "Not?A_Brand";v="8"',
    "sec-ch-ua-mobile": "?0",
    "sec-ch-ua-platform": '"Linux"',
    "Upgrade-Insecure-Requests": "1",
    "User-Agent": BROWSER.format(141),
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8,"
    "application/signed-exchange;v=b3;q=0.7",
    "Sec-Fetch-Site": "same-origin",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-User": "?1",
    "Sec-Fetch-Dest": "document",
    "Referer": "http://127.0.0.1/",
    "Accept-Encoding": "gzip, deflate, br, zstd",
    "Accept-Language": "en-GB,en;q=0.9",
    "Cookie": "session=5f4dcc3b5aa765d61d8327deb882cf99; theme=dark",
}
# What nginx changes in each answer. Such an answer has no length and no validator, like one that a program makes.
CHANGES = {
    "unchanged": {},
    "never repeated": {
        "<title>": "<title>$request_id ",
        "</form>": '<input type="hidden" value="$request_id"></form>',
        "</body>": "<!-- $request_id --></body>",
    },
    "a nonce in every script": {"<script": '<script nonce="$request_id"'},
    "every link new": {"<a ": '<a id="$request_id" '},
}
CASES = [(name, coding) for name in CHANGES for coding in ("plain", "gzip")]


def copy_pages(source, site):
    found = [path for path in sorted(source.rglob("*.html")) if path.stat().st_size in SIZES]
    if len(found) < PAGES:
        sys.exit(f"{source} has under {PAGES} pages of 20 to 500 KB. Name a folder, or install python3.11-doc.")
    site.mkdir()
    for number, path in enumerate(random.Random(0).sample(found, PAGES)):
        shutil.copy(path, site / f"{number}.html")
    sizes = [path.stat().st_size for path in site.iterdir()]
    print(f"{PAGES} pages of {source}, {statistics.mean(sizes) / 1000:.0f} KB on average")
    links = (f'<a href="/{case}/{page}.html">{page}</a>' for case in range(len(CASES)) for page in range(PAGES))
    (site / "index.html").write_text(f"<title>Home</title><main>{' '.join(links)}</main>")


def directives(site):
    locations = (
        f"location /{case}/ {{ alias {site}/; gzip {'on' if coding == 'gzip' else 'off'}; sub_filter_once off;"
        + "".join(f"sub_filter '{old}' '{new}';" for old, new in CHANGES[name].items())
        + "}"
        for case, (name, coding) in enumerate(CASES)
    )
    return f"root {site}; {' '.join(locations)}"


def stock_mitmdump(folder):
    """Install mitmproxy by itself, so that none of Footpath's packages can slow it."""
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", folder, f"mitmproxy=={version('mitmproxy')}"], check=True)
    return folder / "bin" / "mitmdump"


def per_processor_second(url, process, script):
    command = ["wrk", "-t1", "-c16", f"-d{SECONDS}s", "--timeout", "30s", "-s", script, url]
    command += [part for name, value in HEADERS.items() for part in ("-H", f"{name}: {value}")]
    before = sum(process.cpu_times()[:2])
    output = subprocess.check_output(command, text=True)
    if "Non-2xx" in output or "Socket errors" in output:
        sys.exit(f"Some requests failed:\n{output}")
    return int(re.search(r"(\d+) requests in", output)[1]) / (sum(process.cpu_times()[:2]) - before)


def compare(case, bare, ours, script):
    path = f'"/{case}/" .. n % {PAGES} .. ".html"'
    script.write_text(f"n = 0 function request() n = n + 1 return wrk.format(nil, {path}) end")
    # The first round warms both up. Taking turns spreads the machine's noise evenly.
    rounds = [[per_processor_second(*one, script) for one in (bare, ours)] for _ in range(ROUNDS + 1)][1:]
    ratios = sorted(footpath / mitmdump for mitmdump, footpath in rounds)
    mitmdump, footpath = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{', '.join(CASES[case]):31} mitmdump {mitmdump:5.0f}  Footpath {footpath:5.0f}"
        f"  {statistics.median(ratios):.2f} x ({ratios[0]:.2f} to {ratios[-1]:.2f})",
        flush=True,
    )


def main():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        copy_pages(Path(sys.argv[1]) if sys.argv[1:] else rig.PYTHON_DOCS, folder / "site")
        origin = stack.enter_context(rig.nginx(folder, directives(folder / "site")))
        program = stock_mitmdump(folder / "stock")
        bare = stack.enter_context(rig.mitmdump(folder, origin, program=program))
        # A small catalog, so that the crawl is over before the measuring begins.
        settings = {"crawl_max_pages": PAGES, "refresh_seconds": 5}
        ours = stack.enter_context(rig.footpath(folder / "ours", "serve", origin, **settings))
        until(lambda: "<noscript data-footpath><nav" in ours.client().get("/").text, 120)
        peer = next(child for child in psutil.Process().children() if str(program) in child.cmdline())
        for case in range(len(CASES)):
            compare(case, (bare, peer), (ours.url, psutil.Process(ours.child("proxy"))), folder / "paths.lua")


if __name__ == "__main__":
    main()
