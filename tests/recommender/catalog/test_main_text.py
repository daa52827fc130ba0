import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.catalog import reader
from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules
from tests.rigs.origin import page

RESOLVER = Resolver(Site.at("https://site.test"), UrlRules((), (), False))


def read(body="", head=""):
    html = page("Title", body=f"<p>The library opens daily.</p>{body}", head=head)
    return reader.read(html.encode(), "https://site.test/a", RESOLVER)


def differs(template, one, other):
    return set(read(template.format(one)).sentences) != set(read(template.format(other)).sentences)


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("<p>Posted {} by Ada</p>", "5 minutes ago", "about an hour ago"),
        ("<p>Posted {} by Ada</p>", "just now", "2h ago"),
        ("<p>Geschrieben {}</p>", "vor 5 Minuten", "vor einer Stunde"),
        ("<p>Publié {}</p>", "il y a 5 minutes", "il y a 2 jours"),
        ("<p>{}</p>", "14:31", "2:32 PM"),
        ("<p>It is now {} in Oslo.</p>", "14:31", "14:32"),
        ("<p>Current time: {}</p>", "14:31", "09:02"),
        ("<p>Today is {}.</p>", "Friday, 1 January 2027", "Saturday, 2nd February 2027"),
        ("<p>Last updated: {}</p>", "2027-01-01T10:00Z", "3 March 2027 at 9:15 pm GMT"),
        ("<p>Page generated in {} seconds</p>", "0.031", "0.2"),
        ("<p>Seen at {}</p>", "10:00:01", "10:07:45"),
        ("<p>Ada · {} views · 3 comments</p>", "1,204", "1.3k"),
        ("<p>This page has been viewed {} times.</p>", 7, 8),
        ("<p>You are visitor number {}.</p>", 7, 8),
        ("<p>{} people are viewing this room</p>", 7, 8),
        ("<dl><dt>Downloads<dd>{}</dl>", 7, 8),
        ("<p>Offer ends: {} left</p>", "3 days, 2 hours", "5 minutes"),
        ("<p>Request {}</p>", "9f8e7d6c5b4a", "123e4567-e89b-12d3-a456-426614174000"),
        ('<form><input type="hidden" name="csrf" value="{}"></form>', "abc", "def"),
        ("<script>var a = '{}'</script>", "first", "second"),
        ("<div hidden>{}</div>", "first", "second"),
        ("<aside><p>{}</p></aside>", "first", "second"),
        ('<div class="related-posts"><p>{}</p></div>', "first", "second"),
        ('<p>You might also like: <a href="/b">{}</a></p>', "Owls", "Bats"),
        ('<ul><li><h3><a href="/{0}">{0}</a></h3><p>All about {0}.</p></ul>', "Owls", "Bats"),
        ("<p>{}</p>", "One <b>two</b>\n three", "One two three."),
        ("{}", "<p>First thing.<p>Second thing.", "<div>Second thing. First thing.</div>"),
    ],
)
def test_what_changes_by_itself_is_left_out(template, one, other):
    assert not differs(template, one, other)


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("<p>The talk is on {}.</p>", "3 May 2027", "4 May 2027"),
        ("<p>The talk starts at {}.</p>", "14:00", "15:30"),
        ("<p>The talk starts at {} local time.</p>", "2 pm", "3 pm"),
        ("<p>The talk starts at <time>{}</time>. Posted 5 minutes ago.</p>", "14:00", "15:30"),
        ("<p>We meet in room {}.</p>", "B12", "B14"),
        ("<p>Updated 3 May: we meet in room {}.</p>", 5, 6),
        ("<p>It is now in room {}.</p>", 5, 6),
        ("<p>The time is {} in the main hall.</p>", "14:00", "15:00"),
        ("<p>Tickets cost £{}.</p>", "12.50", "12.80"),
        ("<p>{}</p>", "€30", "€35"),
        ("<p>{}</p>", "12.03.2027", "13.03.2027"),
        ("<p>Up to {} visitors per tour.</p>", 10, 12),
        ("<p>Call {}.</p>", "01632960123", "01632960124"),
        ("<table><tr><th>Room<td>{}</table>", 5, 6),
        ("<dl><dt>Starts<dd>{}</dl>", "14:00", "15:00"),
        ('<p>Ask <a href="/b">the office</a> before {}.</p>', "Monday", "Friday"),
        ('<section><h2><a href="#fees">Fees</a></h2><p>It is {}.</p></section>', "free", "dear"),
        ('<div class="has-slider"><h1>Fees</h1><p>It is {}.</p></div>', "free", "dear"),
        ("<p>会议在{}号房间。</p>", 5, 6),
    ],
)
def test_a_changed_fact_counts(template, one, other):
    assert differs(template, one, other)


@given(st.lists(st.sampled_from(["<p>", "</p>", "<h2><a href=/b>", "</a></h2>", "<dd>", "<td>", "5 ", "ago", "x. "])))
def test_any_markup_gives_distinct_sentences(pieces):
    sentences = read("".join(pieces)).sentences
    assert "the library opens daily" in sentences
    assert len(set(sentences)) == len(sentences)
