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
    """HAProxy logs the headers that it was told to capture without their names, so they are known by their shape."""
    return pl.col(headers).str.extract(rf"(?:^|\|)({shape})(?:\||$)")


_IP = r"(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*|unknown)"
_CLIENT = r"(?:[^ ,:|(\x22-][^ ,:)\x22]*(?::[0-9]*)?|\[?[0-9a-fA-F:.]+(?:%\w+)?\]?(?::[0-9]+)?)"
_HOST = r"(?:[\w.*-]*[\pL_][\w.-]*(?::[0-9]+)?|(?:[0-9.]+|\[[0-9a-f:]+\]):[0-9]+)"
_HOPS = r"(?:unknown|[0-9a-fA-F.:, \[\]])+"
_REQUEST = rf'"(?P<request>{QUOTED})"'
_REFERER_AND_AGENT = rf'"(?P<referer>{QUOTED})" "(?P<agent>{QUOTED})"'
_FROM_THE_TIME = rf"\[(?P<time>[^\]]+)\] {_REQUEST} (?P<status>[0-9]{{3}}) (?P<size>[^ ]+)"

LAYOUTS = {
    "Common or Combined": Layout(
        # `front` is a second address. `lines` finds out which of the two is the balancer's.
        rf'^(?:(?P<host>{_HOST}) )?(?:"?(?P<front>{_IP}(?:, ?{_IP})*|-)"? )?'
        rf'[("]?(?P<address>{_CLIENT}(?:, ?[^ ,]+)*?)[)"]? (?:-|[A-Za-z_][^ :]*|"-") [^ ]+(?: [^ \[]+)? '
        rf'{_FROM_THE_TIME}(?: {_REFERER_AND_AGENT}(?: "?(?P<forwarded>{_HOPS}))?'
        rf'(?:.*?(?: "|(?i:xff|forwarded\w*)="?)(?P<later>{_IP}(?:, ?{_IP})*)(?:"| |$))?|$| [^"])',
        # An address further on may be anything, so it counts only where the others are private.
        {"address": pl.concat_str("address", "later", separator=",", ignore_nulls=True)},
        shortcut=r'^(?P<address>[0-9a-f][0-9a-f.:]*) - [^ \[]+ \[(?P<time>[^\]]+)\] "(?P<request>[^"\\]*)" '
        r"(?P<status>[0-9]{3}) (?P<size>[^ ]+)"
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
        rf"(?:\{{(?P<asked>[^}}]*)\}} )?(?:\{{(?P<answered>[^}}]*)\}} )?{_REQUEST}",
        {
            "host": _captured("asked", r"[\w.-]+\.[a-zA-Z]{2,}(?::[0-9]+)?"),
            "forwarded": _captured("asked", rf"{_IP}(?:, ?{_IP})*"),
            "referer": _captured("asked", r"https?://[^|]*"),
            "agent": _captured("asked", r"[A-Za-z][\w .-]*(?:/v?[0-9]| \()[^|]*"),
            "type": _captured("answered", r"(?:text|image|font|audio|video|application)/[^|]+"),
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
        r'^[^ ]+ [^ ]+ \[(?P<time>[^\]]+)\] (?P<address>[^ ]+) [^ ]+ [^ ]+ [A-Z0-9]+\.[\w.]+ [^ ]+ "(?P<request>.*?)" '
        r"(?P<status>[0-9]{3}|-) [^ ]+ (?P<size>[^ ]+) (?:[^ ]+ ){3}"
        r'(?:"(?P<referer>.*?)"|-) (?:"(?P<agent>.*?)"|-)(?: |$)'
    ),
}
