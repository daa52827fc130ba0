"""Parses logs with one request to a line: the usual layouts, W3C's field lists, and a server's format string."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from recommender.errors import FootpathError
from recommender.files.frames import not_blank
from recommender.importing.fields import fields_among, kind_of

_QUOTED = r'(?:[^"\\]|\\.)*'
_ADDRESSES = r"[^ ,-][^ ,]*(?:, ?[^ ,]+)*"
LAYOUTS = {
    "Common or Combined": (
        r"^(?:[^\[\x22]*?(?:\[[0-9]+\])?: )??"  # what syslog puts in front
        rf"(?:(?P<host>[^ ,]+) )?(?P<address>{_ADDRESSES}) [^ ]+ [^ ]+(?: [^ \[]+)? "
        rf'\[(?P<time>[^\]]+)\] "(?P<request>{_QUOTED})" (?P<status>[0-9]{{3}}) [^ ]+'
        rf'(?: "(?P<referer>{_QUOTED})" "(?P<agent>{_QUOTED})"(?: "?(?P<forwarded>[0-9a-fA-F.:, \[\]]+))?|$| [^"])'
    ),
    "AWS load balancer": (
        r"^(?:[a-z0-9]+ )?(?P<time>[0-9-]{10}T[^ ]+) [^ ]+ (?P<address>[^ ]+):[0-9]+ (?:[^ ]+ ){4}"
        rf'(?P<status>[^ ]+) (?:[^ ]+ ){{3}}"(?P<request>{_QUOTED})" "(?P<agent>{_QUOTED})"'
    ),
}

# Most lines fit one of these, which need no backtracking and so run four times as fast.
_SHORTCUTS = {
    LAYOUTS["Common or Combined"]: (
        r'^(?P<address>[0-9a-f][0-9a-f.:]*) - [^ \[]+ \[(?P<time>[^\]]+)\] "(?P<request>[^"\\]*)" (?P<status>[0-9]{3}) '
        r'[^ ]+(?: "(?P<referer>[^"\\]*)" "(?P<agent>[^"\\]*)"(?: "(?P<forwarded>[^"\\]*)")?)?$'
    )
}

_DIRECTIVE = re.compile(
    r"\$\{(?P<braced>\w+)\}|\$(?P<variable>\w+)|%[<>!\d,]*(?:\{(?P<argument>[^}]*)\})?[<>]?(?P<letter>\^..|[A-Za-z%])"
)
# Apache's letters, by nginx's names.
_LETTERS = {
    "a": "remote_addr",
    "h": "remote_host",
    "r": "request",
    "s": "status",
    "m": "request_method",
    "U": "uri",
    "q": "args",
    "v": "server_name",
    "V": "host",
    "t": "time_local",
}


def matched(chunks: Iterable[pl.DataFrame], pattern: str) -> Iterator[pl.DataFrame]:
    """Split each line into fields with a regular expression. A line that does not match gives nulls."""
    for chunk in chunks:
        if (lines := not_blank(chunk)).is_empty():
            continue
        rows = _groups(lines, _SHORTCUTS.get(pattern, pattern))
        if pattern in _SHORTCUTS and (missed := rows["time"].is_null()).any():
            rows = pl.concat([rows.filter(~missed), _groups(lines.filter(missed), pattern)], how="diagonal")
        yield rows.sort("line")


def _groups(lines: pl.DataFrame, pattern: str) -> pl.DataFrame:
    # Polars gives a core to each piece.
    groups = pl.col("text").str.extract_groups(pattern).struct.unnest()
    return pl.concat(pl.collect_all(piece.lazy().select("line", groups) for piece in lines.iter_slices(25_000)))


def pattern_of(log_format: str) -> str:
    """Translate an Apache `LogFormat` or an nginx `log_format` into a regular expression."""
    log_format = _unwrapped(log_format)
    directives = list(_DIRECTIVE.finditer(log_format))
    names = [_name(directive) for directive in directives]
    fields = {field: name for field, name in fields_among(names).items() if field not in ("visitor", "visit")}
    if kind_of(fields) != "log":
        raise FootpathError(
            "--format needs the client's address, the time and the request, as in '%h %l %u %t \"%r\" %>s %b' "
            "or '$remote_addr [$time_local] \"$request\" $status'. Put it in single quotes."
        )
    groups = {name: field for field, name in fields.items()}
    pattern, end = "^", 0
    for directive, name in zip(directives, names, strict=True):
        pattern += pl.escape_regex(log_format[end : directive.start()])
        end = directive.end()
        field = groups.pop(name, None)
        value = _value(directive, field, log_format[end : end + 1])
        value = f"(?P<{field}>{value})" if field else value
        pattern += rf"\[{value}\]" if directive["letter"] == "t" and not directive["argument"] else value
    return pattern + pl.escape_regex(log_format[end:]) + r"(?:\s|$)"


def _unwrapped(log_format: str) -> str:
    """Extract the format string from a line that was copied from the server's configuration."""
    log_format = log_format.strip()
    if apache := re.fullmatch(rf'(?:LogFormat\s+)?"({_QUOTED})"(?:\s+[\w-]+)?', log_format):
        log_format = apache[1]
    elif log_format.startswith(("log_format", "'")):
        log_format = "".join(re.findall(r"'([^']*)'", log_format))
    return log_format.replace('\\"', '"').replace("\\t", "\t").removesuffix("\\n")


