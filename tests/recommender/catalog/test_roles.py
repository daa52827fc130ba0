import pytest

from recommender.catalog.page import Role
from tests.recommender.catalog.test_reader import read

TEXT = "This sentence is long enough to count as the running text of a page. "
TAGS = '<ul><li><a href="/t/1">rye</a></li><li><a href="/t/2">wheat</a></li><li><a href="/t/3">ovens</a></li></ul>'


def several(template, count=3):
    return "".join(template.format(n=number, text=TEXT * 2) for number in range(count))


def json_ld(kind):
    return f'<script type="application/ld+json">{{"@graph": [{{"@type": ["WebPage", "{kind}"]}}]}}</script>'


@pytest.mark.parametrize(
    ("main", "role"),
    [
        (f"<h1>Rye</h1><p>{TEXT * 5}</p>{TAGS}", Role.PLAIN),
        (f'<h1><a href="/docs/café">Rye</a></h1><p>{TEXT * 5}</p>', Role.PLAIN),
        (f'<h1><a href="/">My blog</a></h1><h2>Rye</h2><p>{TEXT * 5}</p>', Role.PLAIN),
        ("<h1>Tools</h1>" + several('<h2><a href="https://other.example/{n}">Tool</a></h2><p>{text}</p>'), Role.PLAIN),
        ("<h1>Changes</h1><ul>" + several('<li>Mended <a href="/f/{n}">this</a>. {text}</li>') + "</ul>", Role.PLAIN),
        (f"<h1>Contact lenses</h1><p>{TEXT}</p>", Role.PLAIN),
        (f'<h1>Note</h1><p>{TEXT}</p><form><textarea name="comment"></textarea></form>', Role.PLAIN),
        (f"<h1>Kettle</h1><p>£20</p>{json_ld('Product')}", Role.PRODUCT),
        ("<h1>2026</h1>" + several('<h2><a href="/p/{n}">Post {n}</a></h2><p>{text}</p>'), Role.LISTING),
        ("<h1>Tag</h1>" + several('<h2><a href="/p/{n}">The only post</a></h2><p>{text}</p>', 1), Role.LISTING),
        (
            several('<article><h2><a href="/p/{n}">Whole</a></h2><h2>Part</h2>' + "<p>{text}</p>" * 9 + "</article>"),
            Role.LISTING,
        ),
        (several('<article><h2>Post {n}</h2><p>{text}</p><a href="/p/{n}"></a></article>'), Role.LISTING),
        (several('<div class="card"><a href="/p/{n}"><img alt=""></a><b>Kettle</b><p>{text}</p></div>'), Role.LISTING),
        (
            "<dl>" + several('<dt><a href="/c/{n}">DROP</a> — remove a table from the database</dt>') + "</dl>",
            Role.LISTING,
        ),
        (f"<p>{TEXT * 5}</p>{json_ld('CollectionPage')}", Role.LISTING),
        (f'<h1><a href="/p/1">The last post of a tag</a></h1><p>{TEXT * 5}</p>', Role.LISTING),
        (f"<h1>Privacy Policy</h1><p>{TEXT * 20}</p>", Role.SERVICE),
        (f"<h1>Datenschutzerklärung</h1><p>{TEXT * 20}</p>", Role.SERVICE),
        ('<h1>Ota yhteyttä</h1><form><textarea name="viesti"></textarea></form>', Role.SERVICE),
    ],
)
def test_a_page_shows_its_role(main, role):
    assert read(f"<meta charset=utf-8><title>Site</title><nav>{TAGS}</nav><main>{main}</main>").about.role is role


@pytest.mark.parametrize(
    ("page", "main", "is_basket"),
    [
        ("/x", "<h1>Your shopping bag</h1>", True),
        ("/x", "<h1>Warenkorb (0)</h1>", True),
        ("/en-gb/basket/", "<h1>Nothing here yet</h1>", True),
        ("/checkout/shipping/", "<h1>Where to?</h1>", True),
        ("/products/basket/", "<h1>Basket</h1><p>£9</p><button>Add to cart</button>", False),
        ("/docs/checkout/", f"<h1>Checkout</h1><p>{TEXT * 20}</p>", False),
        ("/baskets/", "<h1>Baskets</h1>", False),
    ],
)
def test_a_basket_is_known_by_its_name_or_address(page, main, is_basket):
    assert (read(f"<meta charset=utf-8><main>{main}</main>", page=page).about.role is Role.BASKET) == is_basket
