"""Pseudonyms for imported visitors. The key is permanent, so that one visitor in two files is one pseudonym."""

import hashlib
import re
import secrets
import unicodedata

from recommender.store.redis.connection import SiteStore, Store

_KEY = "footpath:import-key"
_WHOLE_NUMBER = re.compile(r"([0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.0{1,2})?")  # as a spreadsheet may write an id


def permanent_key(store_or_site: Store | SiteStore) -> bytes:
    """The store's key, made on first use."""
    return store_or_site.redis.first_value(_KEY, secrets.token_bytes(32))


def existing_key(store_or_site: Store | SiteStore) -> bytes | None:
    key: bytes | None = store_or_site.redis.get(_KEY)
    return key


def imported_visitor(key: bytes, text: str) -> int:
    """The pseudonym for the text of a table's `visitor` column."""
    if number := _WHOLE_NUMBER.fullmatch(text := unicodedata.normalize("NFKC", text).strip()):
        text = number[1].replace(",", "")
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8, key=key).digest()
    return int.from_bytes(digest)
