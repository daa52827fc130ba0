"""Reading a product's page: its price, its availability, and its group of colours and sizes."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from itertools import chain, islice

from bs4 import Tag
from msgspec.structs import replace

from recommender.catalog.document import Ancestry, Document, attribute, inside, lineage, meta_name, text_in
from recommender.catalog.events.cues import Cue
from recommender.catalog.main_text import Paragraph
from recommender.catalog.page import ALREADY, About, Price, Role
from recommender.catalog.regions import Region
from recommender.catalog.structured import Thing, short, things
from recommender.catalog.teasers import Teasers
from recommender.catalog.words import name_alike
from recommender.urls.vocabulary import WORDS

_AMOUNT = re.compile(r"(\d{1,12}|[1-9]\d{0,2}(?:([ .,'’])\d{3}){1,3})(?:(?!\2)[.,](\d{1,2})(?:(?<=\d\d)00+)?)?", re.A)
_CURRENCY_OF_SIGN = {"£": "GBP", "€": "EUR", "₹": "INR", "zł": "PLN", "Kč": "CZK", "US$": "USD", "R$": "BRL"}
_SIGN = r"[$£€¥₹₩₽₺]|[A-Z]{1,2}\$|zł|Kč|kr\.?|円|[A-Z]{3}"
_WHOLE = re.compile(rf"(?P<before>{_SIGN})? ?(?P<amount>\d[\d .,'’]{{0,20}}?) ?(?P<after>{_SIGN})?")
_NUMBER = r"\d(?:[\d.,]{0,12}\d)?"
MONEY = re.compile(
    rf"(?:[$£€¥₹₩₽₺]|\b(?:USD|EUR|GBP|CHF)) ?{_NUMBER}|\b{_NUMBER} ?(?:[$£€¥₹₽₺円]|(?:zł|Kč|kr|USD|EUR|GBP|CHF)\b)"
)

_TYPES = re.compile(r"\w*Product|Product(?:Group|Model)|Book|Car|Vehicle")
_ARTICLE_TYPES = re.compile(r"\w*(?:Article|BlogPosting)")
# The values of schema.org and of Open Graph, without case and spaces.
_GONE = frozenset({"outofstock", "soldout", "discontinued", "oos"})
_MAX_PRODUCTS, _MAX_OFFERS = 50, 200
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


class BuyBox:
    """The visible buttons, price and stock labels of a page's own product. Other products' cards are ignored."""

    def __init__(self, document: Document, paragraphs: list[Paragraph], teasers: Teasers) -> None:
        def is_own(tag: Tag, context: Ancestry) -> bool:
            # A button is a hidden zone, so the one around it tells where it stands.
            zone = context.zone.parent if tag.name == "button" and context.zone.parent else context.zone
            return zone.region.in_main and not teasers.contain(tag)

        controls = (pair for pair in islice(document.named("button", "input"), _MOST) if _is_button(pair[0]))
        buttons = [(tag, text_in(tag) or attribute(tag, "value")) for tag, context in controls if is_own(tag, context)]
        self._buying = [tag for tag, text in buttons if _BUY.within(text) or _BUY_NAME.search(_names(tag))]
        short = [one for at, one in enumerate(paragraphs) if len(one.text) <= _LABEL and at not in teasers.in_cards]
        self._labels = [
            one for one in islice((one for one in short if not one.start.code), _MOST) if not teasers.contain(one.tag)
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
        self.is_sold_out = has_stock_line or (not can_buy and any(self._is_about_product(*sign) for sign in signs))
        # Themes keep a "Sold out" badge on every page, and hide it by a style sheet.
        self.is_surely_sold_out = not can_buy and (has_stock_line or any(_is_button(tag) for tag, _ in signs))

    def prices(self) -> set[Price | None]:
        """Those in elements whose class calls them the price, beside the one button that buys."""
        priced = (one for one in self._labels if self.is_on_sale and "price" in _names(one.tag).lower())
        return {price_in(one.text) if _is_one_text(one.tag) else None for one in priced if not _is_other_price(one)}

    def _is_about_product(self, tag: Tag, text: str) -> bool:
        if _is_button(tag):
            return True
        # In a list of dishes or dates, the words are about one of them.
        rows = [parent for parent in lineage(tag, 1) if parent.name in ("li", "tr")]
        if any(MONEY.search(text_in(row)) for row in rows):
            return False
        return bool(self.amounts) or "this " in text.lower()


def as_product(about: About, document: Document, box: BuyBox, name: str) -> About | None:
    """Add a product's facts to `about`, or return None unless the page, whose own title is `name`, is one product's."""
    meta = {meta_name(tag): attribute(tag, "content")[:200] for tag, _ in document.named("meta")}
    stated = {key.partition(":")[2]: value for key, value in meta.items() if key.startswith(("og:", "product:"))}
    # A review marks up what it reviews.
    reviews = (one.things("itemReviewed") for one in islice(things(document, "Review".__eq__), 1))
    is_article = any(things(document, _ARTICLE_TYPES.fullmatch)) or any(one.things("offers") for one in chain(*reviews))
    if is_article and not (box.is_on_sale or box.is_surely_sold_out):
        return None
    marked = _own_product(document, name, bool(box.amounts))
    if not (marked or stated.keys() & {"price:amount", "availability"} or box.is_on_sale or box.is_sold_out):
        return None

    offers = list(islice(_offers(marked), _MAX_OFFERS)) if marked else []
    states = [offer.text("availability") for offer in offers] or [stated.get("availability", "")]
    states = [re.sub(r"[\W_]", "", short(state)).lower() for state in states]
    if any(states):
        is_sold_out = _GONE.issuperset(states) or (states == ["instock"] and box.is_surely_sold_out)
    else:
        is_sold_out = box.is_sold_out
    if offers:
        prices = {_price_of(offer) for offer, state in zip(offers, states, strict=True) if state not in _GONE}
    elif "price:amount" in stated:
        prices = {price_in(stated["price:amount"], stated.get("price:currency", ""))}
    else:
        prices = box.prices()
    # Where sizes cost differently, no one price is the product's.
    price = prices.pop() if len(prices) == 1 and not is_sold_out else None
    group = (_group(marked) if marked else "") or stated.get("item_group_id", "")
    return replace(about, role=Role.PRODUCT, price=price, group=group, expires=ALREADY * is_sold_out)


def price_in(text: str, currency: str = "") -> Price | None:
    """Return None for what can be read in two ways, such as 1.299, and for 0, which shops give for "on request"."""
    if not (money := _WHOLE.fullmatch(text.strip())) or not (number := _AMOUNT.fullmatch(money["amount"])):
        return None
    sign = money["before"] or money["after"] or ""
    currency = currency.strip().upper() or _CURRENCY_OF_SIGN.get(sign, sign)
    amount = re.sub(r"\D", "", number[1]) + (f".{number[3]:0<2}" if number[3] else "")
    is_ambiguous = re.fullmatch(r"\d+\.\d{3}", money["amount"])
    is_valid = re.fullmatch("[A-Z]{3}", currency) and Decimal(amount) and not is_ambiguous
    return Price(amount, currency) if is_valid else None


def _own_product(document: Document, name: str, has_price: bool) -> Thing | None:
    """Listings and related boxes mark up other pages' products, and some sites mark up their own on every page."""
    found = list(islice(things(document, _TYPES.fullmatch), _MAX_PRODUCTS))
    found = [one for one in found if one.region in (None, Region.CONTENT, Region.WIDGET, Region.OUTSIDE)]
    found = [one for one in found if one.types != ["Book"] or one.things("offers")]
    if named := [one for one in found if one.text("name").casefold() == name.casefold()]:
        return next((one for one in named if one.things("offers") or one.things("hasVariant")), named[0])
    found = [one for one in found if one.things("hasVariant")] or found
    named = [one for one in found if name_alike(one.text("name"), name)]
    if len(named) == 1 and (len(found) == 1 or has_price):
        return named[0]
    return found[0] if len(found) == 1 and (has_price or not found[0].text("name")) else None


