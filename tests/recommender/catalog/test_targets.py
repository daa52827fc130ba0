import pytest

from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules


@pytest.mark.parametrize(("hash_routes", "pages"), [(False, ["/app", "/app"]), (True, ["/app#/a", "/app#/b"])])
def test_a_fragment_names_a_page_only_with_hash_routes(hash_routes, pages):
    resolver = Resolver(Site.at("https://example.org"), UrlRules(hash_routes=hash_routes))
    assert [resolver.resolve(href).page for href in ("/app#/a", "/app#/b")] == pages
