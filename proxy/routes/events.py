from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.routes.call import Call
from proxy.tracking.crowds import Crowds
from proxy.tracking.identity import DailyPseudonyms
from proxy.tracking.rates import CrowdLimit, RateLimit, client_network
from proxy.tracking.reports import Sender, read_reports, view_of
from proxy.tracking.spool import SpoolError
from proxy.tracking.writer import ReportWriter
from recommender.agents import device_of, is_robot
from recommender.dimensions.browsers import preferred_language, software_of
from recommender.dimensions.countries import CountryDatabase
from recommender.sections import holdout
from recommender.settings import Settings


class Events:
    """Receives the tracker's reports, and answers once they are stored durably."""

    def __init__(self, pseudonyms: DailyPseudonyms, writer: ReportWriter, settings: Settings) -> None:
        self._pseudonyms = pseudonyms
        self._rate = RateLimit(settings.reports_per_minute)
        self._limit = CrowdLimit(settings.visitors_per_address)
        self._crowds = Crowds()
        self._countries = CountryDatabase(settings.country_database)
        self._writer = writer

    async def __call__(self, call: Call) -> http.Response:
        reports, pages = read_reports(call.request.raw_content or b""), call.pages
        if not all(pages.is_own(report.url) for report in reports):
            raise RefusedError(400, "A report's url must be a page of this site.")
        if call.identity.state == "off" or call.is_staff or is_robot(call.agent):
            return answers.done()
        if not self._rate.allows(call.arrival.address, len(reports)):
            raise RefusedError(429, "Too many reports from this address.")
        remembered = call.identity.visitor
        visitor = await self._pseudonyms.of(call.arrival, call.agent) if remembered is None else remembered
        share = holdout.share_for(call.served.settings, remembered is not None)
        network = call.arrival._replace(address=client_network(call.arrival.address))
        if not (admitted := self._limit.admits(call.arrival.address, visitor)):
            # All the rest are one visitor, whose weight in the models is capped.
            visitor, remembered, share = await self._pseudonyms.of(network, "crowd"), None, None
        sender, search_terms = self._sender(call, visitor, remembered is not None), call.served.settings.search_terms
        reports = [report for report in reports if report.url not in call.served.back_office]
        views = [view for report in reports if (view := view_of(report, pages, sender, search_terms))]
        if person := call.arrival.person:
            # A tab that was open during "Don't track me" goes on reporting all that was done in it.
            since = person.record.since
            views = [view for view in views if view.time >= since]
        pseudonym = visitor
        if views and admitted and remembered is None:
            began = max(view.time for view in views) / 1e6
            pseudonym = await self._pseudonyms.carried.visitor(call.arrival, call.agent, visitor, began)
        seen = [view.url for view in views]
        await call.served.mask(views)
        # No User-Agent holds a line break, so this is nobody's pseudonym.
        address = await self._pseudonyms.of(network, "\n")
        await self._crowds.weigh(call.served, address, views, self._limit.earlier(call.arrival.address, visitor))
        # Only now, since an address's tally lasts all day and must not know yesterday's pseudonym.
        for view in views:
            view.visitor, view.holdout, view.held_out = pseudonym, share, holdout.is_held_out(pseudonym, share)
        try:
            if views:
                await self._writer.write(call.served.site.name, views)
        except SpoolError:
            raise RefusedError(503, "Redis is away and the spool is full. Try again soon.") from None
        for page in seen:
            call.served.note_seen(page)
        return answers.done()

    def _sender(self, call: Call, visitor: int, remembered: bool) -> Sender:
        agent, arrival = call.agent, call.arrival
        language = preferred_language(call.request.headers.get("accept-language", ""))
        country = arrival.country or self._countries.country_of(arrival.address)
        return Sender(visitor, remembered, device_of(agent), *software_of(agent), language, country)
