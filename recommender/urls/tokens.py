"""Recognising tokens, e-mail addresses and personal numbers by their shape, in a URL or in any other text."""

import re

# These are searched for, so none begins with an open repeat, which would take quadratic time on a long text.
EMAIL = re.compile(
    r"(?<![^\s,;:|=/<(])[^\s,;:|=/<(]+(?:@|%40|%2540)(?!\dx\.)[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}"  # not logo@2x.png
)
SIGNED = re.compile(
    r"eyJ[\w.-]{8,}"  # base64 of a JSON object: JWT and its kin
    r"|[\w=+-]{8}--[0-9a-f]{32,}"  # Rails
    r"|[\w-][.:][\w-]{5,8}[.:](?=[\w-]*[A-Z])(?=[\w-]*[a-z])[\w-]{27,}$"  # Django, itsdangerous
)
UUID = re.compile(r"[\da-f]{8}(?:[-_][\da-f]{4}){3}[-_][\da-f]{12}", re.I)
_HEX = re.compile(r"(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{12,}", re.I)
_PIECE = re.compile(r"[A-Za-z\d]+", re.A)
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_VOWEL = re.compile(r"[aeiouy]", re.I)
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}|q[^uail]|[jvxz][^aeiouy]{2}|[^aeiouy][jqx][^aeiouy]", re.I)
_DIGIT_INSIDE = re.compile(r"[A-Za-z]\d+[A-Za-z]")
_MIXED = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d]{8,}")
_LONG_PIECE = re.compile(r"[A-Za-z\d]{20}")
SHORTEST_RANDOM = 12

_ENDING = re.compile(r"\.[A-Za-z]{2,5}$")
_GROUPED_DIGITS = re.compile(r"\d(?:[-+._ ()]{0,2}\d){8,}")
_NO_PERSON = re.compile(
    r"(?:19|20)\d\d([-._])[01]\d\1[0-3]\d.*|(?:19|20)\d\d[01]\d[0-3]\d[-_]?[0-2]\d[0-5]\d[0-5]\d"  # a date and more
    r"|\d\.(?:19|20)\d{6}"  # a dated version
    r"|(?:\d{4}[-_])+(?:19|20)\d\d"  # years
    r"|97[89](?:-?\d){10}"  # an ISBN
)
_PERSONAL_NUMBER = re.compile(
    r"(?<![\dA-Za-z])(?:\d{3}\)?[-. ]{1,2}\d{2,3}[-. ]\d{4}"  # a North American phone or social security number
    r"|[A-Z]{2}\d{6}[A-D]|[XYZ\d]\d{7}-?[A-Z]|[A-Z]{5}\d{4}[A-Z]|[STFGM]\d{7}[A-Z]"  # Britain, Spain, India, Singapore
    r"|[A-Z]{2}\d\d[A-Z]{4}\d{7,}"  # an IBAN that names its bank
    r")(?![\dA-Za-z])|^\+\d[-. \d]{6}"
)


def is_random(text: str) -> bool:
    """Whether a text holds a long run of random characters."""
    if len(text) < SHORTEST_RANDOM:
        return False
    pieces = _PIECE.findall(text)
    if UUID.search(text) or any(map(_HEX.fullmatch, pieces)):
        return True
    # Dashes cut a token into short pieces, but letters, digits and case still alternate all along it.
    if len(_RUN.findall(text)) - len(pieces) >= max(6, len(text) / 3.5) and _DIGIT_INSIDE.search(text):
        return True
    return sum(len(piece) for piece in pieces if _is_jumble(piece)) >= SHORTEST_RANDOM


def _is_jumble(piece: str) -> bool:
    runs = _RUN.findall(piece)
    if len(piece) >= 20 and len(runs) > 3 and sum(map(str.isdigit, runs)) > 1:
        return True
    if len(runs) < 3:
        # Long compounds have their clusters of consonants too, but more vowels between them.
        letters = max(runs, key=len)
        if len(letters) < 16 or letters.isdigit():
            return False
        clusters = len(_UNSPEAKABLE.findall(letters))
        return clusters > 1 and clusters * 8 + len(letters) > len(_VOWEL.findall(letters)) * 5
    words = [run for run in runs if len(run) > 1 and _is_speakable(run)]
    in_words = sum(len(word) for word in words if len(word) > 2 or word.istitle())
    digits = sum(len(run) for run in runs if run.isdigit())
    return in_words * 4 < (len(piece) - digits // 2) * 3 and (len(runs) > 3 or in_words * 2 < len(piece) - digits)


def is_jumbled(text: str) -> bool:
    """Whether letters, digits and case alternate as they do in a token. It errs more than `is_random`."""
    pieces = _PIECE.findall(text)
    changes = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", text)) - len(pieces)
    return len(text) >= 6 and changes >= 2 and changes * 6 >= sum(map(len, pieces)) and not _is_words(text)


def may_be_token(text: str) -> bool:
    """Whether a text may be a token, though it be short. Ask this only where one is expected."""
    return is_jumbled(text) or bool((is_code(text) or _LONG_PIECE.search(text)) and not _is_words(text))


def is_code(text: str) -> bool:
    """Whether a text is eight or more letters and digits, with some of each."""
    return bool(_MIXED.fullmatch(text))


def _is_words(text: str) -> bool:
    """Whether a text is mostly several words, as the name of a class is."""
    runs = _RUN.findall(text)
    words = [len(run) for run in runs if len(run) > 2 and run[1].islower() and _is_speakable(run)]
    if len(words) < 2 or max(words) < 5 or sum(map(str.isdigit, runs)) > 1 or runs[-1].isdigit():
        return False
    return sum(words) * 4 >= sum(map(len, runs)) * 3


def _is_speakable(run: str) -> bool:
    return bool(_VOWEL.search(run)) and not _UNSPEAKABLE.search(run)


def is_personal_number(text: str) -> bool:
    """Whether a text may be a phone, card or identity number. A long number that ends a title is an article's."""
    text = _ENDING.sub("", text)
    if _PERSONAL_NUMBER.search(text):
        return True
    number = _GROUPED_DIGITS.search(text)
    return number is not None and not _NO_PERSON.fullmatch(number[0]) and len(re.findall(r"[^\W\d_]{2,}", text)) < 3
