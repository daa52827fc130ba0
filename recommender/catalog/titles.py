"""Page titles for a small panel: without the site's name, and never an address."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from urllib.parse import parse_qsl, unquote

from recommender.catalog.editions import VERSION_NAME
from recommender.catalog.page import Page
from recommender.catalog.words import clipped

MAX_LENGTH = 120
_READ_LENGTH = 500
SPACED_SEPARATOR = r" (?:[-–—|·•»«›‹/~]|::|--) "
_SEPARATOR = re.compile(
    rf"{SPACED_SEPARATOR}| (?::|//) |:(?<![ :]:) |｜|："
    r"|\|(?<=[^\x00-\u2e7f].)|_(?<=[^\x00-\u2e7f].)|\|(?=[^\x00-\u2e7f])"  # Chinese and Japanese need no spaces
)
_LAST_SEPARATOR = re.compile(f".*({_SEPARATOR.pattern})")
_BAR = re.compile(r"[|｜»«›‹]|::")  # a dash or a colon also stands within a page's own title
EXTENSION = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|txt)$", re.I)
_ORIGIN = re.compile(r"^(?:index of |directory listing for )?(?:https?://[^/]+)?", re.I)
_PART = re.compile(r"[^/?&]+")
_PERMALINK = re.compile(r"(?:[¶§🔗 ]|(?<!\b\w)#)+$")  # but not the end of C#
_GAP = re.compile(r"[\W_]+")
_INITIALS = re.compile(r"\b[b-df-hj-np-tv-xz]{2,5}\b")  # a word with no vowel
_MAX_PARTS = 4  # taken from each end
_MIN_SHARING = 3  # titles
_DEEPEST = 4  # folders


def shown_titles(pages: Sequence[Page]) -> list[str]:
    """Return the title to show for each page. Copies of one page in several versions get the same."""
    titles = [
        "" if _is_address(page.title, page.url) else " ".join(page.title[:_READ_LENGTH].split()) for page in pages
    ]
    # A heading that most pages have, or that stands over many titles, is the site's name.
    abouts = [page.about for page in pages]
    uses, most = Counter(about.heading for about in abouts), max(2, len(pages) / 2)
    headings = [about.subheading if uses[about.heading] > most else about.heading for about in abouts]
    uses, most = Counter(one for one, _ in set(zip(headings, titles, strict=True))), max(_MIN_SHARING, len(pages) / 10)
    headings = [
        "" if uses[heading] > most or _is_address(heading, page.url) else heading
        for page, heading in zip(pages, headings, strict=True)
    ]
    urls = [page.url for page in pages]
    folders = _folders(urls)
    for at_end in (True, False):
        for _ in range(_MAX_PARTS):
            if titles == (titles := _strip(titles, urls, headings, folders, at_end)):
                break
    titles = _disambiguated(titles, headings)
    titles = [
        heading or from_address(page.url) if not title or _is_address(title, page.url) else title
        for page, title, heading in zip(pages, titles, headings, strict=True)
    ]
    return [clipped(title, MAX_LENGTH) for title in titles]


def without_last_part(title: str) -> str:
    return _cut(title, at_end=True)[0]


def without_permalink(heading: str) -> str:
    return _PERMALINK.sub("", heading)


def readable(segment: str) -> str:
    """Turn a path segment into words: `mission-sts-69.html` is "Mission STS 69"."""
    text = _GAP.sub(" ", EXTENSION.sub("", unquote(segment))).strip()
    text = _INITIALS.sub(lambda word: word[0].upper(), text)
    return text[:1].upper() + text[1:]


def path_name(path: str, skipped: Container[str] = ()) -> str:
    """The last segment of a path, as words. A bare number says little, so it comes with its folder."""
    names = [name for name in map(readable, path.split("/")) if name and name not in skipped]
    return " ".join(names[-2:] if names and names[-1].replace(" ", "").isdigit() else names[-1:])


def from_address(url: str) -> str:
    """A title for a page that has neither a title nor a heading."""
    path, _, query = url.partition("?")
    names = [path_name(path, ("Index", "Default")), *(readable(value) for _, value in parse_qsl(query))]
    return " ".join(filter(None, names)) or "Home"


def distinguishing_words(title: str, url: str, others: Sequence[str]) -> str:
    """The words of an address that are neither its title nor in all of the `others`, for pages of one title."""
    shared = set.intersection(*(set(_PART.findall(other)) for other in others))
    own = [part for part in _PART.findall(url) if part not in shared and readable(part).casefold() != title.casefold()]
    return " ".join(part if VERSION_NAME.fullmatch(part) else readable(part) for part in own)


def _is_address(title: str, url: str) -> bool:
    """Whether a title is the page's own path or file name. A manual's page may well be called /etc/fstab."""
    if "/" not in title and not ("." in title and EXTENSION.search(title)):
        return False
    path, own = unquote(_ORIGIN.sub("", title)).removesuffix("…"), unquote(url)
    is_cut = title.endswith("…") and own.startswith(path)
    return is_cut or path.strip("/") in (own.strip("/"), own.partition("?")[0].strip("/"), own.rpartition("/")[2])


def _letters(text: str) -> str:
    return _GAP.sub("", text).casefold()


def _folders(urls: list[str]) -> list[list[int]]:
    """The pages below each folder that has several."""
    below = defaultdict[str, list[int]](list)
    for page, url in enumerate(urls):
        folder = ""
        for name in url.partition("?")[0].split("/", _DEEPEST + 1)[1:-1]:
            below[folder := f"{folder}/{name}"].append(page)
    return [pages for pages in below.values() if len(pages) >= _MIN_SHARING]


def _place(url: str) -> tuple[str, str]:
    """What an address shares with its siblings, and its own name."""
    path, _, query = url.partition("?")
    parent, _, name = path.removesuffix("index.html").rstrip("/").rpartition("/")
    return f"{parent}?{query}", name


def _cut(title: str, at_end: bool) -> tuple[str, str]:
    """Return a title without its last or its first part, and that part with its separator."""
    if not (cut := (_LAST_SEPARATOR.match if at_end else _SEPARATOR.search)(title)):
        return title, ""
    at = cut.start(1) if at_end else cut.end()
    rest, affix = (title[:at], title[at:]) if at_end else (title[at:], title[:at])
    return (rest, affix) if rest.strip() else (title, "")


def _strip(
    titles: list[str], urls: list[str], headings: list[str], folders: list[list[int]], at_end: bool
) -> list[str]:
    """Take one part from each title where it names the site, a section or a version, and not the page."""
    # Each distinct title counts once, or many pages called "News | Example" would all become "Example".
    cuts = {title: _cut(title, at_end) for title in set(titles)}
    uses = Counter([affix for _, affix in cuts.values() if affix])
    # A heading has no site's name.
    left = {page for page, title in enumerate(titles) if cuts[title][1] and not _is_same(title, headings[page])}
    stripped = list(titles)
    for pages in (range(len(titles)), *folders):
        if not left.isdisjoint(pages):
            distinct = {titles[page] for page in pages} - {""}
            usual, count = Counter([cuts[title][1] for title in distinct]).most_common(1)[0]
            if count > max(1 if len(pages) == len(titles) else _MIN_SHARING - 1, len(distinct) / 2):
                for page in [page for page in left.intersection(pages) if cuts[titles[page]][1] == usual]:
                    stripped[page] = cuts[titles[page]][0]
                    left.remove(page)
    if not left:
        return stripped

    # "Example Blog" and "Example 2.0 documentation" are of one family.
    families = {affix: _GAP.sub(" ", affix).strip().partition(" ")[0] for affix in uses}
    sizes = Counter(family for family, _ in {(families[affix], rest) for rest, affix in cuts.values() if affix})
    placed = {(_place(url)[0], title) for url, title in zip(urls, titles, strict=True)}
    siblings = Counter((parent, cuts[title][0]) for parent, title in placed)
    for page in left:
        (rest, affix), (parent, name) = cuts[titles[page]], _place(urls[page])
        is_extra = sizes[families[affix]] > 1 and headings[page] and _letters(headings[page]) in _letters(rest)
        if is_extra or (uses[affix] >= _MIN_SHARING and _BAR.search(affix)):
            # A product's colour is in its address too, or is all that tells it from its siblings.
            is_in_address = _letters(readable(name)).endswith(_letters(rest)[-3:] + _letters(affix))
            if siblings[parent, rest] == 1 and not is_in_address:
                stripped[page] = rest
    return stripped


def _is_same(title: str, heading: str) -> bool:
    """Whether they differ at most in case and in the style of their dashes and quotes."""
    return abs(len(title) - len(heading)) <= 2 and _letters(title) == _letters(heading)


def _disambiguated(titles: list[str], headings: list[str]) -> list[str]:
    """Where pages share a title and their headings differ, use those. A heading may also just add a version."""
    under = defaultdict[str, set[str]](set)
    for title, heading in zip(titles, headings, strict=True):
        under[title].update([heading] if heading else [])
    vague = {
        title
        for title, found in under.items()
        if len(found) > 1
        and len({re.sub(r"\bv?\d+(?:\.(?:\d+|x))+|\bv\d+|[\W_]", "", one).casefold() for one in found}) > 1
    }
    return [heading if heading and title in vague else title for title, heading in zip(titles, headings, strict=True)]
