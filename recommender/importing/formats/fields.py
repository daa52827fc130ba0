"""The fields that an import knows, and the column names that servers and people use for them."""

from typing import Literal

from recommender.files.tables import plain

# "events" is another tool's export. "export" is Footpath's own.
type FileKind = Literal["log", "table", "events", "export"]


def _header(*names: str) -> str:
    """Spell request headers as nginx, W3C logs, Traefik, Caddy, Cloudflare and Envoy do."""
    prefixes = ("http", "cs", "request", "requestheaders", "reqheaders", "clientrequest", "")
    return " ".join(prefix + name for name in names for prefix in prefixes)


# The best name comes first. Names are compared without case and punctuation.
HEADINGS = {
    "visitor": "visitor visitorid userid user clientid userpseudoid anonymousid distinctid",
    "visit": "visit visitid session sessionid idvisit",
    "time": "timeiso8601 timelocal msec time timestamp ts datetime eventtime eventtimestamp starttime"
    " edgestarttimestamp startutc timestampms createdat startlocal edgeendtimestamp",
    "date": "date day",
    "target": "requesturi url pageurl csuristem clientrequesturi requestpath uri path pagepath page pagelocation csuri"
    " requesturl xenvoyoriginpath urloriginal clientrequestpath",
    "query": "csuriquery args querystring query",
    "request": "request requestline",
    "method": "requestmethod method csmethod httpmethod clientrequestmethod verb httprequestmethod",
    "status": "status scstatus statuscode responsestatus edgeresponsestatus downstreamstatus responsecode response"
    " httpstatus httpstatuscode httpresponsestatuscode",
    "size": "bodybytessent scbytes size bytes bytessent responsesize edgeresponsebytes downstreamcontentsize",
    # Three opinions on who the visitor is: that of the server or a CDN, the list of hops, and the connection's.
    "client": "realclientip therealip " + _header("cfconnectingip", "trueclientip", "fastlyclientip", "flyclientip"),
    "forwarded": _header("xforwardedfor", "xrealip") + " xff forwardedfor proxyaddxforwardedfor proxyprotocoladdr",
    "address": "clientip clienthost remoteaddr cip remoteip ip ipaddress clientaddr remotehost remoteaddress client"
    " downstreamremoteaddress sourceip sourceaddress peeraddr",
    # What else could be taken for the visitor: here the connection's address, where a better one is given too.
    "aliases": "peeraddr remoteaddr cip remoteip ip ipaddress clientaddr",
    "agent": _header("useragent") + " agent ua useragentoriginal",
    "referer": _header("referer", "referrer") + " pagereferrer httprequestreferrer",
    # A bare `host` or `hostname` is often the machine's.
    "host": "xhostheader httphost clientrequesthost requesthost authority cshost vhost urldomain host servername"
    " hostname",
    "type": "senthttpcontenttype sccontenttype upstreamhttpcontenttype responsecontenttype edgeresponsecontenttype"
    " downstreamcontenttype origincontenttype responseheaderscontenttype httpresponsemimetype contenttype",
    "destination": _header("secfetchdest"),
    "purpose": _header("secpurpose") + " httppurpose requestpurpose requestheaderspurpose",
    "cookie": _header("cookie"),
    "language": _header("acceptlanguage") + " language",
    "country": _header("cfipcountry") + " clientcountry ccountry geoipcountrycode geoip2datacountrycode countrycode"
    " country",
    "event": "eventname event eventtype",
    "device": "devicecategory devicetype device",
    "browser": "browser",
    "os": "os operatingsystem",
    # Only a dialect or a layout gives these.
    "robot": "",
    "campaign": "",
    "utm_source": "",
    "utm_medium": "",
    "location": "",  # the URL that the visitor had, where `target`, which the view's id derives from, is not that
    "in_parts": "",  # has a value where the reader put the time together
}


def kind_of(fields: dict[str, str]) -> FileKind | None:
    """Tell a server's log from a table of views by its fields. None means that it lacks some that are needed."""
    if "time" not in fields:
        return None
    is_log = not fields.keys().isdisjoint(("address", "forwarded", "client"))
    # In a log, `user` is the name of a login.
    if {"visitor", "target"} <= fields.keys() and (
        plain(fields["visitor"]).startswith("visitor") or not (is_log and "status" in fields)
    ):
        return "table"
    return "log" if is_log and fields.keys() & {"target", "request"} else None
