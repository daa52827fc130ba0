"""A page's main content as paragraphs, which its sentences, its summary and its role are all read from."""

from typing import NamedTuple

from bs4 import Tag

from recommender.catalog.document import Ancestry, Document
from recommender.catalog.regions import Region

_MAX_PARAGRAPHS = 20_000
_MAX_TERM = 1000
_LINK_LIST_SHARE = 0.6


class Paragraph(NamedTuple):
    tag: Tag
    text: str
    linked: int  # characters within links to other pages
    hrefs: list[str]  # of those links
    start: Ancestry  # of its first words

    @property
    def is_prose(self) -> bool:
        """Whether it is running text, and not mostly links."""
        return self.linked < len(self.text) * _LINK_LIST_SHARE


def paragraphs_of(document: Document) -> list[Paragraph]:
    found: list[Paragraph] = []
    for block in document.blocks:
        pieces = [pair for pair in block.pieces if pair[1].zone.region is Region.CONTENT]
        if not (text := " ".join("".join([piece for piece, _ in pieces]).split())):
            continue
        links = [(piece, context.link) for piece, context in pieces if context.link and context.link[0] != "#"]
        linked, hrefs = sum(len(piece.strip()) for piece, _ in links), [href for _, href in links]
        # A definition stays with its term, as a cell does with its row, so that a number keeps its label.
        if block.tag.name == "dd" and found and found[-1].tag.name == "dt" and len(found[-1].text) < _MAX_TERM:
            term = found.pop()
            found.append(
                Paragraph(term.tag, f"{term.text} {text}", term.linked + linked, term.hrefs + hrefs, term.start)
            )
        else:
            found.append(Paragraph(block.tag, text, linked, hrefs, pieces[0][1]))
        if len(found) == _MAX_PARAGRAPHS:
            break
    return found
