"""Decides which site a file belongs to, when the operator does not say."""

import polars as pl
from ada_url import URL

from recommender.errors import FootpathError
from recommender.importing.requests import host_in
from recommender.site import known_as, without_www
from recommender.store.views.imports import UNNAMED

_MACHINE = r"^[^.:]+$|\.(?:internal|localdomain|cluster\.local)$"


def ascii_host(host: str) -> str:
    """Spell a host as sites are named, in ASCII. Text that is not a host is returned as it is."""
    try:
        return URL(f"http://{host}").hostname
    except ValueError:
        return host


def without_machines(hosts: pl.Series, *sites: str) -> pl.Series:
    """Blank a log's hosts if they are the names of machines, such as `web1`, and not of sites."""
    machines = hosts.str.contains(_MACHINE)
    if machines.sum() * 2 <= hosts.count() or hosts.is_in(["localhost", *sites]).any():
        return hosts
    return hosts.set(machines.fill_null(False), None)


def site_of(rows: pl.DataFrame, stored: list[str], *, is_log: bool) -> str:
    """Choose the site from a file's first rows and the names of the sites in the store."""
    stored = [name for name in stored if name != UNNAMED]
    rows = rows.filter(pl.col("target").is_not_null())
    named = (without_machines(rows["host"], *stored) if is_log else rows["host"]).drop_nulls()
    counts = named.value_counts(sort=True)
    # A stray request for another host, as from someone who looks for an open proxy, names no site.
    if counts["count"].sum() * 2 > rows.height:
        hosts = [ascii_host(host) for host in counts["host"]]
        if len(known := {known_as(host, stored) for host in hosts}.intersection(stored)) == 1:
            return known.pop()
        commonest = counts["count"].filter([without_www(host) == without_www(hosts[0]) for host in hosts])
        if not known and int(commonest.sum()) >= 0.95 * len(named):
            return hosts[0]
        raise FootpathError(f"It names several sites ({_some(hosts)}). Choose one with --site.")
    if len(stored) == 1:
        return stored[0]
    referring = (host := _own_host(rows)) and known_as(host, stored)
    if stored and referring not in stored:
        raise FootpathError(f"The store holds several sites ({_some(stored)}). Choose one with --site.")
    return referring or UNNAMED


def _own_host(rows: pl.DataFrame) -> str | None:
    """Find the host whose referrers are pages that this log serves. `/` does not count, as every site has it."""
    if "referer" not in rows:
        return None
    path = pl.col("referer").str.extract(r"^[^/]+//[^/]+(/.+)")
    hosts = rows.filter(path.is_in(rows["target"].implode())).select(host_in(pl.col("referer"))).to_series()
    counts = hosts.drop_nulls().value_counts(sort=True)
    return ascii_host(counts.item(0, 0)) if counts.height else None


def _some(hosts: list[str]) -> str:
    return ", ".join(ascii(host[:60])[1:-1] for host in hosts[:5]) + (", ..." if len(hosts) > 5 else "")
