"""Chooses the visitor's address among those that a log has for a request."""

import ipaddress
import re

import polars as pl

_IP = r"^(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*)$"
_PRIVATE = (
    r"^(?:(?:0|10|127)\.|172\.(?:1[6-9]|2[0-9]|3[01])\.|192\.168\.|169\.254\."
    r"|100\.(?:6[4-9]|[7-9][0-9]|1[01][0-9]|12[0-7])\.|::1?$|f[cd][0-9a-f]{2}:|fe80:)"
)
_PORTED = r"^\[(.*)\](?::[0-9]+)?$|^([^:]+):[0-9]+$|^((?:[0-9a-f]+:){7}[0-9a-f]+):[0-9]+$|^(.*::.*):[0-9]{5}$"


def _within(networks: str) -> str:
    """Return a pattern for the addresses in these networks, which lists how each may begin."""
    starts = []
    for network in map(ipaddress.ip_network, networks.split()):
        mark, bits = (".", 8) if network.version == 4 else (":", 16)
        groups = -(-network.prefixlen // bits)
        starts += [mark.join(str(one).split(mark)[:groups]) + mark for one in network.subnets(new_prefix=groups * bits)]
    return f"^(?:{'|'.join(map(re.escape, starts))})"


# As published at cloudflare.com/ips.
CLOUDFLARE = _within("""
    103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14 108.162.192.0/18 131.0.72.0/22
    141.101.64.0/18 162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 188.114.96.0/20 190.93.240.0/20 197.234.240.0/22
    198.41.128.0/17 2400:cb00::/32 2405:8100::/32 2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29
    2c0f:f248::/32
""")
_GOOGLES_BALANCERS = _within("35.191.0.0/16 130.211.0.0/22")


def addresses_in(rows: pl.DataFrame, *fields: str) -> pl.Series:
    """Join with commas the addresses that these fields have."""
    given = [name for name in fields if rows[name].count()]
    joined = pl.concat_str(given, separator=",", ignore_nulls=True) if len(given) > 1 else (given or fields)[0]
    return rows.select(joined).to_series()


def visitors_address(rows: pl.DataFrame) -> pl.Series:
    """Take the first public address: the server's own verdict, then the forwarded hops, then the connection's.

    A known proxy's comes last. Where none is public, as on an intranet, it is the first address, or else the
    connection's host name.
    """
    given = rows["client"].count() or rows["forwarded"].count()
    chains = addresses_in(rows, "client", "forwarded", "address")
    distinct = chains.drop_nulls().unique()
    if not distinct.str.contains(",", literal=True).any() and not given:
        chosen = pl.select(first_address(pl.lit(distinct))).to_series()
    else:
        hops = distinct.str.split(",").list.eval(first_address(pl.element().str.strip_chars()))
        known = hops.list.filter(pl.element().str.contains(_IP))
        public = known.list.filter(~pl.element().str.contains(_PRIVATE))
        direct = public.list.filter(~pl.element().str.contains(f"{CLOUDFLARE}|{_GOOGLES_BALANCERS}"))
        chosen = direct.list.first().fill_null(public.list.first()).fill_null(known.list.first())
    found = chains.replace_strict(distinct, chosen, default=None, return_dtype=pl.String)
    if found.has_nulls():
        found = found.fill_null(rows.select(first_address(pl.when(found.is_null()).then("address"))).to_series())
    return found


def first_address(text: pl.Expr) -> pl.Expr:
    """Take the first address of a list, without its port, which differs with each connection."""
    first = text.str.extract(r"^[^, ]+", 0).str.to_lowercase()
    bare = pl.when(first.str.contains(":", literal=True)).then(first).str.replace(_PORTED, "${1}${2}${3}${4}")
    return pl.coalesce(bare.str.strip_prefix("::ffff:"), first)
