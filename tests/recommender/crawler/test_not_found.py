import pytest

from recommender.catalog import reader
from recommender.catalog.targets import Resolver
from recommender.crawler.not_found import says_not_found
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from tests.rigs.origin import page

RESOLVER = Resolver(Site.at("http://site.invalid"), Settings().url_rules())
PROSE = " ".join(f"Check rule {number} of the server before you blame the browser." for number in range(40))


def is_refused(title, heading, text, url="/posts/rye/"):
    html = f"<title>{title}</title><main><h1>{heading}</h1><p>{text}</p></main>"
    return says_not_found(url, reader.read(html.encode(), RESOLVER.origin + url, RESOLVER))


@pytest.mark.parametrize(
    "notice",
    [
        "Page not found",
        "404: This page could not be found.",
        "Oops! That page can’t be found.",
        "This article is no longer available",
        "Sorry, we couldn't find the page you were looking for.",
        "The page you requested does not exist.",
        "This post has been removed",
        "Die gesuchte Seite wurde leider nicht gefunden.",
        "Diese Seite existiert nicht mehr",
        "Désolé, cette page n'existe plus.",
        "Página no encontrada",
        "Lo sentimos, la página que buscas no existe.",
        "Página não encontrada",
        "Pagina non trovata",
        "Deze pagina bestaat niet meer",
        "Sidan kunde inte hittas",
        "Nie znaleziono strony",
        "Страница не найдена",
        "Aradığınız sayfa bulunamadı",
        "الصفحة غير موجودة",
        "お探しのページは見つかりませんでした",
        "抱歉，您访问的页面不存在",
        "페이지를 찾을 수 없습니다",
    ],
)
def test_a_notice_counts_in_the_title_the_heading_or_the_text_alone(notice):
    assert is_refused(f"{notice} | Fernhill", "Fernhill", "Try the search.")
    assert is_refused(f"Fernhill – {notice}", "", "")
    assert is_refused("Fernhill", notice, "Try the search.")
    assert is_refused("Rye bread | Fernhill", "Rye bread", notice)
    assert not is_refused(notice, notice, PROSE)


@pytest.mark.parametrize(
    ("title", "text", "url"),
    [
        ("404", "You look lost.", "/posts/rye/"),
        ("Error 404", "You look lost.", "/404.html"),
        ("Nothing Found", "Perhaps searching can help.", "/posts/rye/"),
        ("Not Found", "The requested URL /errors/404 was not found on this server.", "/errors/404"),
        ("Page Not Found", f"We could not find what you were looking for. {PROSE[:900]}", "/posts/rye/"),
    ],
)
def test_the_pages_of_common_software(title, text, url):
    assert is_refused(title, title, text, url)


@pytest.mark.parametrize(
    ("title", "text", "url"),
    [
        ("How to fix a 404 Not Found error", "Look at the log first.", "/a"),
        ("Page not found – designing a kinder dead end", "Offer a search box.", "/a"),
        ("Page not found: a history", "It began in 1992.", "/a"),
        ("404 Not Found", "This status code tells a client that the server has no such resource.", "/a"),
        ("404 Not Found", "Check the id of the order.", "/api/errors/404"),
        ("Room 404", "It is on the fourth floor.", "/a"),
        ("Missing", "A film of 1982.", "/a"),
        ("Lost and found", "Ask at the desk.", "/a"),
        ("Help", "Can't find the page you are looking for? Write to us.", "/a"),
        ("Opening hours", "The lift is not available on Sundays.", "/a"),
        ("Tickets", "No longer available. Come next year.", "/a"),
        ("Dead links", f"The page could not be found. {PROSE[:400]}", "/a"),
    ],
)
def test_a_short_real_page_stays(title, text, url):
    assert not is_refused(f"{title} | Not Found", title, text, url)


def test_a_soft_404_is_not_public_until_it_is_published_and_the_home_page_never_is_one(site, site_store):
    site.routes["/"] = page("Not found", "/a", "/b")
    site.routes["/a"] = page("Page not found", head='<meta name="robots" content="noindex">')
    site.after(0)
    assert site.having("public") == {"/", "/b"}
    assert catalog.load(site_store)["/a"].refusal == "says that it was not found"
    site.routes["/a"] = page("Rye bread")
    site.after(25)
    assert site.having("public") - {"/", "/b"} == site.having("appeared") == {"/a"}


def test_one_short_text_at_unrelated_addresses_is_a_soft_404_in_any_words(site):
    stock, words = page("Wedi mynd", "/", body="<p>Does dim byd yma.</p>"), "<p>Some words.</p>"
    real = {
        **dict.fromkeys(("/v1/start", "/v2/start", "/v3/start"), page("First steps", body=words)),
        **dict.fromkeys(("/contact", "/write", "/reach-us"), page("Contact", body="<p>Write to us.</p>")),
        **{
            f"/photo/{n}": page("Album", body=words, head=f'<meta property="og:image" content="/{n}.jpg">')
            for n in "123"
        },
        **{f"/list/{n}": page("Archive", f"/photo/{n}", body=words) for n in "123"},
        **{f"/paid/{n}": f"<title>Story {n}</title><p>For members only. Join today.</p>" for n in "123"},
    }
    site.routes |= {**real, "/": page("Home", "/a", "/b", "/c", *real), "/a": stock, "/b": stock}
    site.after(0)
    assert site.having("public") == {"/", "/a", "/b", "/c", *real}
    site.routes["/c"] = stock
    site.after(25)
    assert site.having("public") == {"/", *real}
    site.routes["/a"] = site.routes["/b"] = site.routes["/c"] = lambda asked: page(f"Page {asked.path}")
    site.after(25)
    assert site.having("public") == {"/", "/a", "/b", "/c", *real}
