"""The secret in a calendar's address: the visitor's pseudonym, encrypted and signed with a key of the site's."""

import re
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from recommender.store.redis.connection import SiteStore

_TOKEN = re.compile("[0-9a-f]{48}")


def token_of(site: SiteStore, visitor: int) -> str:
    """Return a visitor's token. It is always the same, and nothing is stored about them."""
    key = site.redis.first_value(site.key("calendar-key"), secrets.token_bytes(64))
    return AESSIV(key).encrypt(visitor.to_bytes(8), None).hex()


def visitor_of(site: SiteStore, token: str) -> int | None:
    if not _TOKEN.fullmatch(token) or (key := site.redis.get(site.key("calendar-key"))) is None:
        return None
    try:
        return int.from_bytes(AESSIV(key).decrypt(bytes.fromhex(token), None))
    except InvalidTag:
        return None
