"""A simulated history: seeded personas walk the links of the rendered sample site."""

import functools
from collections import defaultdict
from datetime import datetime, timedelta
from random import Random
from statistics import fmean
from typing import NamedTuple

import lxml.html

from footpath.demo import site
from footpath.demo.audience import add_dimensions, pick
from footpath.demo.content import BROKEN, BURIED, HANDBOOK, LOGIN, LOGOUT, pages
from footpath.demo.personas import DEVICES, PERSONAS, SUBJECTS, Persona
from recommender.impressions import item_id
from recommender.markup import link_ids
from recommender.sections.holdout import is_held_out
from recommender.view import SECOND_US, VISIT_PAUSE_SECONDS, View

DAYS = 30
VISITS = 1500
HOLDOUT = 0.15

_REMEMBERED_SHARE = 0.4  # of visits
_VISITS_PER_REGULAR = 6
_INDIFFERENT = 0.15  # the taste for a topic that a persona does not name
_DISAPPOINTING = 0.1  # people back straight out of a page whose hold is below this
_LONGEST_VIEW_SECONDS = 600
_TAKE_RATE = 0.2  # of a favourite page in the first place
_TEMPTING = {"/events/open-day/": 2.5, "/students/timetables/": 2}  # one deserves a link, and one disappoints


class _Link(NamedTuple):
    id: str
    target: str
    prominence: float


class _Suggestion(NamedTuple):
    url: str
    place: int
    section: str
    reason: str


class _Visitor(NamedTuple):
    id: int
    persona: Persona
    remembered: bool
    device: str
    habit: str
    pace: float  # reading time, against the usual
    appeal: dict[str, float]  # 0 to 1, by page


def simulate(now: datetime, seed: int = 0) -> list[View]:
    """Return the views of the DAYS days before `now`, oldest first. The daily rhythm follows `now`'s time zone."""
    random = Random(seed)
    links = {path: _links(site.render(page, now)) for path, page in pages().items()}
    links[BROKEN] = _links(site.render(site.NOT_FOUND, now))
    published = {
        path: _microseconds(now - timedelta(days=page.days_ago))
        for path, page in pages().items()
        if page.days_ago is not None
    }
    ids = {(path, link.target): link.id for path in links for link in links[path]}
    views: list[View] = []
    for persona in PERSONAS.values():
        visits = VISITS * persona.share // 100
        regulars = [
            _visitor(random, persona, remembered=True)
            for _ in range(round(visits * _REMEMBERED_SHARE / _VISITS_PER_REGULAR))
        ]
        busy_until: dict[int, int] = {}
        for start in _starts(random, persona, now, visits):
            visitor = random.choice(regulars)
            if random.random() > _REMEMBERED_SHARE or start < busy_until.get(visitor.id, 0):
                visitor = _visitor(random, persona, remembered=False)
            hidden = {path for path, time in published.items() if time > start}
            visit = _Visit(random, visitor, start, links, hidden).walk()
            add_dimensions(visit, ids)
            busy_until[visitor.id] = visit[-1].stored + VISIT_PAUSE_SECONDS * SECOND_US
            views += visit
    end = _microseconds(now)
    return sorted((view for view in views if view.stored < end), key=lambda view: view.time)


def _microseconds(moment: datetime) -> int:
    return round(moment.timestamp() * SECOND_US)


def _links(html: bytes) -> list[_Link]:
    """Return a page's links with the ids that the proxy gives them. Those high in the content weigh most."""
    document = lxml.html.fromstring(link_ids.stamp(html, []))
    content = document.xpath("//main//a[not(ancestor::nav)]")
    return [
        _Link(a.get("data-fp"), a.get("href"), 1 / (1 + content.index(a) / 4) if a in content else 0.06)
        for a in document.xpath("//a[not(starts-with(@href, '#'))]")
    ]


def _starts(random: Random, persona: Persona, now: datetime, count: int) -> list[int]:
    hours = [now - timedelta(hours=ago) for ago in range(1, DAYS * 24 + 1)]
    weights = [persona.hours[hour.hour] * (persona.weekend if hour.weekday() >= 5 else 1) for hour in hours]
    chosen = random.choices(hours, weights, k=count)
    return sorted(_microseconds(hour) + random.randrange(3600 * SECOND_US) for hour in chosen)


def _visitor(random: Random, persona: Persona, remembered: bool) -> _Visitor:
    # A favourite subject divides each persona into smaller circles of like minds.
    tastes = defaultdict(lambda: _INDIFFERENT, persona.tastes | {random.choice(SUBJECTS): 1.0})
    return _Visitor(
        id=random.getrandbits(63),
        persona=persona,
        remembered=remembered,
        device=random.choices(DEVICES, persona.devices)[0],
        habit=pick(random, persona.habits),
        pace=random.lognormvariate(0, 0.15),
        appeal={path: fmean([tastes[topic] for topic in page.topics]) for path, page in pages().items()},
    )


