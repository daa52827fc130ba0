import pytest

from recommender.learner.fitting import fit
from recommender.sections.map.explorer import CHILDREN_AT_FIRST, CHILDREN_AT_ONCE
from recommender.sections.map.section import Map
from recommender.sections.visit import Visit
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.suggester import Suggester
from tests.rigs.history import catalog_of, page, table, walks

MANY = [f"/list/{number}" for number in range(3000)]


@pytest.fixture(scope="module")
def suggester():
    catalog = catalog_of(
        page("/", "/list /shop /about"),
        page("/list", " ".join(MANY)),
        page("/shop", "/shop/tea /shop/cups"),
        page("/old", public=False, same_as="/shop"),
        bare=" ".join([*MANY, "/shop/tea", "/shop/cups", "/about"]),
    )
    views = walks(range(18), "/ /shop /shop/tea") + walks(range(20, 23), "/ /shop /shop/cups")
    return Suggester(
        Snapshot.from_bytes(fit(table(views), catalog, Settings()).to_bytes()), Settings(sections=("map",))
    )


def flat(entries):
    return {key: found for entry in entries for key, found in ({entry.id: entry} | flat(entry.children)).items()}


@pytest.fixture(scope="module")
def explorer(suggester):
    return suggester.section(Map).explorer(suggester.context)


def test_the_opened_part_has_the_place_the_steps_and_the_likely_pages(suggester, explorer):
    found = flat(explorer.opened(Visit(suggester.context, ["/", "/list/2500", "/private", "/", "/old"])))
    assert [key for key, entry in found.items() if entry.current] == ["/shop"]
    steps = {key: entry.steps for key, entry in found.items() if entry.steps}
    assert steps == {"/": [1, 3], "/list/2500": [2], "/shop": [4]}
    assert found["/shop/tea"].grade == 3 > found["/shop/cups"].grade > found["/about"].grade == 0
    assert (found["/list"].size, [child.position for child in found["/list"].children]) == (3000, [2500])


def test_children_come_in_pages(suggester, explorer):
    assert len(flat(explorer.opened(Visit(suggester.context, ["/list"])))["/list"].children) == CHILDREN_AT_FIRST
    pages = [
        explorer.children("/list", start, Visit(suggester.context, ["/"])) for start in range(0, 3001, CHILDREN_AT_ONCE)
    ]
    assert [entry.url for entries in pages for entry in entries] == MANY
    assert explorer.children("/private", 0, Visit(suggester.context, ["/"])) == []


@pytest.mark.parametrize(
    ("trail", "expected"),
    [
        (["/shop/tea"], ["/shop", "/shop/cups", "/list", "/about"]),
        (["/", "/shop", "/shop/tea"], ["/shop/cups", "/list", "/about"]),
        (["/private"], ["/list", "/shop", "/about"]),
    ],
)
def test_the_section_lists_pages_nearby_and_none_of_the_trail(suggester, trail, expected):
    section = next(section for section in suggester.sections(trail) if section.id == "map")
    assert [item.url for item in section.items] == expected
