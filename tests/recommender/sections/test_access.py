import pytest

from recommender.sections.access import PageWords
from tests.rigs.history import article

TEMPLATE = "last modified by back to top old revisions backlinks show pagesource"
OPENING = "Twelve posts end in March."


@pytest.mark.parametrize(
    ("crawled", "description", "body", "is_open"),
    [
        (f"Quentin {TEMPLATE}", "", f"Bonuses Quentin {TEMPLATE}", True),
        (f"Quentin {TEMPLATE}", "", f"Bonuses Permission denied {TEMPLATE}", False),
        (f"{OPENING} {TEMPLATE} Hana", OPENING, f"Bonuses {OPENING} {TEMPLATE} Bob", True),
        (f"{OPENING} {TEMPLATE}", OPENING, f"Bonuses Permission denied {TEMPLATE}", False),
        ("", "", "Bonuses", True),
        ("", "", "Permission denied", False),
    ],
)
def test_a_page_is_told_from_a_refusal_in_the_same_template(crawled, description, body, is_open):
    assert PageWords.shown(body, article("/a", crawled, title="Bonuses"), description).has() == is_open


def test_a_page_with_no_title_goes_by_its_address():
    assert PageWords.shown("tea", article("/hot-drinks", "tea", title="")).has("Hot drinks")
