"""The logs that have one request to a line and no names for their fields. Each is a row of LAYOUTS."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

QUOTED = r'(?:[^"\\]|\\.)*'


class Layout(NamedTuple):
    pattern: str  # its groups are named for fields
    derived: Mapping[str, pl.Expr] = {}  # fields that are worked out from the groups
    shortcut: str = ""  # a pattern for most lines that needs no backtracking, and so runs four times as fast


def _captured(headers: str, shape: str) -> pl.Expr:
    """HAProxy logs captured headers without their names, so they are known by their shape."""
    return pl.col(headers).str.extract(rf"(?:^|\|)({shape})(?:\||$)")


def _without_bucket() -> pl.Expr:
    """S3's own host takes the bucket's name as the first folder of a path."""
    path, bucket = pl.col("request").str.extract(" /([^ ]*)"), pl.col("bucket") + "/"
    is_named = path.str.starts_with(bucket) & ~pl.col("key").str.starts_with(bucket)
    return pl.when(is_named).then("/" + path.str.strip_prefix(bucket))


_IP = r"(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*|unknown)"
_CLIENT = r"(?:[^ ,:|(\x22-][^ ,:)\x22]*(?::[0-9]*)?|\[?[0-9a-fA-F:.]+(?:%\w+)?\]?(?::[0-9]+)?)"
_HOST = r"(?:[\w.*-]*[\pL_][\w.-]*(?::[0-9]+)?|(?:[0-9.]+|\[[0-9a-f:]+\]):[0-9]+)"
_HOPS = r"(?:unknown|[0-9a-fA-F.:, \[\]])*(?:unknown|[0-9a-fA-F:\]])"  # a last space is the next field's
_BARE_LIST = rf"{_IP}(?:, ?{_IP})*"  # with a port, it would be an upstream server's
_LIST = rf"{_IP}(?::[0-9]+)?(?:, ?{_IP}(?::[0-9]+)?)*"
_DOMAIN = r"(?:[\w-]+\.)+(?:\pL{2,}|xn--[\w-]+)(?::[0-9]+)?"
_LABEL = r'(?: "|(?i:xff|forwarded\w*)="?)'  # before an address at the end of a line
_REQUEST = rf'"(?P<request>{QUOTED})"'
_REFERER_AND_AGENT = rf'"(?P<referer>{QUOTED})" "(?P<agent>{QUOTED})"'
_FROM_THE_TIME = rf"\[(?P<time>[^\]]+)\] {_REQUEST} (?P<status>[0-9]{{3}}) (?P<size>[^ ]+)"

LAYOUTS = {
    "Common or Combined": Layout(
        # `lines` finds out whose the further addresses are: `front`, `middle`, `later` and `last`.
        rf'^(?:(?P<host>{_HOST}) )?(?:"?(?P<front>{_BARE_LIST}|-)"? )?'
        rf'[("]?(?P<address>{_CLIENT}(?:, ?[^ ,]+)*?)[)"]? '
        # In place of the ident and the user, some log the forwarded addresses or the host.
        rf'(?:(?:- ){{0,2}}[("]?(?P<middle>{_LIST})[)"]?(?: [^ \[]+){{0,2}}'
        rf'|(?:(?P<vhost>{_DOMAIN})|-|[A-Za-z_][^ :]*|"-"|\(-\)) [^ ]+(?: [^ \[]+)?) '
        rf'{_FROM_THE_TIME}(?: {_REFERER_AND_AGENT}(?: "?(?P<forwarded>{_HOPS}))?'
        rf'(?:.*?{_LABEL}(?P<later>{_BARE_LIST})(?:"| |$)(?:.*{_LABEL}(?P<last>{_BARE_LIST})(?:"| |$))?)?|$| [^"])',
        {"host": pl.coalesce("host", "vhost")},
        shortcut=r"^(?P<address>[0-9a-f][0-9a-f.:]*) - (?:-|[A-Za-z][^ \[:]*) \[(?P<time>[^\]]+)\] "
        r'"(?P<request>[^"\\]*)" (?P<status>[0-9]{3}) (?P<size>[^ ]+)'
        r'(?: "(?P<referer>[^"\\]*)" "(?P<agent>[^"\\]*)"(?: "(?P<forwarded>[^"\\]*)")?)?$',
    ),
    "ingress-nginx": Layout(
        rf"^(?:(?P<address>[^ ]+) - )?\[(?P<forwarded>[^\]]*)\] - [^ ]+ {_FROM_THE_TIME} {_REFERER_AND_AGENT}"
    ),
    "Nginx Proxy Manager": Layout(
        r"^\[(?P<time>[^\]]+)\] (?:[^\x22]* )?(?P<status>[0-9]{3}) - (?P<method>[^ ]+) [^ ]+ (?P<host>[^ ]+) "
        rf'"(?P<target>{QUOTED})" \[Client (?P<address>[^\]]+)\](?: \[Length (?P<size>[0-9]+)\]| \[[^\]]*\])* '
        rf'"(?P<agent>{QUOTED})" "(?P<referer>{QUOTED})"'
    ),
    "HAProxy": Layout(
        r"^(?P<address>[^ ]+):[0-9]+ \[(?P<time>[^\]]+)\] [^ ]+ [^ ]+ [-+0-9/]+ (?P<status>-?[0-9]+) "
        r"\+?(?P<size>[0-9]+) (?:[^ ]+ ){5}"
        rf"(?:\{{(?P<request_headers>[^}}]*)\}} )?(?:\{{(?P<response_headers>[^}}]*)\}} )?{_REQUEST}",
        {
            "host": _captured("request_headers", r"[\w.-]+\.[a-zA-Z]{2,}(?::[0-9]+)?"),
            "forwarded": _captured("request_headers", _BARE_LIST),
            "referer": _captured("request_headers", r"https?://[^|]*"),
            "agent": _captured("request_headers", r"[A-Za-z][\w .-]*(?:/v?[0-9]| \()[^|]*"),
            "type": _captured("response_headers", r"(?:text|image|font|audio|video|application)/[^|]+"),
        },
    ),
    "Envoy": Layout(
        # Istio adds fields after the status, and its addresses at the end.
        rf"^\[(?P<time>[^\]]+)\] {_REQUEST} (?P<status>[0-9]+) .*? [0-9]+ (?P<size>[0-9]+) [0-9-]+ [0-9-]+ "
        r'"(?P<forwarded>[^"]*)" "(?P<agent>.*?)" "[^"]*" "(?P<host>[^"]*)" "[^"]*"'
        r"(?:(?: [^ ]+){3} (?P<address>[^ ]+))?"
    ),
    "AWS load balancer": Layout(
        r"^(?:[a-z0-9]+ )?(?P<time>[0-9-]{10}T[^ ]+) [^ ]+ (?P<address>[^ ]+):[0-9]+ (?:[^ ]+ ){4}"
        rf'(?P<status>[^ ]+) (?:[^ ]+ ){{2}}(?P<size>[^ ]+) {_REQUEST} "(?P<agent>{QUOTED})"'
    ),
    "S3": Layout(
        # The bucket's name need not be the site's.
        r"^[^ ]+ (?P<bucket>[^ ]+) \[(?P<time>[^\]]+)\] (?P<address>[^ ]+) (?P<requester>[^ ]+) [^ ]+ "
        r'(?P<operation>[A-Z0-9]+\.[\w.]+) (?P<key>[^ ]+) "(?P<request>.*?)" '
        r"(?P<status>[0-9]{3}|-) [^ ]+ (?P<size>[^ ]+) (?:[^ ]+ ){3}"
        r'(?:"(?P<referer>.*?)"|-) (?:"(?P<agent>.*?)"|-)(?: |$)',
        {
            # The console and programs sign their calls, or ask for something other than an object.
            "destination": pl.when(
                ~pl.col("operation").str.ends_with(".OBJECT") | ~pl.col("requester").is_in(["-", "Anonymous"])
            ).then(pl.lit("api")),
            "location": _without_bucket(),
        },
    ),
}
