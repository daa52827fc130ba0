import pytest

from recommender.catalog.document import Document
from recommender.catalog.soup import parsed


def walked(html):
    with parsed(html.encode(), "utf-8") as soup:
        return Document(soup)


def test_text_is_cut_into_blocks_that_know_their_element_and_what_they_share_with_the_one_before():
    html = "<div><h2>A</h2> <p>B <b>c</b><br>D</p></div><table><tr><td>E<td>F</table><script>G</script><!-- H -->"
    blocks = walked(html).blocks
    assert [(block.tag.name, "".join(text for text, _ in block.pieces).split()) for block in blocks] == [
        ("h2", ["A"]),
        ("p", ["B", "c"]),
        ("p", ["D"]),
        ("tr", ["E", "F"]),
    ]
    in_div, in_paragraph, in_body = (block.depth for block in blocks[1:])
    assert in_body + 2 == in_div + 1 == in_paragraph


def test_each_piece_of_text_knows_what_it_is_inside():
    [block] = walked('<h3><a href="/a">A <code>b</code></a> <del>c</del></h3>').blocks
    found = [(text, one.heading, one.link, one.code, one.struck) for text, one in block.pieces if text.strip()]
    assert found == [("A ", 3, "/a", False, False), ("b", 3, "/a", True, False), ("c", 3, "", False, True)]


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ('<html lang="de"><meta property="og:locale" content="en_US">', "de"),
        ('<html xml:lang="fr"><p>', "fr"),
        ('<meta name="x" content="y"><meta http-equiv="Content-Language" content="nl">', "nl"),
        ('<p lang="it">', ""),
    ],
)
def test_the_declared_language(html, language):
    assert walked(html).language == language
