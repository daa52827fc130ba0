"""Normalises the rows of every format to the same columns, and chooses the visitor's address among a log's."""

import ipaddress
import re

import polars as pl

from recommender.errors import FootpathError
from recommender.files.cells import NO_VALUE
from recommender.importing.formats.fields import HEADINGS, FileKind

_ABSOLUTE = r"^(?i:https?)://(?:[^/?#@]*@)?([^/?#]*)"
_BARE_HOST = r"^(?://[^/]|(?:[\w-]+\.)+[A-Za-z]{2,}(?::[0-9]+)?/)"
_ESCAPED_BYTE = r"\\x([0-9A-Fa-f]{2})"
_IP = r"^(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*)$"
_PRIVATE = (
    r"^(?:(?:0|10|127)\.|172\.(?:1[6-9]|2[0-9]|3[01])\.|192\.168\.|169\.254\."
    r"|100\.(?:6[4-9]|[7-9][0-9]|1[01][0-9]|12[0-7])\.|::1?$|f[cd][0-9a-f]{2}:|fe80:)"
)
_PORTED = r"^\[(.*)\](?::[0-9]+)?$|^([^:]+):[0-9]+$|^((?:[0-9a-f]+:){7}[0-9a-f]+):[0-9]+$|^(.*::.*):[0-9]{5}$"


def normalised(chunk: pl.DataFrame, kind: FileKind) -> pl.DataFrame:
    """Give a chunk every field, with null for what is absent, `target` from the root, and a bare `host`.

    `nameless` is true where the line has a place for a User-Agent, and none in it. `referred` is null where it has no
    place for a referrer.
    """
    if kind == "export":
        return chunk.with_columns(pl.col("target").replace("", None), location="target")
    given = [name for name in chunk.columns if not name.endswith(("time", "line")) and chunk[name].count()]
    has_status = "status" in chunk
    chunk = chunk.with_columns(
        *(_present(pl.col(name).str.strip_chars()) for name in given),
        *(pl.lit(None, pl.String).alias(name) for name in HEADINGS if name not in chunk),
        nameless=pl.col("agent").is_in(["", "-"]) if "agent" in given else pl.lit(False),
        referred=~pl.col("referer").is_in(["", "-"]) if "referer" in given else pl.lit(None, pl.Boolean),
    )
    chunk = _of_log(_with_request_line(chunk), has_status) if kind == "log" else _of_table(chunk)
    if kind == "table":  # its `visitor` was never in doubt
        chunk = chunk.with_columns(aliases=pl.lit(None, pl.String))
    target = pl.col("target")
    absolute = pl.when(~target.str.starts_with("/")).then(target)
    chunk = chunk.with_columns(
        host=bare_host(pl.coalesce(absolute.str.extract(_ABSOLUTE), "host")),
        target=pl.coalesce(rooted(absolute), target),
    )
    return chunk.with_columns(location=pl.coalesce(rooted(pl.col("location")), target))


def host_in(url: pl.Expr) -> pl.Expr:
    """Take a referrer's host. That of an Android app is its package's name."""
    return bare_host(url.str.extract(_ABSOLUTE.replace("https?", "https?|android-app")))


def bare_host(host: pl.Expr) -> pl.Expr:
    # nginx calls its catch-all server "_".
    return host.str.to_lowercase().str.replace(r"\.?(?::[0-9]+)?$", "").replace(["_", ""], None)


def rooted(target: pl.Expr) -> pl.Expr:
    return target.str.replace(_ABSOLUTE + "/?", "/")


def _present(text: pl.Expr) -> pl.Expr:
    return pl.when(~text.is_in(["", "-"])).then(text)


def _of_table(chunk: pl.DataFrame) -> pl.DataFrame:
    target = pl.col("target")
    if not (foreign := chunk.filter(target.str.contains(r"\\x[89a-f][0-9a-f]"))).is_empty():
        raise FootpathError(f"The url on line {foreign['line'][0]} is not UTF-8. Save the table as CSV UTF-8.")
    if not (rounded := chunk.filter(pl.col("visitor").str.contains(r"^[0-9][.,][0-9]+[eE]\+[0-9]+$"))).is_empty():
        raise FootpathError(
            f"A spreadsheet may have rounded the visitor on line {rounded['line'][0]}. Save that column as text."
        )
    chunk = chunk.with_columns(pl.col("visitor", "visit", "target", "referer").replace(list(NO_VALUE), None))
    with_scheme = pl.lit("http://") + target.str.strip_prefix("//")
    return chunk.with_columns(target=pl.when(target.str.contains(_BARE_HOST)).then(with_scheme).otherwise(target))


