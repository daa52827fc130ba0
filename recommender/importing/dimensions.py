"""Gives imported views the campaign, search, device, software, language and country that tracked views have."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote_plus

import polars as pl

from recommender.agents import device_of
from recommender.dimensions.browsers import Software, preferred_language, software_named, software_of
from recommender.dimensions.countries import CountryDatabase, country_named
from recommender.dimensions.texts import Campaign, campaign_of, search_of
from recommender.importing.distinct import cached_if_short, mapped
from recommender.settings import Settings

_DEVICES = {"phone": "mobile|phone|phablet", "tablet": "tablet", "desktop": "desktop|laptop"}


class Dimensions:
    def __init__(self, settings: Settings) -> None:
        rules, self._countries = settings.url_rules(), CountryDatabase(settings.country_database)
        self._has_countries = bool(settings.country_database)
        self._of_target = cached_if_short(lambda url: (*campaign_of(url, rules), search_of(url, settings.search_terms)))
        self._of_agent = cached_if_short(lambda agent: (device_of(agent), *software_of(agent)))

    def of(self, rows: pl.DataFrame) -> list[pl.Series]:
        """Return a column for each dimension. The file's own fields fill in what the agent or the address omits."""
        device, browser, system = _columns(rows["agent"], self._of_agent, "device", *Software._fields)
        country = mapped(rows["country"], country_named, pl.String())
        if self._has_countries:
            country = country.fill_null(mapped(rows["address"], self._countries.country_of, pl.String()))
        return [
            *_columns(_tagged(rows), self._of_target, *Campaign._fields, "search"),
            device.fill_null(mapped(rows["device"], _device_named, pl.String())),
            browser.fill_null(mapped(rows["browser"], lambda name: software_named(name).browser, pl.String())),
            system.fill_null(mapped(rows["os"], lambda name: software_named(name).os, pl.String())),
            mapped(rows["language"], preferred_language, pl.String()),
            country,
        ]


def _tagged(rows: pl.DataFrame) -> pl.Series:
    """Return each URL with the campaign's tags that another tool moved to columns. They follow a `#`, as no query."""
    urls = rows["location"]
    for field in Campaign._fields:
        if rows[field].count():
            tags = f"#&utm_{field.removeprefix('utm_')}=" + mapped(rows[field], quote_plus, pl.String())
            urls += tags.fill_null("")
    return urls


def _columns(values: pl.Series, function: Callable[[str], tuple[Any, ...]], *names: str) -> list[pl.Series]:
    distinct = values.drop_nulls().unique()
    results = pl.DataFrame(list(map(function, distinct)), dict.fromkeys(names, pl.String), orient="row")
    places = values.replace_strict(distinct, range(len(distinct)), default=None, return_dtype=pl.UInt32)
    return [column.gather(places) for column in results]


def _device_named(name: str) -> str | None:
    return next((device for device, names in _DEVICES.items() if re.search(names, name, re.I)), None)