def _offers(product: Thing) -> Iterator[Thing]:
    for one in (product, *product.things("hasVariant")[:_MAX_OFFERS]):
        for offer in one.things("offers") or ([one] if one.text("price") else []):
            yield from offer.things("offers") or [offer]


def _price_of(offer: Thing) -> Price | None:
    if (low := offer.text("lowPrice")) and not offer.text("price"):
        return price_in(low, offer.text("priceCurrency")) if low == offer.text("highPrice") else None
    # A specification with a type is a list price or the like, which nobody pays.
    specified = (one for one in offer.things("priceSpecification") if not one.text("priceType"))
    source = next((one for one in (offer, *specified) if one.text("price")), offer)
    today = datetime.now(UTC).date().isoformat()
    if any("0" < last[:10] < today for last in (offer.text("priceValidUntil"), source.text("validThrough"))):
        return None
    return price_in(source.text("price"), source.text("priceCurrency") or offer.text("priceCurrency"))


def _group(product: Thing) -> str:
    groups = (*product.things("isVariantOf"), product)
    named = (group.text("productGroupID") or group.text("inProductGroupWithID") for group in groups)
    return next(filter(None, named), product.text("isVariantOf"))[:200]


def _says_sold_out(text: str) -> bool:
    text = _PAUSE.split(MONEY.sub("", text), 1)[0]
    return _SOLD_OUT.within(text) and all(map(_FILLER.fullmatch, _SOLD_OUT.around(text)))


def _is_button(tag: Tag) -> bool:
    return tag.name == "button" or (tag.name == "input" and attribute(tag, "type") == "submit")


def _is_hidden(tag: Tag) -> bool:
    return any(_HIDDEN_CLASS.search(_names(parent)) for parent in lineage(tag, 2))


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
    return id(next((parent for parent in tag.parents if parent.name == "form"), tag.parent))