def _of_log(chunk: pl.DataFrame, has_status: bool) -> pl.DataFrame:
    chunk = chunk.with_columns(
        method=pl.coalesce("verb", "method", pl.lit("GET")),
        # The request line comes first: nginx's $uri is the path after rewriting.
        target=pl.coalesce("requested", _with_query(pl.col("target"), pl.col("query"))),
        status=pl.col("status").cast(pl.UInt16, strict=False) if has_status else pl.lit(200, pl.UInt16),
        address=_visitors_address(chunk),
        aliases=_addresses_in(chunk, "client", "forwarded", "address", "aliases"),
    )
    escaped = (name for name in ("target", "referer") if chunk[name].str.contains("\\", literal=True).any())
    return chunk.drop("requested", "verb", "request").with_columns(_unescaped(pl.col(name)) for name in escaped)


def _with_request_line(chunk: pl.DataFrame) -> pl.DataFrame:
    """Split `request` into `verb` and `requested`. Most need no regular expression."""
    request, requested = pl.col("request"), pl.col("requested")
    chunk = chunk.with_columns(
        requested=request.str.strip_prefix("GET ").str.strip_suffix(" HTTP/1.1").str.strip_suffix(" HTTP/1.0")
    )
    is_usual = request.str.starts_with("GET /") & ~requested.str.contains(" ", literal=True)
    chunk = chunk.with_columns(other=pl.when(~is_usual).then(request))
    other = pl.col("other")
    return chunk.with_columns(
        verb=pl.when(other.is_null() & request.is_not_null())
        .then(pl.lit("GET"))
        .otherwise(other.str.extract("^([A-Z]+) ")),
        requested=pl.when(other.is_null())
        .then(requested)
        .otherwise(other.str.extract(r"^[A-Z]+ +([^ ].*)$").str.replace(r" +HTTP/[0-9.]+$", "")),
    ).drop("other")


def _with_query(path: pl.Expr, query: pl.Expr) -> pl.Expr:
    query = pl.when(~path.str.contains("?", literal=True)).then(_present(query.str.strip_prefix("?")))
    return pl.coalesce(path + pl.lit("?") + query, path)


def _unescaped(url: pl.Expr) -> pl.Expr:
    return url.str.replace_all(_ESCAPED_BYTE, "%${1}").str.replace_all('\\"', "%22", literal=True)


def _within(networks: str) -> str:
    """Return a pattern for the addresses in these networks, which lists how each may begin."""
    starts = []
    for network in map(ipaddress.ip_network, networks.split()):
        mark, bits = (".", 8) if network.version == 4 else (":", 16)
        groups = -(-network.prefixlen // bits)
        starts += [mark.join(str(one).split(mark)[:groups]) + mark for one in network.subnets(new_prefix=groups * bits)]
    return f"^(?:{'|'.join(map(re.escape, starts))})"


# As published at cloudflare.com/ips.
CLOUDFLARE = _within("""
    103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14 108.162.192.0/18 131.0.72.0/22
    141.101.64.0/18 162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 188.114.96.0/20 190.93.240.0/20 197.234.240.0/22
    198.41.128.0/17 2400:cb00::/32 2405:8100::/32 2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29
    2c0f:f248::/32
""")
_GOOGLES_BALANCERS = _within("35.191.0.0/16 130.211.0.0/22")


def _addresses_in(rows: pl.DataFrame, *fields: str) -> pl.Series:
    """Join with commas the addresses that these fields have."""
    given = [name for name in fields if rows[name].count()]
    joined = pl.concat_str(given, separator=",", ignore_nulls=True) if len(given) > 1 else (given or fields)[0]
    return rows.select(joined).to_series()


def _visitors_address(rows: pl.DataFrame) -> pl.Series:
    """Take the first public address: the server's own verdict, then the forwarded hops, then the connection's.

    A known proxy's comes last. Where none is public, as on an intranet, it is the first address, or else the
    connection's host name.
    """
    given = rows["client"].count() or rows["forwarded"].count()
    chains = _addresses_in(rows, "client", "forwarded", "address")
    distinct = chains.drop_nulls().unique()
    if not distinct.str.contains(",", literal=True).any() and not given:
        chosen = pl.select(first_address(pl.lit(distinct))).to_series()
    else:
        hops = distinct.str.split(",").list.eval(first_address(pl.element().str.strip_chars()))
        known = hops.list.filter(pl.element().str.contains(_IP))
        public = known.list.filter(~pl.element().str.contains(_PRIVATE))
        direct = public.list.filter(~pl.element().str.contains(f"{CLOUDFLARE}|{_GOOGLES_BALANCERS}"))
        chosen = direct.list.first().fill_null(public.list.first()).fill_null(known.list.first())
    found = chains.replace_strict(distinct, chosen, default=None, return_dtype=pl.String)
    if found.has_nulls():
        found = found.fill_null(rows.select(first_address(pl.when(found.is_null()).then("address"))).to_series())
    return found


def first_address(text: pl.Expr) -> pl.Expr:
    """Take the first address of a list, without its port, which differs with each connection."""
    first = text.str.extract(r"^[^, ]+", 0).str.to_lowercase()
    bare = pl.when(first.str.contains(":", literal=True)).then(first).str.replace(_PORTED, "${1}${2}${3}${4}")
    return pl.coalesce(bare.str.strip_prefix("::ffff:"), first)
