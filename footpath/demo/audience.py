"""Fills in a simulated visit's dimensions: browser, system, country, campaign, downloads and events."""

from collections.abc import Mapping, Sequence
from random import Random

from footpath.demo.content import APPLICATION_FORM, BOOKING, FEE_TABLE
from recommender.view import EventValue, View

_SOFTWARE = {
    "phone": {
        ("Safari", "iOS"): 50,
        ("Chrome", "Android"): 36,
        ("Samsung Internet", "Android"): 6,
        ("In-app", "iOS"): 8,
    },
    "tablet": {("Safari", "iOS"): 70, ("Chrome", "Android"): 30},
    "desktop": {
        ("Chrome", "Windows"): 40,
        ("Edge", "Windows"): 16,
        ("Safari", "macOS"): 16,
        ("Chrome", "macOS"): 13,
        ("Firefox", "Windows"): 7,
        ("Firefox", "Linux"): 8,
    },
}
_HOMES = {
    ("GB", "en"): 60,
    ("IE", "en"): 7,
    ("US", "en"): 8,
    ("IN", "en"): 6,
    ("NO", "nb"): 5,
    ("DE", "de"): 5,
    ("CN", "zh"): 4,
    ("FR", "fr"): 3,
    ("BR", "pt"): 2,
}
# By the referrer of a visit to these pages: how many are tagged, and their campaign, source and medium.
_CAMPAIGNS = {
    ("/study/", "www.google.com"): (0.4, "study-the-sea", "google", "cpc"),
    ("/events/open-day/", "www.instagram.com"): (0.9, "open-day", "instagram", "paid-social"),
    ("/study/", "www.instagram.com"): (0.3, "study-the-sea", "instagram", "paid-social"),
    ("/news/", "bsky.app"): (0.5, "field-season", "bluesky", "social"),
    ("/research/", None): (0.3, "research-letter", "newsletter", "email"),
}
# Forms are hard to fill in on a phone.
_EASE = {"phone": 0.5, "tablet": 0.8, "desktop": 1}
# What a booking is worth, alone or with guests. It has a generator of its own, so that it moves no other draw.
_BOOKINGS = {12.5: 3, 25.0: 5, 37.5: 2}


def pick[T](random: Random, weights: Mapping[T, float]) -> T:
    return random.choices(list(weights), list(weights.values()))[0]


def add_dimensions(visit: Sequence[View], links: Mapping[tuple[str, str], str]) -> None:
    """`links` has the id of the link on each page to each target."""
    first, own = visit[0], Random(visit[0].visitor)
    random, device = Random(first.view), first.device or "desktop"
    browser, system = pick(own, _SOFTWARE[device])
    country, language = pick(own, _HOMES)
    for view in visit:
        view.browser, view.os, view.country, view.language = browser, system, country, language
        view.campaign = view.utm_source = view.utm_medium = view.search = ""
        view.events = view.targets = ()
        for target, chance in (APPLICATION_FORM, 0.6 * _EASE[device]), (FEE_TABLE, 0.2):
            if (view.url, target) in links and not view.back and random.random() < chance:
                view.targets, view.clicks = (target,), (links[view.url, target], *view.clicks)
        if view.url == "/events/open-day/" and not view.back and random.random() < 0.35 * _EASE[device]:
            view.events, view.values = (
                (BOOKING,),
                [EventValue(name=BOOKING, value=pick(Random(view.view + b"party"), _BOOKINGS))],
            )
    for (pages, referrer), (chance, *tags) in _CAMPAIGNS.items():
        if referrer == first.referrer and any(view.url.startswith(pages) for view in visit[:2]):
            if random.random() < chance:
                first.campaign, first.utm_source, first.utm_medium = tags
            break
