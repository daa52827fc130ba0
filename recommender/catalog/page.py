"""The catalog's record of a page."""

from enum import IntEnum, StrEnum

from msgspec import Struct

from recommender.catalog.events.event import Event

ALREADY = 1.0  # as a time at which a page expires: it is sold out or closed


class Link(Struct, frozen=True, array_like=True, gc=False):
    id: str  # as in the page's data-fp attribute
    url: str  # a page of this site (it begins with "/"), or the address of another site
    text: str
    heading: str  # the nearest heading above the link
    in_main: bool  # in the page's own content, not in its menus, header or footer
    acts: bool = False  # following it does something, such as logging out


class Role(IntEnum):
    """The type of a page, judged from that page alone."""

    PLAIN = 0
    ITEM = 1  # its markup says that it is an article, a recipe or the like
    LISTING = 2
    SERVICE = 3  # legal notices, contact, search and the like
    PRODUCT = 4
    NEWS = 5  # its markup says that it is a news article
    BASKET = 6  # or a step of the checkout


class Price(Struct, frozen=True, gc=False):
    amount: str  # a decimal number, such as "28.99"
    currency: str  # its code in ISO 4217


class About(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a page is about."""

    words: bytes = b""  # of its main text: see `words.bag`
    sentences: bytes = b""  # the same for each sentence of a short text: see `repeats`
    heading: str = ""  # its main one
    subheading: str = ""  # which names the page where all have one heading
    descriptions: tuple[str, ...] = ()  # best first: see `summary`
    pictures: tuple[str, ...] = ()
    language: str = ""  # its tag, in lower case: see `language`
    declared: str = ""  # the tag that it declares for the whole page, where that is another
    written: str = ""  # the language that its text shows, where that is clear
    is_marked: bool = False  # its content declares its language, below <html>
    translations: tuple[str, ...] = ()  # the pages that it names as itself in other languages
    role: Role = Role.PLAIN
    date: str = ""  # the day on which it was published, in ISO 8601
    price: Price | None = None
    group: str = ""  # of a product's colours and sizes, where it names one
    expires: float = 0  # when its offer, job or event ends, in seconds since 1970; 0 is never
    version: str = ""  # of its manual, where it declares one
    in_sight: tuple[str, ...] = ()  # the pages in its own pager, grid or related box


class Edit(Struct, frozen=True, array_like=True, gc=False):
    """A sentence that a page gained, and still has."""

    time: float  # as `Page.changed` was then
    sentence: str


class Page(Struct, kw_only=True, omit_defaults=True):
    url: str
    public: bool
    href: str = ""  # what to link to, where the cleaned `url` is not itself the address that answers
    refusal: str = ""  # why it is not public
    title: str = ""
    about: About = About()
    links: tuple[Link, ...] = ()
    events: tuple[Event, ...] = ()
    same_as: str = ""  # the page that this one redirects to or names as canonical
    cacheable: bool = False  # its own headers let a browser keep it
    appeared: float = 0  # when it was published or, failing that, first seen on a site already crawled; 0 if unknown
    changed: float = 0  # when its main text last really changed
    edits: tuple[Edit, ...] = ()  # the latest, newest first. Only forward mode keeps them.
    archived: bool = False  # newer pages have pushed it off a listing, so it counts as linked
    # Only in forward mode, whose catalog is too partial to tell: links from a start page lead to it, and it may be
    # indexed. Any other page was merely opened, and is not suggested.
    findable: bool | None = None


class Suspicion(Struct, frozen=True, array_like=True, gc=False):
    """A change of text that has yet to be confirmed. Sentences are given as their concatenated hashes."""

    added: bytes
    removed: bytes
    time: float
    repeated: bool = False  # a second fetch has shown the same


class Note(Struct, kw_only=True, omit_defaults=True, gc=False):
    """The crawler's metadata for a page. A change here alone causes no refit."""

    checked: float = 0
    etag: str = ""
    modified: str = ""
    refusal: str = ""  # going by the page's own response alone
    href: str = ""
    same_as: str = ""
    leads: tuple[str, ...] = ()  # where its ordinary links, or its redirect, go
    in_menus: int = 0  # how many of them, the last ones, are linked only outside its main content
    actions: tuple[str, ...] = ()  # where its links that act go
    exits: tuple[str, ...] = ()  # where its links that log out go
    spellings: dict[str, str] = {}  # the leads that it writes with index.html, and how
    digest: bytes = b""  # of the Page as it was read
    overruled: str = ""  # a refusal for another reason, such as that nothing links to it
    cacheable: bool = False
    published: float = 0
    appeared: float = 0
    changed: float = 0
    reader: int = 0  # the `reader.VERSION` that found `text`
    text: bytes = b""  # the hashes of its sentences
    fleeting: bytes = b""  # the hashes of sentences that come and go by themselves
    suspicion: Suspicion | None = None
    listing: bool = False  # it is the home page, or mostly links to other pages
    archived: bool = False  # as in Page
    findable: bool | None = None  # as in Page
    noindex: bool = False  # it is so marked, and kept only for those who have read it
    edits: dict[bytes, float] = {}  # as in Page, by the hashes of the sentences
    sought: float = 0  # when it lost its link, while the crawler looks for another
    to_strangers: int = 0  # the status with which it gave less without the login than with it, if that was tried

    @property
    def content(self) -> tuple[str, ...]:
        """The leads in its main content."""
        return self.leads[: len(self.leads) - self.in_menus]

    @property
    def targets(self) -> set[str]:
        """Where all its links go, also those that act."""
        return {*self.leads, *self.actions, *self.exits}


class Refusal(StrEnum):
    """Why a page is not public. Other refusals name a status: "answers 404"."""

    LOGIN = "needs a login"
    NOINDEX = "marked noindex"
    NOT_HTML = "not a web page"
    REDIRECT = "redirects"
    OFF_SITE = "redirects off the site"
    ROBOTS = "forbidden by robots.txt"
    ACTS = "acts when followed"
    MASKED = "has a secret in its address"
    EXCLUDED = "excluded"
    OUTSIDE = "outside the listed folders"
    UNLISTED = "not linked or listed"
    TRAP = "one of an endless series"
    GIVEN_UP = "like others that are not public"
    FULL = "past crawl_max_pages"
    FAILING = "keeps failing"
    # Soft 404s, which answer 200.
    SAYS_NOT_FOUND = "says that it was not found"
    PLACEHOLDER = "has the same few words as other pages"


MISSING = frozenset({"answers 404", "answers 410", Refusal.SAYS_NOT_FOUND, Refusal.PLACEHOLDER})
