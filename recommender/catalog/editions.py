"""Each page's language, corrected by looking at the whole site, and the names of a manual's versions.

An edition is the pages whose addresses hold one language's code. They all have its language, translated or not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from msgspec.structs import replace

from recommender.catalog.events.language import language_of
from recommender.catalog.page import About

_CODE = r"([a-z]{2}(?:[-_](?:[a-z]{2}|\d{3}|hans|hant|latn|cyrl)){0,2})"
# /de/about, /manual/pt-br/, /about.de.html, /about.html.de, /about?lang=de
_MARK = re.compile(
    rf"/{_CODE}(?=[/?]|$)|\.{_CODE}(?=\.\w+$)|(?<=\.html)\.{_CODE}$|[?&](?:lang|language|locale|hl)={_CODE}(?=&|$)",
    re.I,
)
# Languages that a text is easily taken for, and other codes of one language.
_KIN = {
    code: codes[0]
    for codes in map(
        str.split,
        ("ar ary arz", "el grc", "en pcm", "es an ext", "he hbo iw", "id in ms", "no nb nn", "sh bs hr sr", "tl fil",
         "zh wuu yue"),
    )
    for code in codes
}  # fmt: skip
_MIN_DETECTED_SHARE = 0.2  # of the pages that declare a language, for their texts to speak for the rest
_CLEAR_SHARE = 2 / 3  # of those texts

RELEASED_NAMES = ("stable", "current", "latest")  # where a site has several, the first is the one to read
UNRELEASED_NAMES = ("next", "dev", "devel", "development", "main", "master", "nightly", "unstable", "beta", "canary")
_NAMES = "|".join((*RELEASED_NAMES, *UNRELEASED_NAMES, "old", "legacy"))
# A folder such as 3.11, 2.x, v2, version-1.0, 5.0-rc1 or stable. A plain number may be anything.
VERSION_NAME = re.compile(
    rf"(?:[a-z]+[-_])?(?:v\d+|v?\d+(?:\.(?:\d+|x))+)(?:[-.]?(?:alpha|beta|rc|dev|pre|lts)[.\d]*)?|{_NAMES}", re.I
)
# The <meta> tags of Docusaurus and DocSearch, Read the Docs, and Antora.
VERSION_TAGS = ("docsearch:version", "docusaurus_version", "readthedocs-version-slug", "page-version")


def primary(tag: str) -> str:
    """A tag's language without its region: `pt` for `pt_BR`."""
    return tag.strip().lower().replace("_", "-").partition("-")[0]


def kin(tag: str) -> str:
    """Map closely related languages, which detection confuses, to one code."""
    return _KIN.get(language := primary(tag), language)


class Editions(NamedTuple):
    """The languages of a site's pages, by page number."""

    tags: dict[int, str]  # each page's language, or ""
    codes: dict[int, str]  # of the pages that are in an edition
    families: list[list[int]]  # pages whose addresses differ only in a code

    @classmethod
    def of(cls, urls: list[str], abouts: Mapping[int, About]) -> Self:
        abouts = _by_text(abouts)
        marked, by_address = defaultdict[str, list[int]](list), defaultdict[str, dict[str, int]](dict)
        for page in abouts:
            code, unmarked = _split(urls[page])
            marked[code].append(page)
            by_address[unmarked].setdefault(code, page)
        families = [family for family in by_address.values() if len(family) > 1]
        paired = Counter(code for family in families for code in family)
        declares_one = len({about.declared or about.language for about in abouts.values()} - {""}) <= 1
        tags, codes = dict[int, str](), dict[int, str]()
        for code, pages in marked.items():
            if (
                code
                and (tag := _language(code, [abouts[page] for page in pages], paired[code], declares_one)) is not None
            ):
                codes |= dict.fromkeys(pages, code)
                own = {page: abouts[page].language for page in pages}
                tags |= {page: own[page] if primary(own[page]) == tag else tag for page in pages}
        tags |= _by_neighbours(urls, {page: about for page, about in abouts.items() if page not in codes})
        return cls(dict(sorted(tags.items())), codes, [list(family.values()) for family in families])


