"""Files whose fields have names or meanings of their own: other tools' exports, and the logs of CDNs."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import polars as pl

from recommender.files.tables import fields_named, plain
from recommender.importing.formats.fields import HEADINGS, kind_of

# What only groups the fields in it, as in `properties.$current_url`.
_GROUP = re.compile(r"^(?:\*\.)?(?:properties|event_params|httpRequest)\.(?=.)")
_GOATCOUNTERS_GROUPS = {
    "Google": "www.google.com",
    "Yahoo": "search.yahoo.com",
    "Baidu": "www.baidu.com",
    "Hacker News": "news.ycombinator.com",
    "Telegram Messenger": "telegram.org",
    "Slack Chat": "slack.com",
}


class Dialect(NamedTuple):
    name: str = ""
    marks: tuple[str, ...] = ()  # a file is in this dialect if it has all the names in one of these
    headings: Mapping[str, str] = {}  # in place of the usual ones
    derived: Mapping[str, pl.Expr] = {}  # fields that are worked out from those that were read
    is_export: bool = False

    def fields(self, names: Iterable[str]) -> dict[str, str]:
        """Find the name that stands for each field. A lone `date` column is the time."""
        names = list(names)
        short = [_GROUP.sub("", name) for name in names]
        named = fields_named(short, {**HEADINGS, **self.headings})
        found = {field: names[short.index(name)] for field, name in named.items()}
        if "time" not in found and "date" in found:
            found["time"] = found.pop("date")
        if found.get("aliases") == found.get("visitor" if self.is_export else "address"):
            found.pop("aliases", None)
        return found

    def finished(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Work out the derived fields, of those whose sources the file has."""
        needed = {name for value in self.derived.values() for name in value.meta.root_names()}
        derived = {
            field: value for field, value in self.derived.items() if {*value.meta.root_names()} & {*rows.columns}
        }
        rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in needed if name not in rows)
        return rows.with_columns(**derived).drop(needed - {*derived} - {*HEADINGS}, strict=False)


def _filled(name: str) -> pl.Expr:
    return pl.col(name).replace(["", "NULL", "\\N"], None)


def _number(name: str) -> pl.Expr:
    return pl.col(name).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _page_view_if(condition: pl.Expr) -> pl.Expr:
    return pl.when(condition).then(pl.lit("page_view")).when(pl.col("event").is_not_null()).then(pl.lit("other"))


def _unescaped(name: str) -> pl.Expr:
    """CloudFront escapes the percent signs of a URL once more."""
    return pl.col(name).str.replace_all("%25([0-9A-Fa-f]{2})", "%${1}")


def _goatcounters_referrer() -> dict[str, pl.Expr]:
    """One column has a URL without its scheme, the name of a group of sites, or a campaign's tag."""
    text = _filled("referer")
    is_url = text.str.contains("://")
    is_tag = pl.col("scheme").eq_missing("c") & ~is_url
    host = text.replace(_GOATCOUNTERS_GROUPS)
    is_host = host.str.contains(r"^[\w-]+(?:\.[\w-]+)+(?:[/:?]|$)") & ~is_tag
    is_name = ~is_host & ~is_url & ~text.str.starts_with("/")
    return {
        "referer": pl.when(is_host).then("https://" + host).when(~is_name).then(text),
        "campaign": pl.when(is_tag).then(text),
        "utm_source": pl.when(is_name).then(text),
    }


