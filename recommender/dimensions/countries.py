"""A visitor's country, from a front server's header or from a database of IP addresses."""

import functools
import json
import re
import unicodedata
from importlib import resources

import maxminddb

from recommender.errors import FootpathError

# Codes that services give for "unknown", for a continent, or for a network.
_NO_COUNTRY = frozenset({"XX", "ZZ", "EU", "AP"})


def country_code(text: str) -> str | None:
    """Return an ISO 3166 code of two capitals, or None if the text is none."""
    code = text.strip()
    return code.upper() if re.fullmatch(r"[A-Za-z]{2}", code) and code.upper() not in _NO_COUNTRY else None


def country_named(text: str) -> str | None:
    """Return the code for a code or an English name, as other tools export countries."""
    return _codes().get(folded(text)) or country_code(text)


def folded(name: str) -> str:
    """Reduce a name to the letters that its usual spellings share."""
    name = re.sub(r"\b(?:and|the)\b", "", name.lower()).replace("saint ", "st")
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", name))


@functools.cache
def _codes() -> dict[str, str]:
    table: dict[str, str] = json.loads((resources.files(__package__) / "countries.json").read_bytes())
    return table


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
