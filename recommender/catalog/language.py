"""The language of one page: what its markup declares, unless its text clearly shows another.

Stop words settle most paragraphs. The model, which takes 70 MB, is loaded only when one seems to be in another
language than expected.
"""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import chain
from typing import Any

import stopwordsiso
from py3langid import langid

from recommender.catalog.document import Document, attribute
from recommender.catalog.editions import kin, primary
from recommender.catalog.main_text import Paragraph
from recommender.catalog.page import About
from recommender.catalog.words import words

_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z\d]{2,8})*")
_NOT_LATIN = re.compile(r"[^\x00-\u036f\u1e00-\u1eff]")
_SAMPLE, _SAMPLE_LENGTH = 8, 300  # paragraphs, and characters of each
_MIN_LENGTH = 40  # of a paragraph, in bytes
_MIN_WORDS = 8  # of a page
_STOP_WORD_SHARE = 0.15
_CONFIDENCE = 0.8
_TRANSLATED_SHARE = 0.25
_CLEAR_SHARE = 2 / 3
# Placeholder text is taken for Latin, and code for no language.
_NO_LANGUAGE = frozenset({"la", "zxx"})


def language_of_page(document: Document, paragraphs: list[Paragraph], title: str, header: str) -> About:
    """Return a record with the fields for language set. `header` is the response's Content-Language."""
    prose = [one for one in paragraphs if _is_running_text(one)]
    sample = prose[:: -(-len(prose) // _SAMPLE) or 1]
    declared = _normal(document.language)
    inner = _of_content([*[one for one in paragraphs if one.start.heading][:1], *sample] or paragraphs[:_SAMPLE])
    stated = inner or _valid(declared or _normal(header))
    texts = [one.text[:_SAMPLE_LENGTH] for one in sample]
    written = _of_text(texts, title, primary(stated))
    # English is what is left where a translation stops, and nobody declares another language by default.
    is_doubtful = written == "en" and stated and (inner or sum(map(len, texts)) < _SAMPLE_LENGTH)
    language = written if written and kin(written) != kin(stated) and not is_doubtful else stated
    declared, is_marked = "" if declared == language else declared, bool(inner) and inner == language
    return About(language=language, declared=declared, written=written, is_marked=is_marked)


def _normal(tag: str) -> str:
    return tag[:35].strip().lower().replace("_", "-")


def _valid(tag: str) -> str:
    return tag if _TAG.fullmatch(tag) else ""


def _is_running_text(paragraph: Paragraph) -> bool:
    start = paragraph.start
    is_aside = start.quoted or start.byline or start.form or paragraph.tag.name == "pre"
    return not is_aside and paragraph.is_prose and len(paragraph.text[:_MIN_LENGTH].encode()) >= _MIN_LENGTH


def _of_content(paragraphs: list[Paragraph]) -> str:
    """The language that elements below <html> declare for nearly all of the paragraphs, or ""."""

    def declared(paragraph: Paragraph) -> str:
        around = (tag for tag in chain([paragraph.tag], paragraph.tag.parents) if tag.name != "html")
        return next(filter(None, (attribute(tag, "lang") or attribute(tag, "xml:lang") for tag in around)), "")

    tag, count = (Counter(map(declared, paragraphs)).most_common(1) or [("", 0)])[0]
    return _valid(_normal(tag)) if count > _CLEAR_SHARE * len(paragraphs) else ""


def _of_text(texts: list[str], title: str, stated: str) -> str:
    """The language that most of the text is in, or "". A page that is partly translated from English counts as done."""
    expected = stated or "en"
    counts = Counter[str]()
    for text in texts:
        found = words(text)
        counts[_identify(text, found, expected)] += len(found)
    total = counts.total()
    del counts[""]
    if counts.total() < max(_MIN_WORDS, total / 2):
        return ""
    if stated != "en" and counts["en"]:
        other = max(counts.keys() - {"en"}, key=lambda language: (counts[language], language), default="")
        if counts[other] >= _TRANSLATED_SHARE * total:
            return other
        if (titled := _identify(title, words(title), expected)) not in ("", "en"):
            return titled
    language, count = counts.most_common(1)[0]
    # The model takes a language that it does not know for a neighbour.
    is_known = language in (expected, "en") or kin(expected) in map(kin, _model().labels)
    return language if is_known and count >= _CLEAR_SHARE * counts.total() else ""


def _identify(text: str, found: list[str], expected: str) -> str:
    """The language of a paragraph with the words `found`, or "". Names, code and made-up words have no stop words."""
    users = _stop_words()
    counts = Counter(language for word in set(found) for language in users.get(word, ()))
    most = max(counts.values(), default=0)
    is_sentence = most >= max(2, _STOP_WORD_SHARE * len(set(found)))
    if is_sentence and counts[expected] == most:
        return expected
    if not is_sentence and 2 * sum(bool(_NOT_LATIN.match(word)) for word in found) <= len(found):
        return ""
    chances = defaultdict[str, float](float)
    for language, chance in _model().rank(text)[:5]:
        chances[kin(language)] += chance
    language = max(chances, key=chances.__getitem__)
    return language if chances[language] >= _CONFIDENCE and language not in _NO_LANGUAGE else ""


@cache
def _stop_words() -> dict[str, list[str]]:
    """For each stop word, the languages that have it."""
    users = defaultdict[str, list[str]](list)
    for language in stopwordsiso.langs():
        for word in set(words(" ".join(word for word in stopwordsiso.stopwords(language) if " " not in word))):
            users[word].append(language)
    return users


@cache
def _model() -> Any:
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
