import pytest

from tests.recommender.catalog.test_reader import read


def stated(data):
    return f'<script type="application/ld+json">{data}</script>'


@pytest.mark.parametrize(
    ("html", "pictures"),
    [
        (
            '<meta property="og:image" content="http://origin.example:3000/a.jpg"><img src="b.jpg">',
            "/a.jpg /docs/b.jpg",
        ),
        ('<meta property="og:image" content="https://cdn.example/a.jpg">', "https://cdn.example/a.jpg"),
        ('<img src="/images/eyJidWNrZXQiOiJhIn0">', "/images/eyJidWNrZXQiOiJhIn0"),
        ('<img src="/l.jpg" srcset="/l.jpg 1200w, /s.jpg 150w, /m,1.jpg 400w">', "/m,1.jpg"),
        ('<a href="/big.jpg"><img src="data:," data-src="/lazy.jpg"></a>', "/lazy.jpg"),
        ('<img src="/a.png" width="16"><img src="/logo.png"><a href="/other"><img src="/b.jpg"></a>', ""),
        ('<nav><img src="/a.jpg"></nav><img src="https://counter.example/hit"><img src="javascript:go()">', ""),
        ('<img src="/logout"><img src="https://example.org//other.example/a.jpg">', ""),
    ],
)
def test_pictures(html, pictures):
    assert read(html).about.pictures == tuple(pictures.split())


@pytest.mark.parametrize(
    "html",
    [
        '<img src="/1x1.trans.gif" data-lazy-src="/a.jpg">',
        '<img src="/grey.png" data-original="/a.jpg">',
        '<img srcset="data:image/gif;base64,R0lG 1w" data-lazy-srcset="/s.jpg 100w,/a.jpg 320w,/l.jpg 900w">',
        '<img srcset="/a.jpg, /l.jpg 2x">',
        '<img src="data:,"><noscript><img src="/a.jpg"></noscript>',
        '<picture><source srcset="/a.jpg 400w, /l.jpg 2000w"><img src="/l.jpg"></picture>',
        '<amp-img src="/a.jpg" width="800" height="600"></amp-img>',
        '<div class="carousel"><div class="carousel-item"><img src="/a.jpg"></div><a href="#next">Next</a></div>',
        '<ul class="slider"><li><button><img src="/a.jpg"></button></ul>',
        '<div class="slider"><div><img src="/b.jpg"><a href="/other">Other</a></div></div><img src="/a.jpg">',
        '<div class="related-slider"><img src="/b.jpg"></div><p class="ad"><img src="/c.jpg"></p><img src="/a.jpg">',
        '<img src="/image_not_found.jpg"><img src="/no-image.png"><img src="/a.jpg">',
        '<img class="callout" src="/1.png"><img src="/a.jpg">',
        '<meta property="og:image" content="/woocommerce-placeholder.png"><img src="/a.jpg">',
        '<meta property="og:image" content="/api/og?title=Rye"><img src="/a.jpg">',
        '<meta property="og:image" content="/assets/images/social/rye.png"><img src="/a.jpg">',
        '<noscript><img src="/matomo.php?idsite=1"></noscript><img src="/a.jpg">',
        stated('{"@type": "Product", "image": ["/a.jpg", "/b.jpg"]}'),
        stated('{"@type": "NewsArticle", "image": {"@type": "ImageObject", "url": "/a.jpg"}}'),
        stated('[{"@type": "Product", "name": "B", "image": "/b.jpg"}, {"@type": "Product", "name": "C"}]')
        + '<img src="/a.jpg">',
    ],
)
def test_the_pages_own_picture_comes_first(html):
    assert read(f"<h1>Rye</h1><p>A loaf.</p>{html}").about.pictures[:1] == ("/a.jpg",)


def test_a_small_copy_stands_for_the_picture_that_is_named():
    html = (
        '<meta property="og:image" content="/silicon.jpg"><img srcset="/silicon-300x200.jpg 300w, /silicon.jpg 4000w">'
    )
    assert read(html).about.pictures == ("/silicon-300x200.jpg",)
