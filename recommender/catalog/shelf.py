"""What a visitor sees of a page's own product: its buttons, its price, and whether it is said to be sold out."""

import re
from itertools import chain, islice

from bs4 import Tag

from recommender.catalog.document import Ancestry, Document, attribute, inside, text_in
from recommender.catalog.events.cues import Cue
from recommender.catalog.money import MONEY, price_in
from recommender.catalog.page import Price
from recommender.catalog.paragraphs import Paragraph
from recommender.catalog.teasers import Teasers
from recommender.urls.vocabulary import WORDS

_MOST = 200  # buttons, links or labels
_LABEL = 80  # characters; a longer text is prose
_STOCK_CLASS = re.compile(r"(?:^| )(?:(?:product[-_]+)?(?:stock|availability)(?:[-_]status)?|out-?of-?stock)(?: |$)")
_HIDDEN_CLASS = re.compile(r"(?:^| )(?:hide|(?:\w+-)?hidden|d-none|sr-only)(?: |$)")
_OTHER_PRICE = re.compile("old|was|compare|regular|list|rrp|unit|ship|deliver|sav|discount|month")
_OF_GOODS = re.compile(r"stock|sold|\b(?:this|the) (?:product|item)\b", re.I)
# What follows one of these is advice, as in "Sold out. Email me when it is back."
_PAUSE = re.compile(r"[.!] | [-–—|] ")
_BUY_NAME = re.compile(r"add.?to.?(?:cart|basket|bag)|(?:cart|basket)/add", re.I)
_BUY = Cue(WORDS["buy"] + ", pre-order")
_SOLD_OUT = Cue("""
    sold out, sold-out, out of stock, out-of-stock, not in stock, unavailable, not available, no longer available,
    no longer sold, no longer made, discontinued, ausverkauft, nicht vorrätig, nicht auf lager, nicht lieferbar,
    nicht verfügbar, nicht mehr lieferbar, nicht mehr verfügbar, épuisé*, rupture de stock, indisponible,
    plus disponible, agotad*, sin stock, no disponible, descatalogad*, esgotad*, fora de estoque, indisponível,
    esaurit*, non disponibile, uitverkocht, niet op voorraad, niet leverbaar, wyprzedan*, niedostępn*,
    brak w magazynie, slut i lager, slutsåld, нет в наличии, распродан*, 売り切れ, 在庫切れ,
    在庫なし, 缺货, 售罄, 품절""")
# What may stand around such words when they speak of the product as a whole, and not of one size or of a service.
_FILLER = re.compile(
    r"(?:\W|(?:sorry|availability|stock|status|this|that|the|product|item|model|it|is|has|been|now|currently"
    r"|temporarily|online|and|sale|we|are|re|diese[rs]|artikel|produkt|ist|derzeit|zurzeit|momentan|leider|cet?"
    r"|produit|article|n|est|actuellement|en|este|producto|esta)\b)*+"
)


class Shelf:
    """The cards of other products are left aside."""

    def __init__(self, document: Document, paragraphs: list[Paragraph], teasers: Teasers) -> None:
        def is_own(tag: Tag, context: Ancestry) -> bool:
            # A button is a hidden zone, so the one around it tells where it stands.
            zone = context.zone.parent if tag.name == "button" and context.zone.parent else context.zone
            return zone.region.in_main and not teasers.hold(tag)

        controls = (pair for pair in islice(document.named("button", "input"), _MOST) if _is_button(pair[0]))
        buttons = [(tag, text_in(tag) or attribute(tag, "value")) for tag, context in controls if is_own(tag, context)]
        self._buying = [tag for tag, text in buttons if _BUY.within(text) or _BUY_NAME.search(_names(tag))]
        short = [one for at, one in enumerate(paragraphs) if len(one.text) <= _LABEL and at not in teasers.in_cards]
        self._labels = [
            one for one in islice((one for one in short if not one.start.code), _MOST) if not teasers.hold(one.tag)
        ]
        self.amounts = set(MONEY.findall("\n".join(one.text for one in self._labels if one.is_prose)))
        self.is_on_sale = bool(self.amounts) and len(set(map(_form, self._buying))) == 1

        # A page with no price may be about anything, so there the words must be those of a shop.
        texts = [(one.tag, one.text) for one in self._labels if one.is_prose and one.start.heading != 1]
        shown = [
            pair for pair in (*buttons, *texts) if self.amounts or _OF_GOODS.search(f"{pair[1]} {_names(pair[0])}")
        ]
        signs = [(tag, text) for tag, text in shown if _says_sold_out(text) and not _is_hidden(tag)]
        can_buy = bool(signs) and (
            any("disabled" not in tag.attrs and not _says_sold_out(text_in(tag)) for tag in self._buying)
            or any(
                _BUY.is_all_of(text_in(tag))
                for tag, context in islice(document.named("a"), _MOST)
                if is_own(tag, context)
            )
        )
        has_stock_line = any(_STOCK_CLASS.search(_names(tag)) for tag, _ in signs)
        self.is_sold_out = has_stock_line or (not can_buy and any(self._is_of_the_whole(*sign) for sign in signs))
        # Themes keep a "Sold out" badge on every page, and hide it by a style sheet.
        self.is_surely_sold_out = not can_buy and (has_stock_line or any(_is_button(tag) for tag, _ in signs))

    def prices(self) -> set[Price | None]:
        """Those in elements whose class calls them the price, beside the one button that buys."""
        priced = (one for one in self._labels if self.is_on_sale and "price" in _names(one.tag).lower())
        return {price_in(one.text) if _is_one_text(one.tag) else None for one in priced if not _is_other_price(one)}

    def _is_of_the_whole(self, tag: Tag, text: str) -> bool:
        if _is_button(tag):
            return True
        # In a list of dishes or dates, the words are about one of them.
        rows = [box for box in chain([tag], islice(tag.parents, 1)) if box.name in ("li", "tr")]
        if any(MONEY.search(text_in(row)) for row in rows):
            return False
        return bool(self.amounts) or "this " in text.lower()


def _says_sold_out(text: str) -> bool:
    text = _PAUSE.split(MONEY.sub("", text), 1)[0]
    return _SOLD_OUT.within(text) and all(map(_FILLER.fullmatch, _SOLD_OUT.around(text)))


def _is_button(tag: Tag) -> bool:
    return tag.name == "button" or (tag.name == "input" and attribute(tag, "type") == "submit")


def _is_hidden(tag: Tag) -> bool:
    return any(_HIDDEN_CLASS.search(_names(box)) for box in chain([tag], islice(tag.parents, 2)))


def _is_other_price(label: Paragraph) -> bool:
    tags = [label.tag, *(node for node in inside(label.tag) if isinstance(node, Tag))]
    return label.start.struck or any(
        tag.name in ("s", "del") or _OTHER_PRICE.search(_names(tag).lower()) for tag in tags
    )


def _is_one_text(tag: Tag) -> bool:
    """Whether its digits stand together. Cents in an element of their own would be read as part of the whole."""
    return sum(isinstance(node, str) and any(map(str.isdigit, node)) for node in inside(tag)) == 1


def _names(tag: Tag) -> str:
    return " ".join(attribute(tag, name)[:200] for name in ("class", "id", "name"))


def _form(tag: Tag) -> int:
    return id(next((box for box in tag.parents if box.name == "form"), tag.parent))
