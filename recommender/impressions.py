"""The id of a suggestion as it was shown. A view's `impressions` are such ids, so their form is part of the store's.

An id is a hash of the page's URL, its place in the list, and hashes of the names of the section and the reason.
"""

import base64
import functools
import hashlib

PAGE, PLACE, SECTION, REASON = slice(0, 6), slice(6, 7), slice(7, 9), slice(9, 11)
PLACES = "abcdefghijklmnopqrst"
ID_PATTERN = r"[\w-]{6}[a-t][\w-]{4}"


def item_id(url: str, place: int, section: str, reason: str) -> str:
    return page_key(url) + PLACES[place] + name_key(section) + name_key(reason)


def page_key(url: str) -> str:
    return base64.urlsafe_b64encode(hashlib.blake2b(url.encode(), digest_size=6).digest())[PAGE].decode()


@functools.cache
def name_key(name: str) -> str:
    return page_key(name)[:2]
