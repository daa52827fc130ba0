"""What a product's page offers: its price, whether it can be had, and the product of which it is a colour or a size."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from typing import NamedTuple

from recommender.catalog.document import Document, attribute, meta_name
from recommender.catalog.money import price_in
from recommender.catalog.page import Price
from recommender.catalog.regions import Region
from recommender.catalog.shelf import Shelf
from recommender.catalog.structured import Thing, short, things
from recommender.catalog.words import name_alike

_TYPES = re.compile(r"\w*Product|Product(?:Group|Model)|Book|Car|Vehicle")
_ARTICLE_TYPES = re.compile(r"\w*(?:Article|BlogPosting)")
# The values of schema.org and of Open Graph, without case and spaces.
_GONE = frozenset({"outofstock", "soldout", "discontinued", "oos"})
_MOST_PRODUCTS, _MOST_OFFERS = 50, 200


class Product(NamedTuple):
    price: Price | None
    is_sold_out: bool
    group: str  # the same on the pages of all its colours and sizes, where they say so


def product_of(document: Document, shelf: Shelf, name: str) -> Product | None:
    """Return None unless the page, whose own title or heading is `name`, is that of one product."""
    meta = {meta_name(tag): attribute(tag, "content")[:200] for tag, _ in document.named("meta")}
    stated = {key.partition(":")[2]: value for key, value in meta.items() if key.startswith(("og:", "product:"))}
    # A review marks up what it reviews.
    reviews = (one.things("itemReviewed") for one in islice(things(document, "Review".__eq__), 1))
    is_article = any(things(document, _ARTICLE_TYPES.fullmatch)) or any(one.things("offers") for one in chain(*reviews))
    if is_article and not (shelf.is_on_sale or shelf.is_surely_sold_out):
        return None
    marked = _own_product(document, name, bool(shelf.amounts))
    if not (marked or stated.keys() & {"price:amount", "availability"} or shelf.is_on_sale or shelf.is_sold_out):
        return None

    offers = list(islice(_offers(marked), _MOST_OFFERS)) if marked else []
    states = [offer.text("availability") for offer in offers] or [stated.get("availability", "")]
    states = [re.sub(r"[\W_]", "", short(state)).lower() for state in states]
    if any(states):
        is_sold_out = _GONE.issuperset(states) or (states == ["instock"] and shelf.is_surely_sold_out)
    else:
        is_sold_out = shelf.is_sold_out
    if offers:
        prices = {_price_of(offer) for offer, state in zip(offers, states, strict=True) if state not in _GONE}
    elif "price:amount" in stated:
        prices = {price_in(stated["price:amount"], stated.get("price:currency", ""))}
    else:
        prices = shelf.prices()
    # Where sizes cost differently, no one price is the product's.
    price = prices.pop() if len(prices) == 1 and not is_sold_out else None
    return Product(price, is_sold_out, (_group(marked) if marked else "") or stated.get("item_group_id", ""))


def _own_product(document: Document, name: str, has_price: bool) -> Thing | None:
    """Listings and related boxes mark up other pages' products, and some sites mark up their own on every page."""
    found = list(islice(things(document, _TYPES.fullmatch), _MOST_PRODUCTS))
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
    for one in (product, *product.things("hasVariant")[:_MOST_OFFERS]):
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
