"""A text as a bag of words, in any language. Words are kept as hashes, which is all that comparing pages takes."""

import re
import struct
import unicodedata
import zlib
from collections import Counter

import numpy as np

from recommender.arrays import Ints

MAX_WORDS = 2000  # distinct ones; the most frequent stay
MAX_WHOLE_WORDS = 30_000  # in a bag that is `completed`
_ENTRY = np.dtype([("word", "<u4"), ("count", "u1")])
_PACKED = struct.Struct("<IB")  # the same, which is quicker for a few words
_BETWEEN = bytes(_ENTRY.itemsize)  # no word has a count of 0
_FEW_WORDS = 250  # distinct ones; in a longer text, a few sentences weigh little
_MAX_SENTENCES = 16
_MIN_SENTENCE = 3  # distinct words

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins its endings to its words.
_UNSPACED = "\u0e00-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
# `\w` leaves out loose accents and the vowel signs of the Indic scripts, which are part of a word's spelling.
_SIGNS = "\u0300-\u036f\u0900-\u0963\u0970-\u0dff"
# What a word may be written with or without.
_OPTIONAL = re.compile(
    "[\u00ad\u034f\u061c\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff"  # soft hyphens, joiners and other unseen marks
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew's points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed"  # Arabic's, and tatweel
    "\u0730-\u074a]"  # Syriac's
    "|(?<=[\u0400-\u04ff])[\u0300\u0301]"  # stress in Cyrillic
)
# Alef with a hamza or a wasla is often written bare, and the two Cyrillic letters are stressed vowels.
_PLAIN_LETTERS = {"أ": "ا", "إ": "ا", "آ": "ا", "ٱ": "ا", "ѐ": "е", "ѝ": "и"}
_MARKED_LETTER = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"[\w{_SIGNS}]{{2,40}}")


def words(text: str) -> list[str]:
    """Split a text into words. Where a script shows no word borders, each pair of characters counts as one."""
    pairs = []
    if not text.isascii():
        text = _OPTIONAL.sub("", unicodedata.normalize("NFKC", text))
        text = _MARKED_LETTER.sub(lambda letter: _PLAIN_LETTERS[letter[0]], text)
        pairs = [run[at : at + 2] for run in _RUN.findall(text) for at in range(max(len(run) - 1, 1))]
        text = _RUN.sub(" ", text) if pairs else text
    return _WORD.findall(text.casefold()) + pairs


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def name_alike(name: str, other: str) -> bool:
    """Whether two names are of one thing: they have most of their words in common."""
    these, those = set(words(name)), set(words(other))
    return 2 * len(these & those) > max(len(these), len(those))


def bag(text: str, less: str = "") -> bytes:
    """Count a text's words, but not those of its part `less`. Texts with the same words give the same bytes."""
    counted = Counter(words(text))
    counted -= Counter(words(less))
    kept = dict(counted.most_common(MAX_WORDS)) if len(counted) > MAX_WORDS else counted
    entries = np.empty(len(kept), _ENTRY)
    entries["word"] = list(map(zlib.crc32, map(str.encode, kept)))
    entries["count"] = np.minimum(list(kept.values()), 255)
    return entries[entries["word"].argsort()].tobytes()


def completed(bag: bytes, text: str) -> bytes:
    """Add to a bag, once each, the words of a text that it lacks. Numbers are left out, since counters change."""
    counts = dict(_PACKED.iter_unpack(bag))
    for word in dict.fromkeys(words(text)):
        if len(counts) < MAX_WHOLE_WORDS and not word.isdigit():
            counts.setdefault(zlib.crc32(word.encode()), 1)
    return b"".join(_PACKED.pack(*entry) for entry in sorted(counts.items()))


def by_sentence(sentences: list[str], whole: bytes) -> bytes:
    """A bag for each of the first and the last sentences of a text, if `whole`, its own bag, is small."""
    if size(whole) > _FEW_WORDS:
        return b""
    first = _MAX_SENTENCES // 4
    bags = map(bag, [*sentences[:first], *sentences[first:][first - _MAX_SENTENCES :]])
    return _BETWEEN.join(one for one in bags if size(one) >= _MIN_SENTENCE)


def separate(bags: bytes) -> list[bytes]:
    """The bags that `by_sentence` joined."""
    return [one for one in bags.split(_BETWEEN) if len(one) % _ENTRY.itemsize == 0]


def subtract(whole: bytes, parts: list[bytes]) -> bytes:
    """A bag without the words of some parts of its text."""
    counts = dict(_PACKED.iter_unpack(whole))
    for word, count in _PACKED.iter_unpack(b"".join(parts)):
        counts[word] = counts.get(word, 0) - count
    return b"".join(_PACKED.pack(word, count) for word, count in counts.items() if count > 0)


def common(one: bytes, other: bytes) -> int:
    """The number of words that two bags share."""
    return size(one + other) - len(np.unique(np.frombuffer(one + other, _ENTRY)["word"]))


def size(bag: bytes) -> int:
    """The number of distinct words in a bag."""
    return len(bag) // _ENTRY.itemsize


def unpacked(bags: list[bytes]) -> tuple[Ints, Ints, Ints]:
    """Concatenate bags. Return the size of each, and the hashes and counts of all."""
    entries = np.frombuffer(b"".join(bags), _ENTRY)
    return np.fromiter(map(size, bags), np.int64, len(bags)), entries["word"], entries["count"]
