import pytest

from footpath.config import load_settings
from recommender.dimensions.countries import CountryDatabase, country_code, country_named
from recommender.errors import FootpathError
from tests.rigs.countries import write_database


def test_only_a_country_is_a_code():
    assert [country_code(text) for text in (" no", "XX", "T1", "Norway", "", "ØØ")] == ["NO", *[None] * 5]


def test_another_tools_name_for_a_country_becomes_its_code():
    names = {"United States": "US", "Türkiye": "TR", "Côte d'Ivoire": "CI", "Bosnia and Herzegovina": "BA", "se": "SE"}
    names |= {"Hong Kong": "HK", "Saint Lucia": "LC", "Congo - Kinshasa": "CD", "(not set)": None, "Europe": None}
    assert {name: country_named(name) for name in names} == names


@pytest.mark.parametrize(
    "record", [{"country": {"iso_code": "NO"}}, {"country": "NO"}, {"country": "Norway", "country_code": "NO"}]
)
def test_the_layouts_of_the_usual_databases_are_read(record, tmp_path):
    database = CountryDatabase(str(write_database(tmp_path / "a.mmdb", record)))
    (tmp_path / "a.mmdb").write_bytes(b"")  # as an update does
    found = [database.country_of(address) for address in ("192.0.2.7", "198.51.100.1", "2001:db8::1", "host.test")]
    assert found == ["NO", None, None, None]


@pytest.mark.parametrize("content", [None, b"", b"start,end,country\n"])
def test_another_file_is_refused_at_the_start(content, tmp_path):
    if content is not None:
        (tmp_path / "a.mmdb").write_bytes(content)
    with pytest.raises(FootpathError, match=r"country-database is not valid: .* not a readable \.mmdb"):
        load_settings(country_database=str(tmp_path / "a.mmdb"))
