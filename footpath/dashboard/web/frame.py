"""Answers a request: it builds the query, calls the page, and renders the result as HTML, JSON or CSV."""

import contextlib
import difflib
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal
from urllib.parse import quote

import msgspec
import redis
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse

from footpath.dashboard.data import span
from footpath.dashboard.data.filters import FILTERS, Condition, as_parameters
from footpath.dashboard.data.holder import Holder, StillLoadingError
from footpath.dashboard.data.query import COMMON, DashboardPage, Query, Warned
from footpath.dashboard.data.vitals import read_vitals
from footpath.dashboard.pages import PAGES, SHARED_PAGES, choices
from footpath.dashboard.render import drawing, exports, mistakes
from footpath.dashboard.web.access import DashboardConfig, Role
from footpath.dashboard.web.metrics import VitalsCollector
from proxy.addresses import host_in
from recommender.analysis.report import Report
from recommender.errors import FootpathError
from recommender.site import web_address
from recommender.store import sharing
from recommender.store.redis.connection import Store

logger = logging.getLogger(__name__)

_REDIS_SECONDS = 10
_PROBE_SECONDS = 2
_PATIENCE_SECONDS = 15
_STREAMED_ROWS = 20_000
_NEW_FILTER = ("filter", "filter_is", "filter_value")  # the fields of the form that adds one
_NO_REDIS = (
    "Redis does not answer. Visitors still get the site, and their reports wait on disk. "
    "Check that Redis runs and has room, then try again."
)


class _NotFoundError(FootpathError):
    pass


class _ForbiddenError(FootpathError):
    pass


_STATUSES = {StillLoadingError: 202, _NotFoundError: 404, _ForbiddenError: 403}