class _Visit:
    """One visit: an errand, then some wandering in the visitor's habitual pattern."""

    def __init__(
        self, random: Random, visitor: _Visitor, start: int, links: dict[str, list[_Link]], hidden: set[str]
    ) -> None:
        self._random = random
        self._visitor = visitor
        self._clock = start
        self._links = links
        self._hidden = hidden  # articles not yet published
        self._views: list[View] = []
        self._stack: list[str] = []  # the pages that Back would return through, and the present one
        self._seen: set[str] = set()
        self._in_sight: list[_Suggestion] = []  # on the present page

    def walk(self) -> list[View]:
        random, persona = self._random, self._visitor.persona
        errands = {errand: weight for errand, weight in persona.errands.items() if self._hidden.isdisjoint(errand)}
        entry, *rest = pick(random, errands)
        self._open(entry).referrer = random.choice(persona.referrers)
        if not self._visitor.remembered and random.random() < 0.22:
            return self._views
        for path in rest:
            if path == HANDBOOK:
                self._open(path)  # by the login form, which is no link
            else:
                self._follow(path)
        self._back_out()
        if self._stack[-1] != LOGOUT:
            self._wander(random.randint(2, 6) if self._visitor.remembered else random.randint(0, 3))
        return self._views

    def _wander(self, steps: int) -> None:
        habit = self._visitor.habit
        for step in range(steps):
            self._advance()
            self._back_out()
            if habit == "spike" and len(self._stack) > 1 and self._random.random() < 0.7:
                self._back()
            elif habit == "loop" and step % 2:
                self._return_to(self._stack[1:-2])
        if habit == "ring" and len(self._stack) > 2:
            self._return_to(self._stack[:1])

    def _advance(self) -> None:
        """Go to a page that is new to this visit, by a link or by a suggestion."""
        appeal, here = self._visitor.appeal, self._views[-1]
        closed = self._seen | self._hidden
        wanted = {path: liking**2 for path, liking in appeal.items() if path not in closed and _is_public(path)}
        linked: dict[str, float] = defaultdict(float)
        for link in self._links[here.url]:
            if link.target in wanted:
                linked[link.target] += link.prominence * wanted[link.target]
        odds = {
            one: _TAKE_RATE * wanted.get(one.url, 0) * _TEMPTING.get(one.url, 1) / (1 + one.place / 2)
            for one in self._in_sight
        }
        if self._random.random() < sum(odds.values()):
            taken = pick(self._random, odds)
            self._open(taken.url).suggested = taken.section
        elif linked:
            self._follow(pick(self._random, linked))

    def _back_out(self) -> None:
        page = pages().get(self._stack[-1])
        if len(self._stack) > 1 and (page is None or page.hold < _DISAPPOINTING):
            self._back()

    def _return_to(self, earlier: list[str]) -> None:
        here = self._stack[-1]
        if targets := [link.target for link in self._links[here] if link.target in earlier and link.target != here]:
            self._follow(self._random.choice(targets))

    def _follow(self, target: str) -> None:
        here = self._views[-1]
        link = pick(self._random, {link.id: link.prominence for link in self._links[here.url] if link.target == target})
        here.clicks += (link,)
        self._open(target).link = link

    def _back(self) -> None:
        self._stack.pop()
        view = self._open(self._stack.pop())
        view.back = view.cached = True

    def _open(self, path: str) -> View:
        random, visitor, page = self._random, self._visitor, pages().get(path)
        appeal = visitor.appeal.get(path, 0)
        hold = page.hold * (0.4 if page.cards else 1) if page else 0.3
        attention = hold * (0.15 + appeal) * (0.3 if path in self._seen else 1) * random.lognormvariate(0, 0.25)
        seconds = min(1 + 55 * attention * visitor.pace, _LONGEST_VIEW_SECONDS)
        # As when visitors are asked before they are remembered: those who agreed take no part.
        share = None if visitor.remembered else HOLDOUT
        held_out = is_held_out(visitor.id, share)
        sees_panel = path != LOGIN and seconds > 3 and random.random() < 0.8 and not held_out
        self._in_sight = self._suggestions(path) if sees_panel else []
        view = View(
            view=random.randbytes(16),
            visitor=visitor.id,
            time=self._clock,
            stored=self._clock + round(seconds * SECOND_US),
            url=path,
            source=self._views[-1].url if self._views else None,
            remembered=visitor.remembered,
            status=200 if page else 404,
            device=visitor.device,
            active_ms=round(seconds * 1000),
            scrolls=round(attention * random.uniform(6, 10)),
            depth=min(100, round(35 + 75 * attention)),
            copies=int(attention > 0.8 and random.random() < 0.35 * appeal),
            shown=tuple(sorted({one.section for one in self._in_sight})),
            impressions=tuple(item_id(*one) for one in self._in_sight),
            holdout=share,
            held_out=held_out,
        )
        self._clock = view.stored + round(random.uniform(0.3, 4) * SECOND_US)
        self._views.append(view)
        self._stack.append(path)
        self._seen.add(path)
        return view

    def _suggestions(self, path: str) -> list[_Suggestion]:
        """Pages on the same topics, with a trial in the last place. A regular may open their own list too."""
        closed, appeal = {path, BURIED, *self._seen, *self._hidden}, self._visitor.appeal
        alike = [other for other in _by_likeness(path) if other not in closed]
        linked = {link.target for link in self._links[path]}
        found = [
            _Suggestion(url, place, "next", "reason_linked" if url in linked else "reason_related")
            for place, url in enumerate([*alike[:3], self._random.choice(alike[3:7])])
        ]
        if self._visitor.remembered and self._random.random() < 0.4:
            liked = sorted(alike, key=lambda url: -appeal[url] * pages()[url].hold)[:4]
            found += [_Suggestion(url, place, "for-you", "reason_like_visit") for place, url in enumerate(liked)]
        return found


@functools.cache
def _by_likeness(path: str) -> list[str]:
    """The public articles, those with most of a page's topics first."""
    topics = set(pages()[path].topics) if path in pages() else set()
    articles = (other for other, page in pages().items() if _is_public(other) and not page.cards)
    return sorted(articles, key=lambda other: -len(topics & set(pages()[other].topics)) / len(pages()[other].topics))


def _is_public(path: str) -> bool:
    return pages()[path].access == "public"
