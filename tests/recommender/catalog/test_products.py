import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.catalog.page import ALREADY, Price, Role
from tests.recommender.catalog.test_reader import read

TEXT = "<p>This kettle boils water quickly on any stove, and has a whistle, a steel handle and a wide lid.</p>"
BUY = '<form action="/basket/add/1"><button>Add to basket</button></form>'
POUNDS = Price("28.99", "GBP")


def about(main, head=""):
    return read(f"<meta charset=utf-8><title>Kettle | Shop</title>{head}<main><h1>Kettle</h1>{main}{TEXT}</main>").about


def stated(*things):
    return f'<script type="application/ld+json">{json.dumps(things)}</script>'


def offer(price="28.99", state="InStock", **more):
    return {"price": price, "priceCurrency": "GBP", "availability": f"https://schema.org/{state}"} | more


def product(*offers, name="Kettle", **more):
    return {"@type": "Product", "name": name, "offers": offers} | more


def meta(**values):
    return "".join(f'<meta property="product:{name.replace("_", ":")}" content="{values[name]}">' for name in values)


def card(name, more):
    return f'<li class="product"><a href="/{name}"><img src="/{name}.jpg"></a><p class="price">£5.00</p>{more}</li>'


MICRODATA = """<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Kettle</b>
    <div itemprop="offers" itemscope itemtype="https://schema.org/Offer"><meta itemprop="priceCurrency" content="GBP">
    <span itemprop="price" content="28.99">£29</span><link itemprop="availability" href="https://schema.org/{}"></div></div>"""
RDFA = """<div vocab="https://schema.org/" typeof="Product"><b property="name">Kettle</b><div property="offers"
    typeof="Offer"><span property="price">28,99</span><i property="priceCurrency" content="gbp"></i></div></div>"""


@pytest.mark.parametrize(
    ("main", "head", "price"),
    [
        ("", stated(product(offer())), POUNDS),
        ("", stated(product(offer(28.99))), POUNDS),
        ("", stated(product(offer(28.9))), Price("28.90", "GBP")),
        ("", stated(product(offer("1,200"))), Price("1200", "GBP")),
        ("", stated(product(offer("1,299.00"))), Price("1299.00", "GBP")),
        ("", stated(product({"@id": "#o"}), offer() | {"@id": "#o"}), POUNDS),
        ("", stated(product(offer("5"), name="Lid"), product(offer())), POUNDS),
        ("", stated(product(offer(), offer("35", "OutOfStock"))), POUNDS),
        ("", stated({"@type": "ProductGroup", "name": "Kettle", "hasVariant": [product(offer(), name="Red")]}), POUNDS),
        ("", stated(product({"priceSpecification": [offer("40", priceType="ListPrice"), offer()]})), POUNDS),
        ("", stated(product({"lowPrice": "28.99", "highPrice": "28.99", "priceCurrency": "GBP"})), POUNDS),
        (MICRODATA.format("InStock"), "", POUNDS),
        (RDFA, "", POUNDS),
        ("", meta(price_amount="28.99", price_currency="GBP"), POUNDS),
        (f'<p class="price_color">£28.99</p>{BUY}<ul>{card("lid", BUY)}</ul>', "", POUNDS),
        (f'<p class="old-price">1.400,00 €</p><p class="price">1.299,50 €</p>{BUY}', "", Price("1299.50", "EUR")),
        ("<p>£28.99</p>", stated(product(offer("28.9900"), name="Acme Kettle")), POUNDS),
        # Each of these would be a guess.
        (f'<p class="price">€19<span class="cents">99</span></p>{BUY}', "", None),
        (f'<del><p class="price">£30.00</p></del><p>£20.00</p>{BUY}', "", None),
        (f'<p class="price"><span class="old-price">£30.00</span></p><p>£20.00</p>{BUY}', "", None),
        (f'<h2>£49.00</h2><div class="price-saving">£10.00</div>{BUY}', "", None),
        ("", stated(product({"priceSpecification": offer(validThrough="2020-01-01")})), None),
        (f"<p>£28.99</p>{BUY}", "", None),
        ('<p class="price">£28.99</p>', "", None),
        (f'<p class="price">$28.99</p>{BUY}', "", None),
        (f'<p class="price">From £28.99</p>{BUY}', "", None),
        (f'<p class="price">£28.99</p><p class="price">£35.00</p>{BUY}', "", None),
        ("", stated(product(offer(), offer("35"))), None),
        ("", stated(product({"lowPrice": "20", "highPrice": "30", "priceCurrency": "GBP"})), None),
        ("", stated(product(offer("1.299"))), None),
        ("", stated(product(offer("0.00"))), None),
        ("", stated(product(offer(priceCurrency=""))), None),
        ("", stated(product(offer(priceValidUntil="2020-01-01"))), None),
        ("", stated(product(offer(), name="Shop")), None),
        ("", stated({"@type": "Review", "itemReviewed": product(offer())}), None),
        ("", stated({"@type": "BlogPosting"}, product(offer())), None),
    ],
)
def test_a_price_comes_only_from_markup(main, head, price):
    assert about(main, head).price == price


