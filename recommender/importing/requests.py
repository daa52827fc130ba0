"""Normalises the rows of every format to the same columns."""

import polars as pl

from recommender.errors import FootpathError
from recommender.files.cells import NO_VALUE
from recommender.importing.addresses import addresses_in, visitors_address
from recommender.importing.formats.fields import HEADINGS, FileKind

ABSOLUTE = r"^(?i:https?)://(?:[^/?#@]*@)?([^/?#]*)"
_BARE_HOST = r"^(?://[^/]|(?:[\w-]+\.)+[A-Za-z]{2,}(?::[0-9]+)?/)"
_ESCAPED_BYTE = r"\\x([0-9A-Fa-f]{2})"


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
        host=bare_host(pl.coalesce(absolute.str.extract(ABSOLUTE), "host")),
        target=pl.coalesce(_rooted(absolute), target),
    )
    return chunk.with_columns(location=pl.coalesce(_rooted(pl.col("location")), target))


def host_in(url: pl.Expr) -> pl.Expr:
    """Take a referrer's host. That of an Android app is its package's name."""
    return bare_host(url.str.extract(ABSOLUTE.replace("https?", "https?|android-app")))


def bare_host(host: pl.Expr) -> pl.Expr:
    # nginx calls its catch-all server "_".
    return host.str.to_lowercase().str.replace(r"\.?(?::[0-9]+)?$", "").replace(["_", ""], None)


def _rooted(target: pl.Expr) -> pl.Expr:
    return target.str.replace(ABSOLUTE + "/?", "/")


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
        target=pl.coalesce("asked", _with_query(pl.col("target"), pl.col("query"))),
        status=pl.col("status").cast(pl.UInt16, strict=False) if has_status else pl.lit(200, pl.UInt16),
        address=visitors_address(chunk),
        aliases=addresses_in(chunk, "client", "forwarded", "address", "aliases"),
    )
    escaped = (name for name in ("target", "referer") if chunk[name].str.contains("\\", literal=True).any())
    return chunk.drop("asked", "verb", "request").with_columns(_unescaped(pl.col(name)) for name in escaped)


def _with_request_line(chunk: pl.DataFrame) -> pl.DataFrame:
    """Split `request` into `verb` and `asked`. Most need no regular expression."""
    request, asked = pl.col("request"), pl.col("asked")
    chunk = chunk.with_columns(
        asked=request.str.strip_prefix("GET ").str.strip_suffix(" HTTP/1.1").str.strip_suffix(" HTTP/1.0")
    )
    is_usual = request.str.starts_with("GET /") & ~asked.str.contains(" ", literal=True)
    chunk = chunk.with_columns(other=pl.when(~is_usual).then(request))
    other = pl.col("other")
    return chunk.with_columns(
        verb=pl.when(other.is_null() & request.is_not_null())
        .then(pl.lit("GET"))
        .otherwise(other.str.extract("^([A-Z]+) ")),
        asked=pl.when(other.is_null())
        .then(asked)
        .otherwise(other.str.extract(r"^[A-Z]+ +([^ ].*)$").str.replace(r" +HTTP/[0-9.]+$", "")),
    ).drop("other")


def _with_query(path: pl.Expr, query: pl.Expr) -> pl.Expr:
    query = pl.when(~path.str.contains("?", literal=True)).then(_present(query.str.strip_prefix("?")))
    return pl.coalesce(path + pl.lit("?") + query, path)


def _unescaped(url: pl.Expr) -> pl.Expr:
    return url.str.replace_all(_ESCAPED_BYTE, "%${1}").str.replace_all('\\"', "%22", literal=True)