class Frame:
    def __init__(self, config: DashboardConfig) -> None:
        self._config = config
        self._store = Store(config.redis_url, _REDIS_SECONDS)
        self._probe = Store(config.redis_url, _PROBE_SECONDS)
        self._known: list[str] = []
        self._pages = {page.name: page for page in (*PAGES, choices.PAGE)}
        self._holders: dict[str, Holder] = {}

    def answer(
        self,
        name: str,
        parameters: Mapping[str, str],
        posted: Mapping[str, str] | None,
        as_json: bool,
        role: Role = "admin",
    ) -> Response:
        if as_json and not name:
            return _json({"endpoints": {f"/api/{page.name}": page.question for page in self._pages.values()}})
        page = self._pages.get(name.removesuffix(".csv") or PAGES[0].name)
        try:
            if page is None:
                raise _NotFoundError("The dashboard has no page at this address.")
            _check(page, parameters)
            sites = self._store.site_names() if page.needs_redis else self._last_known_sites()
            query = self._query(sites, parameters, "csv" if name.endswith(".csv") else "json" if as_json else "html")
            if not page.needs_redis:
                query = replace(query, store=self._probe.site(query.store.name))
            patience = _PATIENCE_SECONDS if query.form == "html" and posted is None else None
            query = replace(query, read_only=role != "admin", patience=patience)
            if self._is_shared(query, page):
                page, query = _shared_form_of(page), replace(query, is_shared=True)
            if query.form == "html" and page.needs_redis:
                query = _without_lost_goal(query)
            try:
                return _respond(page, query, posted, sites, as_json)
            except FootpathError as error:
                if query.form != "html" or type(error) in _STATUSES:
                    raise
                return _with_mistake(page, query, posted, sites, error)
        except FootpathError as error:
            status, message = _STATUSES.get(type(error), 400), str(error)
        except redis.exceptions.TryAgainError:
            status, message = 503, "Redis is moving this site's data to another node. Try again when that is done."
        except redis.RedisError:
            status, message = 503, _NO_REDIS
        except Exception:
            logger.exception("Could not answer %r", name)
            status, message = 500, "Footpath failed to make this page. Its log says why."
        if as_json:
            return _json({"error": message}, status)
        return HTMLResponse(drawing.problem(page, message, status, parameters), status)

    def metrics(self) -> Response:
        vitals = read_vitals(self._probe.redis, self._last_known_sites())
        return Response(generate_latest(VitalsCollector(vitals)), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def _is_shared(self, query: Query, page: DashboardPage) -> bool:
        if query.site and query.site.is_guest and query.settings.proxy_password:
            return True
        with contextlib.suppress(*() if page.needs_redis else [redis.RedisError]):
            return sharing.is_shared(query.store)
        return False

    def _last_known_sites(self) -> list[str]:
        with contextlib.suppress(redis.RedisError):
            self._known = self._probe.site_names()
        return self._known

    def _query(self, sites: list[str], parameters: Mapping[str, str], form: Literal["html", "json", "csv"]) -> Query:
        config = self._config
        served = {site.name: site for site in config.sites}
        names = [*served, *sites]
        if not names:
            raise _NotFoundError("The store is empty. Run `footpath serve` or `footpath import` first.")
        name = parameters.get("site") or config.first_site or names[0]
        if name not in names:
            raise _NotFoundError(f"The store has no site {name}. It holds: {', '.join(sites)}.")
        store, site, settings = self._store.site(name), served.get(name), config.settings.of_site(name)
        holder = self._holders.get(name) or self._holders.setdefault(name, Holder(store, settings))
        by_name = config.forward or config.settings.sites
        address = "" if site is None else site.origins[0] if by_name else site.public or config.proxy_address
        if not address and host_in(public := settings.public_url) == name:
            address = web_address(public).origin
        return Query(store, settings, parameters, holder, site, address, form)


def _shared_form_of(page: DashboardPage) -> DashboardPage:
    if found := next((one for one in SHARED_PAGES if one.name == page.name), None):
        return found
    raise _ForbiddenError("This proxy is shared, and this page could show one person's reading. Open the Overview.")


def _without_lost_goal(query: Query) -> Query:
    """Links carry the chosen goal, so one may name a goal that has since been removed."""
    if not (goal := query.text("towards")) or goal in query.goals:
        return query
    return replace(query, parameters={name: value for name, value in query.parameters.items() if name != "towards"})


def _respond(
    page: DashboardPage, query: Query, posted: Mapping[str, str] | None, sites: list[str], as_json: bool
) -> Response:
    if posted is not None:
        outcome = _act(page, query, posted)
        following, warning = outcome if isinstance(outcome, Warned) else (outcome, "")
        return (
            _json({"next": following} | ({"warning": warning} if warning else {})) if as_json else _lead_to(following)
        )
    if _NEW_FILTER[0] in query.parameters:
        return RedirectResponse(_with_new_filter(page, query), 303)
    result = page.answer(query)
    if query.form == "csv":
        return _csv(page, query, result)
    if as_json:
        return _json(_context(page, query) | exports.as_data(result, query.zone))
    return HTMLResponse(drawing.page(page, query, result, sites))


def _with_mistake(
    page: DashboardPage, query: Query, posted: Mapping[str, str] | None, sites: list[str], error: FootpathError
) -> Response:
    """Draw the page without what was refused, and with the reason and the typed text in the form that sent it."""
    own = [name for name in (*page.parameters, *_NEW_FILTER) if name in query.parameters]
    suspects = [[]] if posted is not None else [*([name] for name in own), own, [*own, *span.PARAMETERS]]
    for dropped in suspects:
        rest = {name: value for name, value in query.parameters.items() if name not in (*dropped, *_NEW_FILTER)}
        without = replace(query, parameters=rest)
        with contextlib.suppress(FootpathError):
            result = mistakes.marked(page.answer(without), str(error), posted or query.parameters, dropped)
            return HTMLResponse(drawing.page(page, without, result, sites, query.parameters), 400)
    raise error


def _check(page: DashboardPage, parameters: Mapping[str, str]) -> None:
    known = dict.fromkeys((*page.parameters, *COMMON))
    for name, value in parameters.items():
        if name not in (*known, *_NEW_FILTER):
            close = difflib.get_close_matches(name.lower(), known, 1)
            advice = f"Did you mean {close[0]}?" if close else f"It takes: {', '.join(known)}."
            raise FootpathError(f"This page has no parameter {name[:80]!r}. {advice}")
        if "\n" in value.strip() and name not in FILTERS:
            raise FootpathError(f"Give {name} once.")


def _with_new_filter(page: DashboardPage, query: Query) -> str:
    name, negated = query.choice("filter", FILTERS), query.choice("filter_is", ("is", "is not")) == "is not"
    added = [Condition(name, text, negated)] if (text := query.text("filter_value")) else []
    changes = dict.fromkeys(_NEW_FILTER) | as_parameters((*query.conditions, *added))
    return query.link(page.name, **{**query.parameters, **changes})


def _act(page: DashboardPage, query: Query, posted: Mapping[str, str]) -> str | Warned:
    if query.read_only and not (posted.get("action") and query.may(posted["action"])):
        raise _ForbiddenError("The read-only token changes nothing. Sign in with the admin token to do this.")
    if (action := page.actions.get(posted.get("action", ""))) is None:
        raise FootpathError(f"Give action= as one of this page's: {', '.join(page.actions) or 'it has none'}.")
    return action(query, posted) or query.link(page.name, **query.parameters)


def _lead_to(address: str) -> Response:
    if address.startswith(("http://", "https://")):  # the policy's form-action forbids a redirect to the site
        return HTMLResponse("<!doctype html><title>Opening the site</title>", headers={"Refresh": f"0; url={address}"})
    return RedirectResponse(address, 303)


def _context(page: DashboardPage, query: Query) -> dict[str, object]:
    context: dict[str, object] = {"site": query.store.name, "simulated": query.simulated}
    if page.dated:
        filters = [one._asdict() for one in query.conditions]
        context |= {"from": query.span.first, "to": query.span.last, "filters": filters}
    return context


def _csv(page: DashboardPage, query: Query, result: Report) -> Response:
    tables = exports.tables(result)
    name = query.text("table") or next(iter(tables), "")
    if name not in tables:
        raise _NotFoundError(f"Give table= as one of this page's: {', '.join(tables) or 'it has none just now'}.")
    dates = f"-{query.span.first}-{query.span.last}" if page.dated else ""
    disposition = f"attachment; filename*=UTF-8''{quote(f'{query.store.name}-{name}{dates}.csv')}"
    parts, headers = exports.csv_parts(tables[name], query.zone), {"Content-Disposition": disposition}
    if len(tables[name].rows) > _STREAMED_ROWS:
        return StreamingResponse(parts, 200, headers, "text/csv")
    return Response(b"".join(parts), 200, headers, "text/csv")


def _json(data: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(data), status, media_type="application/json")
