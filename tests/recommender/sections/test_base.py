"""What every section must do. A new one is tested here with no change."""

import gc
import time
import weakref
from typing import ClassVar

import pytest
from msgspec.structs import replace

from recommender.catalog.events.event import Event
from recommender.learner.fitting import fit
from recommender.sections import LABELS, SECTIONS
from recommender.sections.access import REFUSED
from recommender.sections.base import Section
from recommender.sections.choices import Choice
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.suggester import Suggester
from tests.rigs.history import catalog_of, page, table, walks

URLS = ["/", *(f"/{name}" for name in "abcdefghijk")]
CATALOG = catalog_of(
    page("/secret", public=False),
    *(page(url, " ".join(URLS), changed=time.time(), events=(Event(f"At {url}", "2999-01-01"),)) for url in URLS),
)
VIEWS = [
    step
    for at, url in enumerate(URLS)
    for visitor, ms in ((at + 1, 900), (at + 21, 90_000))
    for step in walks([visitor], f"/ /secret {url}", remembered=True, active_ms=ms)
]
FITTED = fit(table(VIEWS), CATALOG, Settings())


def items(snapshot, kind, **settings):
    suggester = Suggester(Snapshot.from_bytes(snapshot.to_bytes()), Settings(sections=(kind.ID,), **settings))
    return [item for shown in suggester.sections(["/a"], 99) if shown.id == kind.ID for item in shown.items]


@pytest.mark.parametrize("kind", SECTIONS)
def test_it_has_a_heading_and_labels_of_its_own(kind):
    assert kind.ID in kind.LABELS
    assert [other for other in SECTIONS if other.LABELS.keys() & kind.LABELS.keys()] == [kind]


@pytest.mark.parametrize("kind", SECTIONS)
def test_it_shows_a_few_public_pages_in_the_operators_words(kind):
    found = items(FITTED, kind, suggestions=2, labels=dict.fromkeys(LABELS, "{theirs}"))
    assert 1 <= len(found) <= 2
    assert all(item.url in URLS and item.reason == "{theirs}" for item in found)


@pytest.mark.parametrize("kind", SECTIONS)
def test_it_lets_go_of_a_withdrawn_page(kind):
    for item in items(FITTED, kind):
        assert item.url not in [other.url for other in items(FITTED.without([item.url], ()), kind, suggestions=20)]


@pytest.mark.parametrize("kind", SECTIONS)
def test_it_fits_an_empty_site_and_fits_again_from_its_earlier_self(kind):
    assert items(fit(table([]), {}, Settings()), kind) == []
    assert items(fit(table(VIEWS), CATALOG, Settings(), earlier_sections=FITTED.sections), kind) == items(FITTED, kind)


def test_a_careless_section_cannot_name_a_private_page():
    class Everything(Section, frozen=True):
        ID: ClassVar = "everything"

        def choose(self, context, visit):
            return (Choice(number, "reason_new") for number in range(len(context.pages.urls)))

    suggester = Suggester(replace(FITTED, sections=[Everything()]), Settings(suggestions=20))
    assert [item.url for item in suggester.sections(["/"])[0].items] == URLS


def test_a_replaced_snapshot_is_freed_without_the_garbage_collector():
    suggester = Suggester(Snapshot.from_bytes(FITTED.to_bytes()), Settings())
    gc.disable()
    try:
        suggester.sections(["/a"], 1), suggester.plain("/a")
        array = weakref.ref(suggester.snapshot.pages.public)
        del suggester
        assert array() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("kind", SECTIONS)
def test_behind_a_login_it_names_only_pages_that_were_checked_or_are_wanted(kind):
    def shown(fetched):
        limited, access = suggester.limited(fetched)
        found = [item.url for section in limited.sections(["/a"], 99) for item in section.items]
        return found, [FITTED.pages.urls[page] for page in access.wanted]

    suggester = Suggester(FITTED, Settings(sections=(kind.ID,), suggestions=2))
    best, wanted = shown(lambda _: None)
    assert set(best) <= set(wanted)
    others, wanted = shown(lambda page: REFUSED if FITTED.pages.urls[page] in best else None)
    assert len(others) == 2
    assert not set(best) & {*others, *wanted}
    assert shown(lambda _: REFUSED) == ([], [])