def _split(url: str) -> tuple[str, str]:
    """Return the language code in an address, or "", and the address without it."""
    for mark in _MARK.finditer(url):
        code = mark[mark.lastindex or 0].lower().replace("_", "-")
        if language_of(code, "").tag:
            return code, (url[: mark.start()] + url[mark.end() :]).rstrip("/")
    return "", url.rstrip("/")


def _language(code: str, abouts: list[About], paired: int, declares_one: bool) -> str | None:
    """The language of the pages with a code, or None if they are no edition: /it/ and /hr/ may be departments.

    They are one if they show that language, if the code names a region too, or if several of them, and most, also
    exist without the code. `declares_one` is true of a site whose template declares one language for all pages.
    """
    language = kin(code)
    shows = [language in (kin(about.language), kin(about.declared)) for about in abouts]
    others = sum(bool(about.written) and not shown for about, shown in zip(abouts, shows, strict=True))
    is_locale = "-" in code and "-" in language_of(code, "").tag and len(abouts) > 1
    if is_locale or sum(shows) >= max(others, 1):
        return code
    if paired <= max(1, len(abouts) / 2):
        return None
    # /ar/ may be Argentina's.
    return code if any(shows) or (declares_one and not others) else _commonest(about.language for about in abouts)


def _by_text(abouts: Mapping[int, About]) -> dict[int, About]:
    """Prefer the detected language to the declared one, if other pages show that the declared one can be detected."""
    written = {kin(about.written) for about in abouts.values()}
    return {
        page: replace(about, language=about.written, declared=about.language)
        if about.written and not about.is_marked and kin(about.written) != kin(about.language) in written
        else about
        for page, about in abouts.items()
    }


def _by_neighbours(urls: list[str], abouts: Mapping[int, About]) -> dict[int, str]:
    """Give a page with too little text the language of those that declare the same: in its folder, or else anywhere."""
    tags = {page: about.language for page, about in abouts.items()}
    detected = {page for page, about in abouts.items() if about.written and kin(about.written) == kin(about.language)}
    by_site, by_folder = defaultdict[object, list[int]](list), defaultdict[object, list[int]](list)
    for page, about in abouts.items():
        if page in detected or not about.is_marked:
            # A page whose text gave its language may have declared none.
            for declared in {about.declared or about.language, *([about.declared] if page in detected else [])}:
                by_site[declared].append(page)
                by_folder[declared, urls[page][1:].partition("/")[0]].append(page)
    for pages in (*by_site.values(), *by_folder.values()):
        known = [tags[page] for page in pages if page in detected]
        usual = _commonest(known)
        if known.count(usual) >= max(2, _MIN_DETECTED_SHARE * len(pages), _CLEAR_SHARE * len(known)):
            short = ((page, abouts[page].language) for page in pages if page not in detected)
            tags |= {page: own if kin(own) == kin(usual) else usual for page, own in short}
    # A book that is partly translated may declare its language only on its cover and where each chapter begins.
    home = abouts.get(min(abouts, key=lambda page: len(urls[page]), default=-1))
    if home and home.is_marked and not home.declared:
        untranslated = (page for page, about in abouts.items() if not (about.declared or about.is_marked))
        tags |= {page: home.language for page in untranslated if tags[page] in ("", "en")}
    return tags


def _commonest(tags: Iterable[str]) -> str:
    counts = Counter(filter(None, tags))
    return max(counts, key=counts.__getitem__, default="")


def version_beside(page: str, other: str) -> str:
    """Return the version in a page's address, if that folder is its only difference from the other address."""
    folders = page.split("/")
    for at, name in enumerate(folders[:-1]):
        if VERSION_NAME.fullmatch(name):
            before, after = (re.escape("/".join(part)) for part in (folders[:at], folders[at + 1 :]))
            same = re.fullmatch(f"{before}/(?:([^/]+)/)?{after}", other)
            # A story may well stand in /latest/ too.
            if same and (not name.isalpha() or VERSION_NAME.fullmatch(same[1] or "")):
                return name
    return ""