@given(st.decimals("0.01", "9999999", places=2), st.sampled_from(["{:.2f}", "{:,.2f}"]), st.booleans())
def test_an_amount_is_the_same_however_it_is_punctuated(amount, layout, swapped):
    written = layout.format(amount).translate(str.maketrans(",.", ".,") if swapped else {})
    assert Decimal(about("", stated(product(offer(written)))).price.amount) == amount


@pytest.mark.parametrize(
    ("main", "head", "sold_out"),
    [
        ("", stated(product(offer(state="OutOfStock"))), True),
        (BUY, stated(product(offer(state="Discontinued"))), True),
        (MICRODATA.format("SoldOut"), "", True),
        ("", meta(price_amount="5", availability="out of stock"), True),
        (f'<p>£5</p><p class="stock">Out of stock</p>{BUY}', "", True),
        ('<p class="outofstock availability"><i></i> Unavailable</p>', "", True),
        ("<p>£5</p><p>Sorry, this product has been discontinued.</p>", "", True),
        ("<p>5,00 €</p><div>Dieser Artikel ist derzeit nicht lieferbar.</div>", "", True),
        ('<form><button name="add" disabled>Sold out</button></form>', stated(product(offer())), True),
        ("<p>£5</p><table><tr><th>Availability</th><td>Out of stock</td></tr></table>", "", True),
        ('<p>£5 <span class="badge">Sold out</span></p>', "", True),
        ("<p>£5</p><p>Sold out. Email me when it is back.</p>", "", True),
        ("<p>This product has been discontinued.</p>", "", True),
        ('<p class="stock">Out of stock</p>', stated(product(offer(state="OutOfStock")), {"@type": "Article"}), True),
        ("", stated(product(offer(state="OutOfStock"), offer())), False),
        ('<p class="stock">Out of stock</p>', stated(product(offer(state="BackOrder"))), False),
        (f'<p class="stock">Out of stock</p>{BUY}', stated(product(offer())), False),
        (f'<p>£5</p><p class="pickup-availability">Unavailable</p><p class="stock hide">Sold out</p>{BUY}', "", False),
        ('<p>£5</p><button disabled>Sold out</button><a href="https://pay.example/">Buy now</a>', "", False),
        ('<button disabled>Unavailable</button><div class="availability">Not available</div>', "", False),
        ("<ul><li><p>Soup £6</p><li><p>Crab £14</p><p>Sold out</p></ul>", "", False),
        ('<p>£5</p><div class="badge">Sold out</div>', stated(product(offer())), False),
        (f'<p>£5</p><div class="badge">Sold out</div>{BUY}', "", False),
        ("<p>£5</p><ul><li>XL: sold out</li></ul><p>Gift wrap is not available</p>", "", False),
        (f"<p>£5</p><ul>{card('lid', '<p class=stock>Out of stock</p>')}</ul>", "", False),
        ("<h2>Sold out</h2><p>Discontinued</p>", "", False),
    ],
)
def test_what_is_sold_out_has_expired(main, head, sold_out):
    found = about(main, head)
    assert found.expires == ALREADY * sold_out
    assert not (sold_out and found.price)


def test_a_product_among_many_recommended_ones_is_no_listing():
    cards = "".join(card(number, f"<h3><a href='/{number}'>Another fine thing</a></h3>{BUY}") for number in range(12))
    assert about(f"<p>£28.99</p>{BUY}<ul>{cards}</ul>").role is Role.PRODUCT
    assert about(f"<ul>{cards}</ul>").role is Role.LISTING


@pytest.mark.parametrize(
    "head",
    [
        stated(product(offer(), inProductGroupWithID="K1")),
        stated(product(offer(), isVariantOf={"@type": "ProductGroup", "productGroupID": "K1"})),
        meta(price_amount="5") + '<meta property="product:item_group_id" content="K1">',
    ],
)
def test_a_variant_names_its_group(head):
    assert about("", head).group == "K1"
