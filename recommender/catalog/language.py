"""The language of one page."""

import re

from recommender.catalog.document import Document
from recommender.catalog.paragraphs import Paragraph

_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z\d]{2,8})*")


def language_tag(document: Document, paragraphs: list[Paragraph], header: str) -> str:
    """Return the tag in lower case, or "". `header` is the response's Content-Language."""
    tag = _TAG.fullmatch((document.language or header)[:35].strip().lower().replace("_", "-"))
    return tag[0] if tag else ""
