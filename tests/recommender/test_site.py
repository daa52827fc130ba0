import pytest

from recommender.site import Site, as_guest


@pytest.mark.parametrize(
    ("listed", "folder"),
    [
        ("", "/"),
        ("/3", "/3/"),
        ("/3.12", "/3.12/"),
        ("/3/index.html", "/3/"),
        ("/w/doku.php?id=a/b", "/w/"),
        ("/2.x", "/2.x/"),
    ],
)
def test_a_listed_address_names_a_folder(listed, folder):
    assert as_guest([Site.at(f"https://a.example{listed}")])[0].folders == (folder,)


def test_folders_of_one_host_are_one_site_that_covers_only_them():
    (site,) = as_guest(map(Site.at, ["https://a.example/topics/", "https://a.example/ref"]))
    addresses = "/topics", "/topics/db/", "/ref/a?b=/", "/", "/reference", "/?/topics/"
    assert list(map(site.covers, addresses)) == [True, True, True, False, False, False]
