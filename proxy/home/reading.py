"""The person's own reading on the first page, and signing in to see it where the proxy has a password."""

from markupsafe import Markup
from mitmproxy import http

from proxy import answers
from proxy.forward import side_of
from proxy.forward.people import Person
from proxy.home import shell
from proxy.home.call import Call
from proxy.routes.reading import reading_html
from proxy.site.asking import Browser
from proxy.tracking.identity import pseudonyms_of
from recommender.sections import labels_in


def _person(call: Call) -> Person | None:
    """A browser gives its proxy's password only to its proxy, so at this address it is asked for again."""
    client = call.flow.client_conn
    if call.settings.proxy_password and not call.people.signs_in(client, call.request.headers.get("authorization", "")):
        return None
    return call.people.behind(client)


async def part(call: Call) -> Markup:
    if (person := _person(call)) is None:
        return shell.render("reading.html", sign_in=f"{call.home}sign-in") if call.settings.proxy_password else Markup()
    shelf = await call.reading.shelf(lambda served: served.login_of(person), Browser.of(call.request, ""))
    visitors = pseudonyms_of(person, call.sites)
    labels, site = labels_in("en", call.settings.labels), call.sites[0].site
    return shell.render(
        "reading.html",
        sign_in="",
        content=Markup(await reading_html(call.reading, visitors, shelf, call.request.query.get("q", ""), labels)),
        is_recorded=person.record.state == "remembered",
        privacy=f"{side_of(site.origin, site.name)}/_footpath/privacy",
    )


async def sign_in(call: Call) -> http.Response:
    if _person(call) or not call.settings.proxy_password:
        return answers.redirect(call.home)
    response = shell.problem(call, 401, "Give your key as the user name, and the proxy's password.")
    response.headers["WWW-Authenticate"] = 'Basic realm="Footpath", charset="UTF-8"'
    return response
