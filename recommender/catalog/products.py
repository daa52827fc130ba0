"""What a product's page offers: its price, whether it can be had, and the product of which it is a colour or a size."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from bs4 import Tag

from recommender.catalog.document import Document, attribute, inside, meta_name, text_in
from recommender.catalog.events.cues import Cue
from recommender.catalog.events.language import fold
from recommender.catalog.page import Price
from recommender.catalog.paragraphs import Paragraph
from recommender.catalog.regions import Region
from recommender.catalog.structured import Thing, short, things
from recommender.catalog.teasers import Teasers

_TYPES = re.compile(r"\w*Product|Product(?:Group|Model)|Book|Car|Vehicle")
_ARTICLE_TYPES = re.compile(r"\w*(?:Article|BlogPosting)")
# The values of schema.org and of Open Graph, without case and spaces.
_GONE = frozenset({"outofstock", "soldout", "discontinued", "oos"})
_MOST_OFFERS = 200
_LABEL = 80  # characters; a longer text is prose
_AMOUNT = re.compile(r"(\d{1,12}|[1-9]\d{0,2}(?:([ .,'’])\d{3}){1,3})(?:(?!\2)[.,](\d{1,2}))?", re.A)
_CURRENCY_OF_SIGN = {"£": "GBP", "€": "EUR", "₹": "INR", "zł": "PLN", "Kč": "CZK", "US$": "USD", "R$": "BRL"}
_SIGN = r"[$£€¥₹₩₽₺]|[A-Z]{1,2}\$|zł|Kč|kr\.?|円|[A-Z]{3}"
_MONEY = re.compile(rf"(?P<before>{_SIGN})? ?(?P<amount>\d[\d .,'’]{{0,20}}?) ?(?P<after>{_SIGN})?")
_HAS_MONEY = re.compile(r"(?:[$£€¥₹₩₽₺]|\b(?:USD|EUR|GBP|CHF)) ?\d|\d ?(?:[$€₽₺円]|(?:zł|Kč|kr|USD|EUR|GBP|CHF)\b)")
_STOCK_NAME = re.compile("stock|availab")
_BUY_NAME = re.compile(r"add.?to.?(?:cart|basket|bag)|(?:cart|basket)/add", re.I)
_BUY = Cue("""
    add to cart, add to basket, add to bag, buy now, pre-order, in den warenkorb, ajouter au panier, añadir al carrito,
    agregar al carrito, adicionar ao carrinho, aggiungi al carrello, in winkelwagen, dodaj do koszyka, в корзину,
    カートに入れる, 加入购物车""")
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
    r"(?:\W|sorry|availability|stock|status|this|that|the|product|item|model|it|is|has|been|now|currently|temporarily"
    r"|online|and|dieser|artikel|ist|derzeit|leider|ce|produit|article|est|n.est|actuellement|en|este|producto|está)*+",
    re.I,
)


class Product(NamedTuple):
    price: Price | None
    is_sold_out: bool
    group: str  # the same on the pages of all its colours and sizes, where they say so


def product_of(document: Document, paragraphs: list[Paragraph], teasers: Teasers, title: str) -> Product | None:
    """Return None unless the page is that of one product."""
    meta = {meta_name(tag): attribute(tag, "content")[:200] for tag, _ in document.named("meta")}
    stated = {name.partition(":")[2]: value for name, value in meta.items() if name.startswith(("og:", "product:"))}
    shown = _Shown(document, paragraphs, teasers)
    # A review marks up what it reviews.
    if not shown.is_on_sale and any(things(document, _ARTICLE_TYPES.fullmatch)):
        return None
    marked = _own_product(document, title, shown.has_price)
    offers = list(islice(_offers(marked), _MOST_OFFERS)) if marked else []
    is_stated = "price:amount" in stated or (stated.get("type", "").startswith("product") and shown.is_on_sale)
    if not (marked or is_stated or shown.is_product):
        return None

    states = [offer.text("availability") for offer in offers] or [stated.get("availability", "")]
    gone = [re.sub(r"[\W_]", "", short(state)).lower() in _GONE for state in states]
    # Themes keep a hidden "Sold out" badge on every page, so against markup only a plain sign counts.
    is_sold_out = all(gone) or shown.is_plainly_sold_out or (shown.is_sold_out and not any(states))
    prices = {_price_of(offer) for offer, is_gone in zip(offers, gone, strict=False) if not is_gone}
    if not offers and "price:amount" in stated:
        prices = {_price(stated["price:amount"], stated.get("price:currency", ""))}
    elif not offers:
        prices = shown.prices()
    # Where sizes cost differently, no one price is the product's.
    price = prices.pop() if len(prices) == 1 and not is_sold_out else None
    return Product(price, is_sold_out, (_group(marked) if marked else "") or stated.get("item_group_id", ""))


def _own_product(document: Document, title: str, has_price: bool) -> Thing | None:
    """Listings and related boxes mark up other pages' products, and some sites mark up their own on every page."""
    found = list(islice(things(document, _TYPES.fullmatch), _MOST_OFFERS))
    found = [one for one in found if one.region in (None, Region.CONTENT, Region.WIDGET, Region.OUTSIDE)]
    found = [one for one in found if one.types != ["Book"] or one.things("offers")]
    titles = tuple(map(fold, (title, *(text_in(tag) for tag, _ in islice(document.named("h1"), 3)))))
    named = [one for one in found if (name := fold(one.text("name"))) and any(own.startswith(name) for own in titles)]
    if named:
        return max(named, key=lambda one: (any(_offers(one)), len(one.text("name"))))
    found = [one for one in found if one.things("hasVariant")] or found
    return found[0] if len(found) == 1 and (has_price or fold(found[0].text("name")).startswith(titles)) else None


