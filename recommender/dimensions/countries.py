"""A visitor's country, from a front server's word or from a database of addresses."""

import functools
import re

import maxminddb

from recommender.errors import FootpathError

# Codes that services give for "unknown", for a continent, or for a network.
_NO_COUNTRY = frozenset({"XX", "ZZ", "EU", "AP"})


def country_code(text: str) -> str | None:
    """Return an ISO 3166 code of two capitals, or None if the text is none."""
    code = text.strip()
    return code.upper() if re.fullmatch(r"[A-Za-z]{2}", code) and code.upper() not in _NO_COUNTRY else None


@functools.lru_cache(4)  # several sites may name one file
def _opened(path: str) -> maxminddb.Reader:
    # Not mapped into memory: a process that has a file mapped is killed when an update overwrites it.
    return maxminddb.open_database(path, maxminddb.MODE_MEMORY)


class CountryDatabase:
    """A `.mmdb` file, such as those of MaxMind, DB-IP and IPinfo. With no path it knows nothing."""

    def __init__(self, path: str) -> None:
        try:
            self._reader = _opened(path) if path else None
        except (OSError, ValueError, maxminddb.InvalidDatabaseError):
            raise FootpathError(f"{path} is not a readable .mmdb file. Unpack it if it is an archive.") from None

    def country_of(self, address: str) -> str | None:
        try:
            record = self._reader.get(address) if self._reader else None
        except (ValueError, maxminddb.InvalidDatabaseError):  # a host's name, or IPv6 in a file without it
            return None
        match record:
            case {"country": {"iso_code": str(code)}} | {"country_code": str(code)} | {"country": str(code)}:
                return country_code(code)
        return None
