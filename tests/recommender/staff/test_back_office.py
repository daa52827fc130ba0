import pytest

from recommender.staff.back_office import BackOffice

WORK = """
    /wp-admin/ /blog/wp-admin/post.php?post=5 https://example.org/wp-login.php?redirect_to=/ /admin /admin/users/5/
    /de/admin/content /administrator/index.php /ghost/#/editor /login /users/sign_in /user/login?destination=/
    /index.php?/login/ /node/5/edit /node/add/page /index.php?title=Tea&action=edit /wiki/Tea?veaction=edit
    /index.php?title=Special%3AUserLogin&returnto=Tea /wiki/Special:UserLogin /doku.php?id=tea&do=edit
    /?p=5&preview=true /tea/?preview_id=5&preview_nonce=ab12 /tea/?elementor-preview=5 /tea/?fl_builder
""".split()
READING = """
    / /administration /admin-guide/ /admin/install.html /docs/admin/users /blog/login /login-problems /ghost/stories
    /tag/phpmyadmin/ /how-to-edit /photos/edit /index.php?title=Login&action=history /a?transaction=edit
    /a?next=/wp-admin/ /books/preview /signup https://admin.example.org/
""".split()


@pytest.mark.parametrize("url", WORK + READING)
def test_work_is_told_from_reading(url):
    assert (url in BackOffice(())) == (url in WORK)


def test_a_setting_counts_pages_all_the_same():
    assert [url for url in ("/login?next=/a", "/admin") if url in BackOffice(["/login"])] == ["/admin"]
    assert not any(url in BackOffice(["*"]) for url in WORK)
