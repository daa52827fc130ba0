"""One small story of requests, as each server and tool writes it."""

import csv
import io
import json
from datetime import UTC, datetime, time
from typing import NamedTuple
from urllib.parse import quote

import openpyxl
import polars as pl

from tests.rigs.logs import FIREFOX, START

PHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Version/17.5 Mobile/15E Safari/604.1"
)
BALANCER = "198.51.100.200"


class Hit(NamedTuple):
    second: int
    address: str
    url: str
    referer: str = ""
    agent: str = FIREFOX
    status: int = 200
    type: str = "text/html"

    def at(self, layout="%Y-%m-%dT%H:%M:%SZ"):
        return datetime.fromtimestamp(START + self.second, UTC).strftime(layout)

    @property
    def epoch(self):
        return START + self.second

    @property
    def stamp(self):
        return self.at("%d/%b/%Y:%H:%M:%S +0000")

    @property
    def link(self):
        return "https://example.org" + self.url

    @property
    def after_user(self):
        return f'[{self.stamp}] "GET {self.url} HTTP/1.1" {self.status} 900 "{self.referer or "-"}" "{self.agent}"'

    @property
    def line(self):
        return f"{self.address} - - {self.after_user}"


VIEWS = [
    Hit(0, "192.0.2.4", "/shop/?utm_source=letter", "https://news.test/today"),
    Hit(25, "192.0.2.4", "/shop/caf%C3%A9?size=2", "https://www.example.org/shop/"),
    Hit(70, "2001:db8::7", "/help", agent=PHONE),
]
HITS = [
    *VIEWS,
    Hit(71, "2001:db8::7", "/look.css", "https://example.org/help", PHONE, type="text/css"),
    Hit(80, "192.0.2.90", "/help", agent="Mozilla/5.0 (compatible; bingbot/2.0)"),
    Hit(95, "192.0.2.4", "/lost", status=404),
]
API = Hit(40, "192.0.2.4", "/basket/count", "https://example.org/help", type="application/json")


def lines(write, hits=HITS):
    return "".join(f"{row if isinstance(row := write(hit), str) else json.dumps(row)}\n" for hit in hits)


def typed(write):
    """A log that has the content type, and so can tell a call to an API."""
    return lines(write, [*HITS, API])


