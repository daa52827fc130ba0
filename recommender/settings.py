"""Every setting, with its help text. `footpath.config` reads them; docs/settings.md is made from them."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, convert, to_builtins

from recommender.site import Site, without_www
from recommender.urls import UrlRules

_Pattern = Annotated[str, Meta(pattern=r"^[/*]")]
MAX_FUNNEL_STEPS = 8
MAX_AGE_DAYS = 100_000
# These concern the whole process. Any other may be given for one site of several.
OF_THE_PROCESS = frozenset(
    "data redis listen workers roles log_format spool_megabytes proxy_password sites".split()
    + "admin admin_token read_only_token admin_hosts".split()
)


def name_problem(name: str) -> str:
    """Say what is wrong with the name of a goal or a funnel, if anything. Filters and funnels must hold it."""
    if not 0 < len(name) <= 60 or not name.isprintable() or name != name.strip():
        return "a name has from 1 to 60 characters, and no space at either end"
    if name.startswith(("/", "*")) or ">" in name or "→" in name:
        return "a name may not begin with / or *, or hold >"
    return ""


class Goal(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Something that the site is for: reaching a page, taking a link or download, or an event."""

    page: str = ""
    link: str = ""
    event: str = ""

    def __post_init__(self) -> None:
        if sum(bool(text.strip()) for text in (self.page, self.link, self.event)) != 1:
            raise ValueError("a goal takes one of page, link and event")
        if self.page and not self.page.startswith(("/", "*")):
            raise ValueError("a goal's page must begin with / or *")


