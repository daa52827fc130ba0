import polars as pl
import pytest

from recommender.urls import is_file, is_probably_file


def judged(url):
    """Whether it is surely a file, and whether it probably is."""
    return is_file(url), pl.select(is_probably_file(pl.lit(url))).item()


@pytest.mark.parametrize(
    "url",
    """/a.PDF /a.css?v=1 /a.png;jsessionid=1 /a.pdf#page=2 /card.vcf /film.m3u8 /static/app.js /js/tags/node.js
    /wp-includes/js/wp-embed.js?ver=1 /wp-json/wp/v2/posts /cdn-cgi/l/email-protection /?feed=rss2""".split(),
)
def test_files(url):
    assert judged(url) == (True, True)


@pytest.mark.parametrize(
    "url",
    """/app.js /jquery.min.js /api/x.json /sw.js?v=2 /topics/5.js /topics/tea.json /tags/input.min.js /blog/app.js
    /wiki/skins/wikibits.js /app.js?from=/topics/node.js /feed /tag/tea/feed/ /docs/nginx.conf""".split(),
)
def test_names_that_are_probably_files_are_left_for_the_content_type_to_decide(url):
    assert judged(url) == (False, True)


@pytest.mark.parametrize(
    "url",
    """/ /v1.2 /a.html /a.php?file=b.pdf /pdf /feedback /topics/node.js /topics/node.js?page=2 /wiki/Node.js
    /questions/tagged/vue.js /blog/why-we-chose-vue.js /docs/node.js/""".split(),
)
def test_pages(url):
    assert judged(url) == (False, False)
