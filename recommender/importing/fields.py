"""The fields that an import knows, and the column names that servers and people use for them."""

from collections.abc import Iterable
from typing import Literal

from recommender.errors import FootpathError
from recommender.files.tables import fields_named, plain

# The best name comes first. Names are compared without case and punctuation.
HEADINGS = {
    "visitor": "visitor visitorid userid user clientid userpseudoid anonymousid distinctid",
    "visit": "visit visitid session sessionid",
    "time": "timeiso8601 timelocal msec time timestamp ts datetime eventtime eventtimestamp starttime"
    " edgestarttimestamp startutc timestampms createdat",
    "date": "date day",
    "target": "requesturi url pageurl csuristem clientrequesturi requestpath uri path pagepath page pagelocation csuri",
    "query": "csuriquery args querystring query",
    "request": "request requestline",
    "method": "requestmethod method csmethod httpmethod clientrequestmethod verb",
    "status": "status scstatus statuscode responsestatus edgeresponsestatus downstreamstatus responsecode response",
    "address": "remoteaddr clientip cip remoteip ip ipaddress clientaddr clienthost remotehost remoteaddress client",
    "forwarded": "httpcfconnectingip httptrueclientip httpxforwardedfor xforwardedfor csxforwardedfor xff"
    " forwardedfor httpxrealip xrealip",
    "agent": "httpuseragent useragent csuseragent agent ua clientrequestuseragent requestuseragent",
    "referer": "httpreferer httpreferrer referer referrer csreferer csreferrer clientrequestreferer",
    "host": "xhostheader host httphost cshost vhost servername hostname clientrequesthost requesthost",
    "type": "senthttpcontenttype sccontenttype upstreamhttpcontenttype responsecontenttype",
    "destination": "httpsecfetchdest",
    "purpose": "httpsecpurpose httppurpose",
}

type FileKind = Literal["log", "table", "export"]


def fields_among(names: Iterable[str]) -> dict[str, str]:
    """Find the name that stands for each field. A lone `date` column is the time."""
    found = fields_named(names, HEADINGS)
    if "time" not in found and "date" in found:
        found["time"] = found.pop("date")
    return found


def kind_of(fields: dict[str, str]) -> FileKind | None:
    """Tell a server's log from a table of views by its fields. None means that it lacks some that are needed."""
    if "time" not in fields:
        return None
    is_log = "address" in fields or "forwarded" in fields
    # In a log, `user` is the name of a login.
    if {"visitor", "target"} <= fields.keys() and (
        plain(fields["visitor"]).startswith("visitor") or not (is_log and "status" in fields)
    ):
        return "table"
    return "log" if is_log and fields.keys() & {"target", "request"} else None


def required_kind(fields: dict[str, str]) -> FileKind:
    """Like `kind_of`, but refuse a file that lacks some fields."""
    if kind := kind_of(fields):
        return kind
    missing = [name for name in ("visitor", "time", "url") if name.replace("url", "target") not in fields]
    raise FootpathError(f"It has no column {' or '.join(missing)}. A table needs the columns visitor, time and url.")