def table(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def parquet(rows):
    pl.DataFrame(rows).write_parquet(saved := io.BytesIO())
    return saved.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def caddy(hit):
    headers = {"User-Agent": [hit.agent], "Referer": [hit.referer], "X-Forwarded-For": ["203.0.113.1"]}
    request = {"remote_ip": BALANCER, "client_ip": hit.address, "method": "GET", "host": "example.org", "uri": hit.url}
    answer = {"status": hit.status, "resp_headers": {"Content-Type": [hit.type]}}
    return {"request": request | {"headers": headers}, **answer}


def caddy_behind_a_cdn(hit, connection=None, header="Cf-Connecting-Ip"):
    """Caddy has not been told to trust the edge, which is another for each request."""
    record, edge = caddy(hit), f"203.0.113.{hit.second}"
    record["request"] |= {"remote_ip": connection or edge, "client_ip": edge}
    record["request"]["headers"] |= {"X-Forwarded-For": [], header: [hit.address]}
    return {"ts": hit.epoch} | record


def cloudflare(hit):
    return {
        "ClientIP": hit.address, "ClientRequestHost": "www.example.org", "ClientRequestURI": hit.url,
        "ClientRequestReferer": hit.referer, "ClientRequestUserAgent": hit.agent, "EdgeStartTimestamp": hit.at(),
        "EdgeResponseContentType": hit.type, "EdgeResponseStatus": hit.status,
    }  # fmt: skip


def with_subrequests(field, own, workers):
    return lines(json.dumps, [cloudflare(hit) | {field: value} for hit in HITS for value in (own, workers)])


def s3(hit, operation="WEBSITE.GET.OBJECT", requester="-", bucket=""):
    return (
        f'7a9f site-files [{hit.stamp}] {hit.address} {requester} 3E57 {operation} a "GET {bucket}{hit.url} HTTP/1.1" '
        f'{hit.status} - 900 900 7 6 "{hit.referer or "-"}" "{hit.agent}" - aG9zdA== - - - s3.amazonaws.com - - -'
    )


def traefik(hit):
    return {
        "ClientAddr": f"{BALANCER}:5{hit.second:04}", "ClientHost": hit.address, "DownstreamStatus": hit.status,
        "RequestHost": "example.org", "RequestMethod": "GET", "RequestPath": hit.url, "StartUTC": hit.at(),
        "downstream_Content-Type": hit.type, "request_Referer": hit.referer, "request_User-Agent": hit.agent,
    }  # fmt: skip


def cloudfront(hit):
    path, _, query = hit.url.replace("%", "%25").partition("?")
    return {
        "date": hit.at("%F"), "time": hit.at("%T"), "x-edge-location": "OSL50", "c-ip": hit.address, "cs-method": "GET",
        "cs(Host)": "d2.cloudfront.net", "cs-uri-stem": path, "sc-status": hit.status, "cs-uri-query": query or "-",
        "cs(Referer)": hit.referer or "-", "cs(User-Agent)": quote(hit.agent, "/();:,"), "x-host-header": "example.org",
    }  # fmt: skip


def google(hit):
    request = {"requestMethod": "GET", "requestUrl": hit.link, "status": hit.status, "userAgent": hit.agent}
    request |= {"remoteIp": hit.address, "serverIp": "10.1.0.2", "referer": hit.referer}
    return {"httpRequest": request, "jsonPayload": {"statusDetails": "ok"}, "timestamp": hit.at()}


def envoy(hit, middle, forwarded, end=""):
    start = f'[{hit.at()}] "GET {hit.url} HTTP/2" {hit.status} - {middle}0 900 4 3'
    return f'{start} "{forwarded}" "{hit.agent}" "9f-1" "example.org" "10.1.0.2:80"{end}'


def haproxy(hit, client, captured=""):
    start = f"{client}:4100 [{hit.at('%d/%b/%Y:%T.000')}] www~ app/a 0/0/0/3/3 {hit.status} 900 - - --VN 1/1/0/0/0 0/0"
    return f'{start} {captured}"GET {hit.link} HTTP/2.0"'


def colourful(hit):
    start = f"{hit.at('%Y/%m/%d %T.000')}\t\x1b[34mINFO\x1b[0m\thttp.log.access\thandled request"
    return f"{start}\t{json.dumps(caddy(hit))}"


LOGS = {
    "docker logs -t": lines(lambda hit: f"2024-03-15T00:00:00.123456789Z {hit.line}"),
    "compose -t": lines(lambda hit: f"\x1b[36mshop_web_1  |\x1b[0m {hit.at()} {hit.line}"),
    "docker's file": lines(lambda hit: {"log": hit.line + "\n", "stream": "stdout", "time": hit.at()}),
    "docker around JSON": typed(lambda hit: {"log": json.dumps(traefik(hit)), "time": hit.at()}),
    "containerd": lines(lambda hit: f"{hit.at()} stdout F {hit.line}"),
    "kubectl": lines(lambda hit: f"[pod/web-5d9/nginx] {hit.line}"),
    "stern": lines(lambda hit: f"web-5d9 nginx {hit.line}"),
    "machine": lines(lambda hit: f"web{hit.second % 2} {hit.line}"),
    "journalctl": "-- Boot 5f --\n" + lines(lambda hit: f"{hit.at()} a.example.net caddy[7]: a nginx: {hit.line}"),
    "journal": typed(lambda hit: {"_HOSTNAME": "a", "MESSAGE": list(colourful(hit).encode())}),
    "syslog": lines(lambda hit: f"<190>1 {hit.at()} web.example.net nginx 7 - - {hit.line}"),
    "www": lines(lambda hit: f"{'www.' * (hit.second % 2)}example.org:443 {hit.line}"),
    "balancer first": lines(lambda hit: f"{BALANCER} {hit.line}"),
    "balancer second": lines(lambda hit: f"{hit.address} {BALANCER} - - {hit.after_user}"),
    "list and balancer": lines(lambda hit: f"10.9.9.{hit.second}, {hit.address} {BALANCER} - - {hit.after_user}"),
    "forwarded last": lines(lambda hit: f'10.0.0.1 - - {hit.after_user} rt=0.1 "example.org" "{hit.address}"'),
    "forwarded late": lines(lambda hit: f'203.0.113.{hit.second} - - {hit.after_user} "NO" "Oslo" "{hit.address}"'),
    "forwarded after a number": lines(lambda hit: f'{BALANCER} - - {hit.after_user} 0.012 "{hit.address}"'),
    "list after the server's address": lines(
        lambda hit: f'203.0.113.{hit.second} - - {hit.after_user} "-" "198.51.100.9" "{hit.address}, {BALANCER}"'
    ),
    "the server's address last": lines(lambda hit: f'{hit.line} "example.org" "{BALANCER}"'),
    "cloudflare's edge first": lines(lambda hit: f"172.70.9.{hit.second} {hit.line}"),
    "list second": lines(lambda hit: f"203.0.113.{hit.second} {hit.address}, {BALANCER} - {hit.after_user}"),
    "list inserted": lines(lambda hit: f"203.0.113.{hit.second} {hit.address}, {BALANCER} - - {hit.after_user}"),
    "list for the user": lines(lambda hit: f'10.0.0.1 - "{hit.address}, 10.0.0.2, 10.0.0.3" {hit.after_user}'),
    "address second": lines(lambda hit: f"{BALANCER} {hit.address} - {hit.after_user}"),
    "host second": "".join(
        lines(lambda hit, host=host: f"{hit.address} {host} - {hit.after_user}")
        for host in ("www.example.org", "4shop.example.net")
    ),
    "private head": lines(lambda hit: f'10.0.0.1 - - {hit.after_user} "unknown, 10.2.0.{hit.second}, {hit.address}"'),
    "ingress-nginx": lines(lambda hit: f"10.0.0.1 - [{hit.address}] - - {hit.after_user} 90 0.2 [web] 10.1.0.2:80"),
    "proxy manager": lines(
        lambda hit: f'[{hit.stamp}] - 502, {hit.status} {hit.status} - GET https example.org "{hit.url}" '
        f'[Client {hit.address}] [Length 900] [Gzip 2.5] [Sent-to app] "{hit.agent}" "{hit.referer}"'
    ),
    "haproxy": lines(
        lambda hit: haproxy(hit, BALANCER, f"{{{hit.referer}|{hit.agent}|example.org|{hit.address}}} {{{hit.type}}} ")
    ),
    "s3": lines(s3),
    "s3 by path": lines(lambda hit: s3(hit, "REST.GET.OBJECT", bucket="/site-files")),
    "s3 and its console": lines(s3)
    + lines(lambda hit: s3(hit._replace(url="/?acl"), "REST.GET.ACL"))
    + lines(lambda hit: s3(hit._replace(url="/draft"), "REST.GET.OBJECT", "arn:aws:iam::1:user/ann")),
    "caddy behind a cdn": typed(caddy_behind_a_cdn),
    "caddy behind a cdn and a balancer": typed(lambda hit: caddy_behind_a_cdn(hit, "10.0.0.1")),
    "caddy behind an untrusted proxy": typed(lambda hit: caddy_behind_a_cdn(hit, header="X-Forwarded-For")),
    "caddy": typed(lambda hit: {"ts": hit.epoch} | caddy(hit)),
    "caddy's console": typed(colourful),
    "traefik": typed(traefik),
    "cloudflare": typed(cloudflare),
    "cloudflare's sources": with_subrequests("ClientRequestSource", "eyeball", "edgeWorkerCacheAPI"),
    "cloudflare's subrequests": with_subrequests("WorkerSubrequest", False, True),
    "cloudflare's parents": with_subrequests("ParentRayID", "00", "8f31c2"),
    "istio's JSON": lines(
        lambda hit: {
            "start_time": hit.at(), "method": "GET", "path": hit.url, "response_code": hit.status, "hostname": "gw-1",
            "x_forwarded_for": None, "downstream_remote_address": f"[{hit.address}]:0", "user_agent": hit.agent,
            "authority": "example.org", "referer": hit.referer,
        }
    ),
    "google": lines(google),
    "gcloud's array": json.dumps(list(map(google, HITS)), indent=2),
    "cloudfront's JSON": lines(cloudfront),
    "cloudfront's Parquet": parquet(
        [{name.replace("-", "_"): cell for name, cell in cloudfront(hit).items()} for hit in HITS]
    ),
}  # fmt: skip
WITHOUT_REFERRERS = {
    "haproxy's default": lines(lambda hit: f"Mar  4 09:15:00 lb haproxy[9]: {haproxy(hit, hit.address)}", HITS[:4]),
    "envoy": lines(lambda hit: envoy(hit, "", hit.address)),
    "istio": lines(lambda hit: envoy(hit, 'via_upstream - "-" ', "-", f" w - 10.0.0.1:80 [{hit.address}]:7 - -")),
}  # fmt: skip


def events(write):
    """Each view, with another event on the same page before it."""
    return [write(hit, is_view) for hit in VIEWS for is_view in (False, True)]


def ga4(hit, is_view):
    def parameter(key, text=None, number=None):
        return {"key": key, "value": {"string_value": text, "int_value": number}}

    where = [parameter("page_location", hit.link), parameter("page_referrer", hit.referer)]
    return {
        "event_timestamp": hit.epoch * 10**6, "event_name": "page_view" if is_view else "first_visit", "user_id": None,
        "event_params": [parameter("ga_session_id", number=START), *where], "user_pseudo_id": hit.address,
        "device": {"category": "mobile" if hit.agent == PHONE else "desktop", "language": "nb-no"},
        "geo": {"country": "Norway"},
    }  # fmt: skip


def flat_ga4(hit, is_view):
    return {
        "event_timestamp": hit.epoch * 10**6, "event_name": "page_view" if is_view else "user_engagement",
        "user_id": "ann" if hit.second == 25 else "", "user_pseudo_id": hit.address, "page_location": hit.link,
        "page_referrer": hit.referer,
    }  # fmt: skip


def posthog(hit, is_view):
    properties = {"$current_url": hit.link, "$referrer": hit.referer or "$direct", "$time": 5, "$event_type": "click"}
    event = "$pageview" if is_view else "$pageleave"
    return {"event": event, "distinct_id": hit.address, "properties": properties, "timestamp": hit.at()}


def signing_up(hit, is_view, *, has_device=False):
    """The first visitor has another `distinct_id` from the second page on."""
    event = posthog(hit, is_view) | {"distinct_id": "ann" if hit.second == 25 else hit.address}
    event["properties"] |= {"$device_id": hit.address} if has_device else {}
    return event | {"person_id": f"person {event['distinct_id'] if has_device else hit.address}"}


def umami(hit, is_view):
    path, _, query = hit.url.partition("?")
    domain, slash, came_from = hit.referer.removeprefix("https://").partition("/")
    return {
        "session_id": hit.address, "visit_id": "v", "hostname": "example.org", "browser": "ios", "os": "Mac OS",
        "country": "NO", "url_path": path, "url_query": query, "referrer_path": slash + came_from,
        "referrer_domain": "" if "example" in domain else domain, "event_type": 1 if is_view else 2,
        "event_name": "" if is_view else "buy", "distinct_id": "", "created_at": hit.at("%F %T"),
    }  # fmt: skip


def goatcounter(hit, is_view, bot=0):
    return {
        "2Path": hit.url if is_view else "ext-link", "Event": int(not is_view), "UserAgent": "", "Browser": "Firefox 1",
        "System": "Linux", "Session": hit.address, "Bot": bot, "Referrer": hit.referer.removeprefix("https://"),
        "Location": "US-CA", "FirstVisit": 1, "Date": hit.at(),
    }  # fmt: skip


def matomo(column=None):
    """Its actions' timestamps are in the site's zone, here two hours ahead."""
    visits = []
    for number, hits in enumerate((VIEWS[:2], VIEWS[2:])):
        actions = [{"type": "action", "url": hit.link, "timestamp": hit.epoch + 7200} for hit in hits]
        actions.append({"type": "outlink", "url": "https://example.org/out", "timestamp": hits[-1].epoch + 7205})
        visit = {"idVisit": number, "visitorId": f"f{number}", "firstActionTimestamp": hits[0].epoch}
        spread = column and {
            column.format(at=at, name=name): cell for at, one in enumerate(actions) for name, cell in one.items()
        }
        visits.append(visit | {"referrerUrl": hits[0].referer} | (spread or {"actionDetails": actions}))
    return visits


def in_text(rows, name):
    return [row | {name: json.dumps(row[name])} for row in rows]


EXPORTS = {
    "ga4": lines(json.dumps, events(ga4)),
    "ga4's Parquet": parquet(events(ga4)),
    "flat ga4": table(events(flat_ga4)),
    "posthog": lines(json.dumps, events(posthog)),
    "posthog's persons": lines(json.dumps, events(signing_up)),
    "posthog's devices": lines(json.dumps, events(lambda *event: signing_up(*event, has_device=True))),
    "posthog's Parquet": parquet(in_text(events(posthog), "properties")),
    "posthog's CSV": table(in_text(events(posthog), "properties")),
    "posthog's columns": table(
        [
            {f"*.properties.{name}": cell for name, cell in row.pop("properties").items()} | row
            for row in events(posthog)
        ]
    ),
    "umami": table(events(umami)),
    "goatcounter": table([*events(goatcounter), goatcounter(HITS[4], True, bot=150)]),
}
WITHOUT_SOURCES = {
    "matomo's API": table(matomo("actionDetails_{at}_{name}")).encode("utf-16"),
    "matomo's page": table(matomo("{name} (actionDetails {at})")),
    "matomo's JSON": json.dumps(matomo()),
    "workbook with date and time": workbook(
        [["Visitor", "Date", "Time", "URL"]]
        + [
            [len(hit.address), datetime.fromisoformat(hit.at("%F")), time.fromisoformat(hit.at("%T")), hit.url]
            for hit in VIEWS
        ]
    ),
    "workbook": workbook(
        [["Notes"], ["Exported on Friday"]],
        [["Views"], [], ["Visitor", "Time", "URL"]]
        + [[len(hit.address), datetime.fromisoformat(hit.at("%F %T")), hit.url] for hit in VIEWS],
    ),
}