PLAIN = Dialect()
IIS = Dialect("IIS", derived={"agent": pl.col("agent").str.replace_all("+", " ", literal=True)})
CLOUDFRONT = Dialect(
    "CloudFront",
    ("xedgelocation", "xhostheader", "xedgerequestid", "xedgeresulttype"),
    {"host": "xhostheader"},  # cs(Host) is the distribution's name
    {
        "agent": pl.col("agent").str.replace_many(["%2520", "%20"], [" ", " "]),
        **{name: _unescaped(name) for name in ("target", "query", "referer")},
    },
)
MATOMO = Dialect(
    "Matomo",
    ("idvisit actiontime",),  # as `matomo.actions` names them
    {
        "visitor": "visitorid",
        "visit": "idvisit",
        "time": "actiontime",
        "event": "type",
        "browser": "browsername",
        "os": "operatingsystemname",
        "language": "languagecode",
        "referer": "referrerurl",
        "referrer_type": "referrertype",
        "referrer_name": "referrername",
        "campaign": "campaignname",
        "utm_source": "campaignsource",
        "utm_medium": "campaignmedium",
    },
    {
        "event": _page_view_if(pl.col("event") == "action"),
        "in_parts": pl.col("time"),
        "campaign": pl.coalesce(_filled("campaign"), pl.when(referrer_type="campaign").then("referrer_name")),
        # An export without the right to see visitors has no id for them.
        "visitor": pl.coalesce(pl.col("visitor").replace(["", "0"], None), "visit"),
    },
    is_export=True,
)
DIALECTS = (
    Dialect(
        "GA4",
        ("eventname userpseudoid",),
        {
            "visitor": "userpseudoid",
            "aliases": HEADINGS["visitor"],
            "visit": "gasessionid sessionid",
            "time": "eventtimestamp " + HEADINGS["time"],
            "target": "pagelocation " + HEADINGS["target"],
            "host": "",
            "browser": "devicewebinfobrowser browser",
            "os": "deviceoperatingsystem operatingsystem",
            "language": "devicelanguage language",
            "country": "geocountry " + HEADINGS["country"],
        },
        is_export=True,
    ),
    Dialect(
        "Umami",
        ("sessionid urlpath",),
        {
            "visitor": "sessionid",
            "aliases": HEADINGS["visitor"],
            "visit": "visitid",
            "target": "urlpath",
            "query": "urlquery",
            "event": "eventtype",
            "referer": "referrerpath",
            "domain": "referrerdomain",
            "referer_query": "referrerquery",
        },
        {
            "event": _page_view_if(_number("event") == 1),
            "target": pl.concat_str(_filled("target"), pl.lit("?") + _filled("query"), ignore_nulls=True),
            # Its path ends with the hash.
            "location": pl.concat_str(
                _filled("target").str.replace("#.*", ""),
                pl.lit("?") + _filled("query"),
                pl.col("target").str.extract("#.*", 0),
                ignore_nulls=True,
            ),
            # Newer versions leave the domain out when it is the site's own.
            "referer": pl.concat_str(
                pl.lit("https://") + _filled("domain"),
                _filled("referer"),
                pl.lit("?") + _filled("referer_query"),
                ignore_nulls=True,
            ),
        },
        is_export=True,
    ),
    Dialect(
        "PostHog",
        ("event currenturl", "event distinctid pathname"),
        {
            "visitor": "distinctid personid " + HEADINGS["visitor"],
            "aliases": HEADINGS["visitor"],
            "device_id": "deviceid",
            "person_id": "personid",
            "time": "timestamp time",
            "target": "currenturl pathname",
            "event": "event",
            "agent": "rawuseragent useragent",
            "language": "browserlanguage",
        },
        {
            # `distinct_id` changes when a visitor signs in. The browser's id never does, and the person's seldom.
            "visitor": pl.coalesce(_filled("device_id"), _filled("person_id"), "visitor"),
            "aliases": pl.concat_str("visitor", "person_id", "aliases", separator="\n", ignore_nulls=True),
        },
        is_export=True,
    ),
    Dialect(
        "GoatCounter",
        ("firstvisit session bot",),
        # The file's first character is the version of its format.
        {"visitor": "session", "visit": "", "target": "2path 1path path", "robot": "bot", "country": "location"}
        | {"os": "system", "scheme": "referrerscheme"},
        {
            "event": _page_view_if(pl.col("event").str.contains("(?i)^f") | (_number("event") == 0)),
            "robot": pl.when(_number("robot") > 0).then("robot"),
            **_goatcounters_referrer(),
            "country": pl.col("country").str.head(2),  # US-CA
        },
        is_export=True,
    ),
    MATOMO,
    Dialect(
        "Cloudflare",
        ("clientrequestsource", "workersubrequest", "parentrayid"),
        {"requester": "clientrequestsource", "subrequest": "workersubrequest", "parent": "parentrayid"},
        {
            # Workers and Cloudflare's own services get lines too. A visitor comes directly, or through another zone.
            "destination": pl.when(
                ~_filled("requester").is_in(["eyeball", "1", "orangeToOrange", "9", "unknown", "0"])
                | pl.col("subrequest").str.contains("(?i)^(?:true|1)$")
                | pl.col("parent").str.contains("[1-9a-f]")
            )
            .then(pl.lit("subrequest"))
            .otherwise("destination")
        },
    ),
    CLOUDFRONT,
    # Only CloudFront writes the names of W3C logs into JSON and Parquet.
    CLOUDFRONT._replace(marks=("csuristem cip",), headings={}),
)


def dialect_of(names: Collection[str], among: Iterable[Dialect] = DIALECTS) -> Dialect:
    given = {plain(_GROUP.sub("", name)) for name in names}
    return next((one for one in among if any(given.issuperset(marks.split()) for marks in one.marks)), PLAIN)


class Shape:
    """What the names in a header or a record imply: the dialect, the name of each field, and the kind of file."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = list(names)
        self.dialect = dialect_of(names)
        self.fields = self.dialect.fields(names)
        self.kind = kind_of(self.fields)
        if self.dialect.is_export:
            self.kind = "events" if {"visitor", "time", "target"} <= self.fields.keys() else None
