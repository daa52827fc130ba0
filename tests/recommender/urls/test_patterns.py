import pytest

from recommender.urls import PathPatterns


def test_patterns_cover_whole_segments():
    patterns = PathPatterns(["/admin", "/café/", "*.php"])
    covered = ["/admin", "/admin/users", "/admin?page=2", "/%61dmin", "/caf%C3%A9", "/a/b.php?page=2"]
    assert [page for page in [*covered, "/administration", "/a/admin", "/"] if page in patterns] == covered


@pytest.mark.parametrize(
    ("pattern", "covered", "others"),
    [
        (
            "/buy?status=ok",
            "/buy?status=ok /buy?id=5&status=ok /buy/?status=ok&x=1",
            "/buy /buy?status=okay /a?status=ok",
        ),
        ("/buy?status=ok", "", "/buy?my_status=ok /buy?x=a%26status%3Dok /buy/more?status=ok"),
        ("/buy?z=1&a=2", "/buy?a=2&z=1 /buy?a=2&m=0&z=1", "/buy?a=2 /buy?z=1"),
        ("/buy?z=1&a=2$", "/buy?a=2&z=1", "/buy?a=2&m=0&z=1"),
        ("*?sent=*", "/a?id=1&sent=yes", "/a?id=1 /a?unsent=yes"),
        ("/?tag=green+tea&f[0]=C++", "/?f%5B0%5D=C%2B%2B&page=2&tag=green%20tea", "/?tag=green"),
    ],
)
def test_a_patterns_parameters_match_wherever_they_stand(pattern, covered, others):
    patterns = PathPatterns([pattern])
    assert [page for page in f"{covered} {others}".split() if page in patterns] == covered.split()
