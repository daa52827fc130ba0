"""A text as a bag of words, in any language. Words are kept as hashes, which is all that comparing pages takes."""

import re
import unicodedata
import zlib
from collections import Counter

import numpy as np

from recommender.arrays import Ints

MAX_WORDS = 2000  # distinct ones; the most frequent stay
_ENTRY = np.dtype([("word", "<u4"), ("count", "u1")])

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins its endings to its words.
_UNSPACED = "\u0e00-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
# `\w` leaves out the vowel signs of Hebrew, Arabic and the Indic scripts.
_SIGNS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"[\w{_SIGNS}]{{2,40}}")


def words(text: str) -> list[str]:
    """Split a text into words. Where a script shows no word borders, each pair of characters counts as one."""
    pairs = []
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        pairs = [run[at : at + 2] for run in _RUN.findall(text) for at in range(max(len(run) - 1, 1))]
        text = _RUN.sub(" ", text)
    return _WORD.findall(text.casefold()) + pairs


def bag(text: str, less: str = "") -> bytes:
    """Count a text's words, but not those of its part `less`. Texts with the same words give the same bytes."""
    counted = Counter(words(text))
    counted -= Counter(words(less))
    kept = dict(counted.most_common(MAX_WORDS)) if len(counted) > MAX_WORDS else counted
    entries = np.empty(len(kept), _ENTRY)
    entries["word"] = list(map(zlib.crc32, map(str.encode, kept)))
    entries["count"] = np.minimum(list(kept.values()), 255)
    return entries[entries["word"].argsort()].tobytes()


def size(bag: bytes) -> int:
    """The number of distinct words in a bag."""
    return len(bag) // _ENTRY.itemsize


def unpacked(bags: list[bytes]) -> tuple[Ints, Ints, Ints]:
    """Lay bags end to end. Return the size of each, and the hashes and counts of all."""
    entries = np.frombuffer(b"".join(bags), _ENTRY)
    return np.fromiter(map(size, bags), np.int64, len(bags)), entries["word"], entries["count"]
