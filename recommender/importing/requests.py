"""Normalises the rows of every format to the same columns."""

import polars as pl

from recommender.errors import FootpathError
from recommender.files.cells import NO_VALUE
from recommender.importing.fields import HEADINGS, FileKind

_ABSOLUTE = r"^(?i:https?)://(?:[^/?#@]*@)?([^/?#]*)"
_BARE_HOST = r"^(?://[^/]|(?:[\w-]+\.)+[A-Za-z]{2,}(?::[0-9]+)?/)"
_IP = r"^(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*)$"
_ESCAPED_BYTE = r"\\x([0-9A-Fa-f]{2})"


def normalised(chunk: pl.DataFrame, kind: FileKind) -> pl.DataFrame:
    """Give a chunk every field, with null for what is absent, `target` from the root, and a bare `host`.

    `nameless` is true where the line has a place for a User-Agent, and none in it.
    """
    if kind == "export":
        return chunk.with_columns(pl.col("target").replace("", None))
    has_status = "status" in chunk
    chunk = chunk.with_columns(nameless=pl.col("agent").is_in(["", "-"]) if "agent" in chunk else pl.lit(False))
    chunk = chunk.with_columns(
        _present(pl.col(name).str.strip_chars()) if name in chunk else pl.lit(None, pl.String).alias(name)
        for name in HEADINGS
        if name != "time"
    )
    chunk = _of_table(chunk) if kind == "table" else _of_log(chunk, has_status)
    target = pl.col("target")
    return chunk.with_columns(
        host=bare_host(pl.coalesce(target.str.extract(_ABSOLUTE), "host")),
        target=target.str.replace(_ABSOLUTE + "/?", "/"),
    )


def host_in(url: pl.Expr) -> pl.Expr:
    return bare_host(url.str.extract(_ABSOLUTE))


def bare_host(host: pl.Expr) -> pl.Expr:
    # nginx calls its catch-all server "_".
    return host.str.to_lowercase().str.replace(r"\.?(?::[0-9]+)?$", "").replace(["_", ""], None)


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
    request = pl.col("request").str.extract_groups(r"^([A-Z]+) +([^ ].*)$")
    chunk = chunk.with_columns(request=request)
    method, asked = pl.col("request").struct[0], pl.col("request").struct[1].str.replace(r" +HTTP/[0-9.]+$", "")
    target, query = pl.col("target"), _present(pl.col("query").str.strip_prefix("?"))
    query = pl.when(~target.str.contains("?", literal=True)).then(query)
    forwarded = _address(pl.col("forwarded"))
    return chunk.with_columns(
        method=pl.coalesce(method, "method", pl.lit("GET")),
        # The request line comes first: nginx's $uri is the path after rewriting.
        target=_unescaped(pl.coalesce(asked, target + pl.lit("?") + query, target)),
        referer=_unescaped(pl.col("referer")),
        status=pl.col("status").cast(pl.UInt16, strict=False) if has_status else pl.lit(200, pl.UInt16),
        address=pl.coalesce(pl.when(forwarded.str.contains(_IP)).then(forwarded), _address(pl.col("address"))),
    )


def _address(text: pl.Expr) -> pl.Expr:
    """Take the first address of a list, without its port, which differs with each connection."""
    first = text.str.extract(r"^[^, ]+", 0).str.to_lowercase()
    ported = r"^\[(.*)\](?::[0-9]+)?$|^([^:]+):[0-9]+$|^((?:[0-9a-f]+:){7}[0-9a-f]+):[0-9]+$|^(.*::.*):[0-9]{5}$"
    bare = pl.when(first.str.contains(":", literal=True)).then(first).str.replace(ported, "${1}${2}${3}${4}")
    return pl.coalesce(bare.str.strip_prefix("::ffff:"), first)


def _unescaped(url: pl.Expr) -> pl.Expr:
    return url.str.replace_all(_ESCAPED_BYTE, "%${1}").str.replace_all('\\"', "%22", literal=True)