class Rule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What to suggest on the pages that `on` covers. All but the age are path patterns."""

    on: str
    pin: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    max_age_days: Annotated[int, Meta(ge=1, le=MAX_AGE_DAYS)] | None = None

    def __post_init__(self) -> None:
        if not (self.pin or self.ban or self.only or self.max_age_days):
            raise ValueError("a rule takes at least one of pin, ban, only and max_age_days")
        for pattern in (self.on, *self.pin, *self.ban, *self.only):
            if not pattern.startswith(("/", "*")):
                raise ValueError(f"{pattern[:80]!r} must begin with / or *")


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # Where things are
    data: Annotated[str, Meta(description="The data folder. Empty means `footpath` in the user's data directory.")] = ""
    redis: Annotated[
        str,
        Meta(description="A `redis://`, `rediss://` or `unix://` URL. Empty runs a private Redis in `data`."),
    ] = ""
    listen: Annotated[str, Meta(description="`HOST:PORT` for visitors.")] = "127.0.0.1:8080"
    admin: Annotated[str, Meta(description="`HOST:PORT` for the operator.")] = "127.0.0.1:8081"
    admin_token: Annotated[
        str, Meta(description="The admin listener's token. Empty makes one and keeps it in `data`.")
    ] = ""
    read_only_token: Annotated[
        str, Meta(description="A token that can see the dashboard and change nothing. Empty makes one in `data`.")
    ] = ""
    admin_hosts: Annotated[
        tuple[str, ...], Meta(description="Other host names of the dashboard, such as that of a server in front.")
    ] = ()
    time_zone: Annotated[str, Meta(description="The dashboard's time zone, such as `Europe/Oslo`.")] = "UTC"
    public_url: Annotated[
        str, Meta(description="The address that visitors type, when another server stands in front.")
    ] = ""
    sites: Annotated[
        tuple[dict[str, Any], ...],
        Meta(description="Several sites, each a `[[sites]]` table with its `origin`, `public_url` and own settings."),
    ] = ()
    workers: Annotated[int, Meta(ge=1, le=64, description="Proxy processes that share the port.")] = 1
    roles: Annotated[
        tuple[Literal["proxy", "learner", "dashboard"], ...],
        Meta(min_length=1, description="What `serve` runs on this machine: `proxy`, `learner`, `dashboard`."),
    ] = ("proxy", "learner", "dashboard")
    log_format: Annotated[Literal["text", "json"], Meta(description="`json` writes one object a line.")] = "text"
    spool_megabytes: Annotated[
        float, Meta(gt=0, le=1e6, description="The disk space for reports that wait while Redis is away.")
    ] = 256

    # The proxy
    trusted_proxies: Annotated[
        tuple[str, ...],
        Meta(description="Addresses and networks whose `X-Forwarded-*` headers are believed, and passed to the site."),
    ] = ("127.0.0.1", "::1")
    keep_host: Annotated[
        bool, Meta(description="Send the origin the public host and scheme, if it is set up to know them.")
    ] = False
    origin_ca: Annotated[
        str, Meta(description="A PEM file of authorities to trust for the origin, in place of the system's.")
    ] = ""
    origin_timeout_seconds: Annotated[
        float, Meta(gt=0, description="How long the origin may take to begin its answer.")
    ] = 120
    proxy_password: Annotated[str, Meta(description="Makes forward mode a shared proxy. Required off loopback.")] = ""
    exclude: Annotated[
        tuple[str, ...], Meta(description="Path patterns that are never rewritten, tracked or crawled.")
    ] = ()

    # Visitors
    identify: Annotated[
        Literal["ask", "always"],
        Meta(description="`always` remembers visitors without asking, as the demo and forward mode do."),
    ] = "ask"
    staff_addresses: Annotated[
        tuple[str, ...], Meta(description="Addresses and networks whose views are not counted.")
    ] = ()
    staff_cookies: Annotated[
        tuple[str, ...], Meta(description="Cookies whose holders are not counted, as `NAME` or `NAME=VALUE`, with `*`.")
    ] = ()
    count_paths: Annotated[
        tuple[_Pattern, ...],
        Meta(description="Path patterns to count though they look like a back office, login or edit page."),
    ] = ()
    reports_per_minute: Annotated[int, Meta(ge=1, description="Reports accepted from one address in a minute.")] = 600
    visitors_per_address: Annotated[
        int, Meta(ge=1, description="The visitors that one address can count as in a day, at each worker.")
    ] = 250
    retention_months: Annotated[
        float, Meta(gt=0, le=1200, description="How long a view is kept, from when it was stored.")
    ] = 13
    keep_parameters: Annotated[
        tuple[str, ...], Meta(description="Query parameters that always stay in stored URLs.")
    ] = ()
    drop_parameters: Annotated[
        tuple[str, ...], Meta(description="Query parameters that never stay in stored URLs; `*` is all.")
    ] = ()
    hash_routes: Annotated[bool, Meta(description="Count `#/route` as a page of its own.")] = False
    search_terms: Annotated[bool, Meta(description="Store the words that visitors search the site for.")] = False
    country_header: Annotated[
        str,
        Meta(
            pattern=r"^[A-Za-z0-9_-]*$",
            description="The header in which one of `trusted_proxies` names the country, such as `CF-IPCountry`.",
        ),
    ] = ""
    country_database: Annotated[
        str, Meta(description="A `.mmdb` file that gives the country of an address. It is read at the start.")
    ] = ""

    # The panel
    panel: Annotated[
        Literal["on", "floating", "off"],
        Meta(
            description="`on` draws after a page's main content, `floating` in a corner, and `off` only observes. "
            "Forward mode's default is `floating`."
        ),
    ] = "on"
    hide_panel: Annotated[
        tuple[_Pattern, ...], Meta(description="Path patterns of pages that show no suggestions, but are counted.")
    ] = ()
    suggestions: Annotated[int, Meta(ge=1, le=20, description="The most suggestions in one section.")] = 4
    sections: Annotated[
        tuple[str, ...],
        Meta(description="The ids of the tabs, in order. Empty shows all, but `map` only where the site has a shape."),
    ] = ()
    slots: Annotated[
        dict[str, str],
        Meta(description="For a section's id, the CSS selector of its place in the site's own layout."),
    ] = {}
    mark_links: Annotated[bool, Meta(description="Highlight the likeliest links where they stand.")] = False
    pin: Annotated[
        tuple[_Pattern, ...], Meta(description="Path patterns of pages to suggest first. `/` is the home page alone.")
    ] = ()
    ban: Annotated[
        tuple[_Pattern, ...],
        Meta(description="Path patterns of pages never to suggest. `/news$` is one page, and so is `/`."),
    ] = ()
    rules: Annotated[
        tuple[Rule, ...],
        Meta(description="`[[rules]]` tables: `on`, a path pattern, with any of `pin`, `ban`, `only`, `max_age_days`."),
    ] = ()
    holdout: Annotated[
        float, Meta(ge=0, lt=1, description="The share of visitors who see no panel, to measure what it does.")
    ] = 0
    news_days: Annotated[float, Meta(ge=0, description="How long a new or changed page is news.")] = 14
    prefetch: Annotated[
        Literal["cacheable", "public", "off"],
        Meta(
            description="Which likely pages browsers fetch ahead. `public` ignores the site's caching headers. "
            "Forward mode has none."
        ),
    ] = "cacheable"
    prefetch_threshold: Annotated[
        float, Meta(gt=0, le=1, description="The least probability at which a page is fetched ahead.")
    ] = 0.25
    labels: Annotated[
        dict[str, str], Meta(description="Replacements for the words that visitors see, by label name.")
    ] = {}
    locale: Annotated[
        str,
        Meta(
            pattern=r"^([A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*)?$",
            description="The locale, such as `en-US`, of pages that declare none.",
        ),
    ] = ""

    # The crawler
    crawl_per_second: Annotated[float, Meta(gt=0, description="The crawler's requests in a second.")] = 4
    crawl_max_pages: Annotated[
        int, Meta(ge=1, description="The most pages in the catalog. The new and the most read are kept.")
    ] = 200_000
    recrawl_hours: Annotated[
        float,
        Meta(gt=0, description="How often a page is fetched again. On a large site, little-read pages wait longer."),
    ] = 24
    public_paths: Annotated[
        tuple[str, ...],
        Meta(description="Path patterns that may be suggested though no link or sitemap leads to them."),
    ] = ()
    crawl_headers: Annotated[
        dict[str, str],
        Meta(description="A low-privilege login for the crawler: a `Cookie` or `Authorization` header."),
    ] = {}
    crawl_render: Annotated[
        bool, Meta(description="Run each page's scripts in Chromium, for a site that scripts draw.")
    ] = False
    render_hosts: Annotated[
        tuple[Annotated[str, Meta(pattern=r"^[^/\s*]+$")], ...],
        Meta(description="Other hosts that a rendered page may ask for scripts and data, such as `api.example.org`."),
    ] = ()

    # The learner
    refresh_seconds: Annotated[float, Meta(gt=0, description="The learner's least pause between fits.")] = 10
    path_min_pages: Annotated[int, Meta(ge=2, description="The fewest pages that count as the *path* pattern.")] = 3
    interest_margin: Annotated[
        float, Meta(ge=0, lt=1, description="How far from the mean a view must be to show interest or none.")
    ] = 0.2

    # Analyses
    goals: Annotated[
        dict[str, Goal],
        Meta(description="Goals by name, each `{page = PATTERN}`, `{link = PATTERN}` or `{event = NAME}`."),
    ] = {}
    funnels: Annotated[
        dict[str, Annotated[tuple[str, ...], Meta(min_length=2, max_length=MAX_FUNNEL_STEPS)]],
        Meta(description="Funnels by name, each a list of goals' names and path patterns."),
    ] = {}
    topics: Annotated[
        dict[str, str], Meta(description="Path patterns and their topics, for `--topics rules`. The first match wins.")
    ] = {}

    def url_rules(self) -> UrlRules:
        return UrlRules(self.keep_parameters, self.drop_parameters, self.hash_routes)

    def listed_sites(self) -> tuple[Site, ...]:
        return tuple(Site.at(table["origin"], table.get("public_url", "")) for table in self.sites)

    def of_site(self, name: str) -> "Settings":
        """Return the settings in force for one site: those of its `[[sites]]` table, and for the rest these."""
        for site, table in zip(self.listed_sites(), self.sites, strict=True):
            if without_www(site.name) == without_www(name):
                own = {key: value for key, value in table.items() if key != "origin"}
                return convert(to_builtins(self) | own | {"sites": ()}, Settings)
        return self
