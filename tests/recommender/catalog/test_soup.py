from bs4 import BeautifulSoup, NavigableString, Tag
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.catalog import soup

PIECES = """<p> </p> <div> </div> <b> </b> <br> <table> <td> <li> <ruby> <rt> </rt> <script> </script> <template>
    </template> <title> </body> </html> <!--c--> <?x?> &amp; tea é""".split()


def outline(tag, shown):
    return [
        (node.name, node.attrs, outline(node, shown)) if isinstance(node, Tag) else str(node)
        for node in tag.contents
        if isinstance(node, Tag) or type(node) is shown
    ]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*PIECES, '<a href="/a" class="b c">']), max_size=20))
def test_the_tree_is_the_one_that_beautiful_soup_builds(pieces):
    page = ("<!doctype html><body>" + "".join(pieces)).encode()
    usual = BeautifulSoup(page, "lxml", from_encoding="utf-8", multi_valued_attributes=None)
    with soup.parsed(page, "utf-8") as ours:
        assert outline(ours, soup.ShownText) == outline(usual, NavigableString)
        assert [node.name for node in ours.contents[1].descendants] == [node.name for node in usual.html.descendants]


def test_depth_and_tags_are_limited_and_the_text_stays_in_order(monkeypatch):
    monkeypatch.setattr(soup, "MAX_NESTING", 5)
    monkeypatch.setattr(soup, "MAX_TAGS", 9)
    with soup.parsed(b"".join(b"<i>%d " % number for number in range(10)) + b"</i>x " * 10, "utf-8") as tree:
        html = tree.contents[0]
        tags = [node for node in html.descendants if isinstance(node, Tag)]
        assert html.get_text().split() == [*"0123456789", *"x" * 10]
        assert (len(tags), max(len(list(tag.parents)) for tag in tags)) == (8, 5)