def _offers(product: Thing) -> Iterator[Thing]:
    for one in (product, *product.things("hasVariant")):
        for offer in one.things("offers"):
            yield from offer.things("offers") or [offer]


def _price_of(offer: Thing) -> Price | None:
    if "0" < offer.text("priceValidUntil")[:10] < datetime.now(UTC).date().isoformat():
        return None
    if (low := offer.text("lowPrice")) and not offer.text("price"):
        return _price(low, offer.text("priceCurrency")) if low == offer.text("highPrice") else None
    # A specification with a type is a list price or the like, which nobody pays.
    specified = (one for one in offer.things("priceSpecification") if not one.text("priceType"))
    source = next((one for one in (offer, *specified) if one.text("price")), offer)
    return _price(source.text("price"), source.text("priceCurrency") or offer.text("priceCurrency"))


def _price(text: str, currency: str) -> Price | None:
    """Return None for what can be read in two ways, such as 1.299, and for 0, which shops give for "on request"."""
    if not (money := _MONEY.fullmatch(text.strip())) or not (number := _AMOUNT.fullmatch(money["amount"])):
        return None
    sign = money["before"] or money["after"] or ""
    currency = currency.strip().upper() or _CURRENCY_OF_SIGN.get(sign, sign)
    amount = re.sub(r"\D", "", number[1]) + (f".{number[3]:0<2}" if number[3] else "")
    is_ambiguous = number[2] == "." and not number[3]
    is_valid = re.fullmatch("[A-Z]{3}", currency) and Decimal(amount) and not is_ambiguous
    return Price(amount, currency) if is_valid else None


def _group(product: Thing) -> str:
    groups = (*product.things("isVariantOf"), product)
    named = (group.text("productGroupID") or group.text("inProductGroupWithID") for group in groups)
    return next(filter(None, named), product.text("isVariantOf"))[:200]


class _Shown:
    """What a visitor sees of the page's own product, apart from the cards of others."""

    def __init__(self, document: Document, paragraphs: list[Paragraph], teasers: Teasers) -> None:
        controls = (
            (tag, text_in(tag) or attribute(tag, "value"))
            for tag, context in islice(document.named("button", "input"), _MOST_OFFERS)
            if (context.zone.parent if tag.name == "button" and context.zone.parent else context).region.in_main
            and (tag.name == "button" or attribute(tag, "type") == "submit")
            and not teasers.hold(tag)
        )
        buttons = list(controls)
        buying = [tag for tag, text in buttons if _BUY.within(text) or _BUY_NAME.search(_names(tag))]
        own = (one for at, one in enumerate(paragraphs) if len(one.text) <= _LABEL and at not in teasers.in_cards)
        labels = islice((one for one in own if one.is_prose and not one.start.code), _MOST_OFFERS)
        self._labels = [one for one in labels if not teasers.hold(one.tag)]
        self.has_price = bool(_HAS_MONEY.search("\n".join(one.text for one in self._labels)))
        on_stock = [one for one in self._labels if _STOCK_NAME.search(_names(one.tag))]
        signs = (one for one in (self._labels if self.has_price else ()) if one.start.heading != 1)

        self._can_buy = sum("disabled" not in tag.attrs for tag in buying)
        has_one = len({_form(tag) for tag in buying}) == 1
        self.is_plainly_sold_out = any(_says_sold_out(text) for _, text in buttons) and not self._can_buy
        self.is_plainly_sold_out |= any(_says_sold_out(one.text) for one in on_stock[:1])
        self.is_sold_out = not self._can_buy and any(_says_sold_out(one.text) for one in signs)
        self.is_on_sale = self.has_price and has_one
        self.is_product = self.is_on_sale or self.is_plainly_sold_out or self.is_sold_out

    def prices(self) -> set[Price | None]:
        """Those in elements whose class calls them the price, beside the one button that buys."""
        priced = (one for one in self._labels if self.is_on_sale and "price" in _names(one.tag).lower())
        return {_price(one.text, "") for one in priced if not _is_struck(one.tag)}


def _says_sold_out(text: str) -> bool:
    return len(text) <= _LABEL and _SOLD_OUT.within(text) and all(map(_FILLER.fullmatch, _SOLD_OUT.around(text)))


def _is_struck(tag: Tag) -> bool:
    is_old = re.search("old|was|compare|regular|list|rrp|unit|ship", _names(tag).lower())
    return bool(is_old) or any(isinstance(node, Tag) and node.name in ("s", "del") for node in inside(tag))


def _names(tag: Tag) -> str:
    return " ".join(attribute(tag, name)[:200] for name in ("class", "id", "name"))


def _form(tag: Tag) -> int:
    return id(next((box for box in tag.parents if box.name == "form"), tag.parent))
