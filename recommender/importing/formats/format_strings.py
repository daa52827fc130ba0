"""Translates an Apache `LogFormat` or an nginx `log_format` into a layout."""

import re

import polars as pl

from recommender.errors import FootpathError
from recommender.importing.formats.dialects import PLAIN
from recommender.importing.formats.fields import kind_of
from recommender.importing.formats.layouts import QUOTED, Layout

_DIRECTIVE = re.compile(
    r"\$\{(?P<braced>\w+)\}|\$(?P<variable>\w+)|%[<>!\d,]*(?:\{(?P<argument>[^}]*)\})?[<>]?(?P<letter>\^..|[A-Za-z%])"
)
# Apache's letters, by nginx's names.
_LETTERS = {
    "a": "remote_addr",
    "h": "remote_host",
    "r": "request",
    "m": "request_method",
    "U": "uri",
    "q": "args",
    "v": "server_name",
    "V": "vhost",
    "b": "body_bytes_sent",
    "B": "body_bytes_sent",
    "O": "bytes_sent",
}


def layout_of(log_format: str) -> Layout:
    log_format = _unquoted(log_format)
    directives = list(_DIRECTIVE.finditer(log_format))
    names = list(map(_name, directives))
    fields = {field: name for field, name in PLAIN.fields(names).items() if "visit" not in field}
    if kind_of(fields) != "log":
        raise FootpathError(
            "--format needs the client's address, the time and the request, as in '%h %l %u %t \"%r\" %>s %b' "
            "or '$remote_addr [$time_local] \"$request\" $status'. Put it in single quotes."
        )
    roles = {name: field for field, name in fields.items()}
    pattern, end = "^", 0
    for place, (directive, name) in enumerate(zip(directives, names, strict=True)):
        pattern += pl.escape_regex(log_format[end : directive.start()])
        end = directive.end()
        value = f"(?P<part{place}>{_value(directive, roles.get(name), log_format[end : end + 1])})"
        pattern += rf"\[{value}\]" if directive["letter"] == "t" and not directive["argument"] else value

    def part(name: str) -> pl.Expr:
        return pl.col(f"part{names.index(name)}") if name in names else pl.lit(None, pl.String)

    derived = {field: part(name) for field, name in fields.items()}
    if len({"time_local", "time", "date", "fraction", "zone"}.intersection(names)) > 1:
        derived["in_parts"] = derived["time"]
        has_no_zone = derived["time"].str.contains(r":[0-9]{2}$")
        is_whole = has_no_zone | derived["time"].str.contains(r"^[0-9]{10}$")
        fraction, zone = pl.when(is_whole).then("." + part("fraction")), pl.when(has_no_zone).then(" " + part("zone"))
        derived["time"] = pl.concat_str(derived["time"], fraction, zone, ignore_nulls=True)
    return Layout(pattern + pl.escape_regex(log_format[end:]) + r"(?:\s|$)", derived)


def _unquoted(log_format: str) -> str:
    """Extract the format string from a line that was copied from the server's configuration."""
    log_format = log_format.strip()
    if apache := re.fullmatch(rf'(?:LogFormat\s+)?"({QUOTED})"(?:\s+[\w-]+)?', log_format):
        log_format = apache[1]
    elif log_format.startswith(("log_format", "'")):
        log_format = "".join(re.findall(r"'([^']*)'", log_format))
    return log_format.replace('\\"', '"').replace("\\t", "\t").removesuffix("\\n")


def _name(directive: re.Match[str]) -> str:
    match directive["letter"], directive["argument"] or "":
        case None, _:
            return directive["braced"] or directive["variable"]
        case "i", header:
            return f"http_{header}"
        case "o", header:
            return f"sent_http_{header}"
        case "t", argument:
            return _part_of_time(argument.removeprefix("begin:").removeprefix("end:"))
        case "s", _:  # %>s is the final status, after the server's own redirects
            return "status" if ">" in directive[0] else "status_code"
        case "a", "c":
            return "peer_addr"
    return _LETTERS.get(directive["letter"], "")


def _part_of_time(argument: str) -> str:
    if argument.endswith("_frac"):
        return "fraction"
    has_date, has_clock = re.search("%[deFDx]", argument), re.search("%[TRHIrX]", argument)
    if bool(has_date) != bool(has_clock):
        return "date" if has_date else "time"
    return "zone" if not has_date and "%z" in argument else "time_local"


def _value(directive: re.Match[str], field: str | None, following: str) -> str:
    if directive["letter"] == "%":
        return "%"
    if following == '"':
        return QUOTED
    if directive["letter"] == "t" and directive["argument"]:
        spaces = directive["argument"].count(" ")
        return "[0-9]+" if directive["argument"].endswith("_frac") else rf"\S+(?: +\S+){{{spaces}}}"
    if directive["variable"] == "time_local":
        return r"\S+ [+-][0-9]{4}"
    if field in ("forwarded", "address", "client"):
        return r"[^\s,]+(?:, ?[^\s,]+)*" + ("?" if following == "," else "")
    if field == "status":
        return "[0-9]{3}|-"
    if field == "query":
        return r"\S*"
    if directive["letter"] == "U":
        return r"[^\s?]*"
    return ".*?" if following else ".*"
