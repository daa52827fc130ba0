import pytest

from recommender.dimensions.targets import TargetPatterns, is_download, target_of
from recommender.urls import UrlRules

ID = "550e8400-e29b-41d4-a716-446655440000"


def target(url):
    return target_of(url, url.startswith("/"), UrlRules())


@pytest.mark.parametrize(
    ("url", "stored"),
    [
        ("https://ann:pw@Other.test/a?t=ab12#secret", "https://other.test/a"),
        ("https://www.youtube.com/watch?v=dQw4w9WgXcQ&si=1", "https://www.youtube.com/watch?v=dQw4w9WgXcQ"),
        (f"https://{ID}.files.test/{ID}.pdf?X-Amz-Signature=a", "https://_masked_.files.test/_masked_.pdf"),
        ("https://wa.me/4791234567", "https://wa.me/_masked_"),
        ("/dist/python-3.12.1-amd64.exe?token=a", "/dist/python-3.12.1-amd64.exe"),
        ("/bills/ann@mail.test", None),
        ("/export.php?id=3#download", "/export.php?id=3"),
        ("/photo.jpg", None),
        ("/photo.jpg#download", "/photo.jpg"),
        ("/_footpath/me.jsonl#download", None),
        ("TEL:+4791234567", "tel:"),
        ("javascript:void(0)", None),
        ("https://", None),
    ],
)
def test_a_target_holds_no_secret(url, stored):
    assert target(url) == stored


def test_a_download_is_told_by_its_name():
    targets = "/a.pdf", "https://other.test/a.zip", "https://example.zip/", "https://other.test/a.png", "mailto:"
    assert list(map(is_download, targets)) == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("pattern", "matched", "other"),
    [
        ("/files", "/files/a.pdf", "https://other.test/files/a.pdf"),
        ("*.pdf", "https://other.test/a.pdf", "/a.zip"),
        ("GitHub.com/us", "https://www.github.com/us/tool", "https://github.com/user"),
        ("https://www.shop.test/*", "http://shop.test/cart", "https://shop.test.other.test/"),
        ("shop.test", "https://shop.test/", "https://myshop.test/"),
        ("*.shop.test/*", "https://www.shop.test/a", "https://other.test/a"),
        ("https://shop.test/$", "https://shop.test", "https://shop.test/a"),
        ("https://shop.test/buy?plan=pro", "https://shop.test/buy?plan=pro", "https://shop.test/"),
        (f"https://pay.test/{ID}", f"https://pay.test/{ID}", "https://pay.test/help"),
        ("mailto:*", "mailto:ann@mail.test", "tel:1"),
        ("mailto:sales@site.test", "mailto:sales@site.test", "tel:1"),
    ],
)
def test_a_pattern_matches_the_link_as_the_operator_knows_it(pattern, matched, other):
    patterns = TargetPatterns([pattern])
    assert target(matched) in patterns
    assert target(other) not in patterns