def _name(directive: re.Match[str]) -> str:
    letter, argument = directive["letter"], directive["argument"] or ""
    if letter in ("i", "o"):
        return f"{'http' if letter == 'i' else 'sent_http'}_{argument}"
    if letter == "t" and argument.endswith(("_frac", "%z")) and "%d" not in argument and "%F" not in argument:
        return ""
    return _LETTERS.get(letter, "") if letter else directive["braced"] or directive["variable"]


def _value(directive: re.Match[str], field: str | None, following: str) -> str:
    if directive["letter"] == "%":
        return "%"
    if following == '"':
        return _QUOTED
    if directive["letter"] == "t" and directive["argument"]:
        spaces = directive["argument"].count(" ")
        return rf"\S+(?: +\S+){{{spaces}}}"
    if directive["variable"] == "time_local":
        return r"\S+ [+-][0-9]{4}"
    if field in ("forwarded", "address"):
        return r"[^\s,]+(?:, ?[^\s,]+)*" + ("?" if following == "," else "")
    if field == "status":
        return "[0-9]{3}|-"
    if field == "query":
        return r"\S*"
    if directive["letter"] == "U":
        return r"[^\s?]*"
    return ".*?" if following else ".*"


def w3c(chunks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Parse a W3C log, as IIS and CloudFront write. Each `#Fields:` line names the fields of the lines after it."""
    names: list[str] = []
    text = pl.col("text")
    for lines in chunks:
        lines = not_blank(lines).with_columns(section=text.str.starts_with("#Fields:").cum_sum())
        for section in lines.partition_by("section"):
            if (first := section["text"][0]).startswith("#Fields:"):
                names = first.split()[1:]
            if not (rows := section.filter(~text.str.starts_with("#"))).is_empty():
                yield _w3c_fields(rows, names)


def _w3c_fields(rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    fields = fields_among(names)
    if names and kind_of(fields) != "log":
        raise FootpathError("Its #Fields line lacks date, time, c-ip or cs-uri-stem. Have the server log those.")
    cloudfront = "x-edge-location" in names
    if cloudfront and "x-host-header" not in names:
        fields.pop("host", None)  # the distribution's name, not the site's
    text = pl.col("text")
    tabbed = rows["text"].str.contains("\t").any()
    rows = rows.with_columns(values=text.str.split("\t") if tabbed else text.str.extract_all(r'"[^"]*"|\S+'))
    values = pl.when(pl.col("values").list.len() == len(names)).then("values")
    rows = rows.select(
        "line",
        **{
            field: values.list.get(names.index(name), null_on_oob=True).str.strip_chars('"')
            for field, name in fields.items()
        },
    )
    if "agent" in fields:
        spaces = ["%2520", "%20"] if cloudfront else ["+"]
        rows = rows.with_columns(pl.col("agent").str.replace_many(spaces, [" "] * len(spaces)))
    if cloudfront:
        # CloudFront escapes the percent signs of a URL once more.
        urls = [field for field in ("target", "query", "referer") if field in fields]
        rows = rows.with_columns(pl.col(urls).str.replace_all("%25([0-9A-Fa-f]{2})", "%${1}"))
    return rows
