import pytest

from recommender.catalog import actions


@pytest.mark.parametrize(
    "address",
    [
        "/logout", "/users/sign_out", "/Account/LogOff", "/log-out.php", "/logout;jsessionid=1", "/de/abmelden/",
        "/d%C3%A9connexion", "/cerrar-sesion", "/%D0%B2%D1%8B%D0%B9%D1%82%D0%B8", "/wp-login.php?action=logout",
        "/?logout", "/index.php?task=user.logout", "/index.php?route=checkout/cart/add", "/posts/5/delete",
        "/deleteUser.do?id=5", "/delete_post/5", "/cart/add/5", "/?add-to-cart=5", "/cart?remove_item=a", "/a?do=del",
        "/a?_wpnonce=1", "/a?csrf_token=1", "/a?sesskey=1", "/unsubscribe/5", "/#/logout",
    ],
)  # fmt: skip
def test_addresses_that_act(address):
    assert actions.url_acts(address)


@pytest.mark.parametrize(
    "address",
    [
        "/", "/blog/how-to-delete-a-branch", "/blog/why-logout-is-hard", "/catalog-outlet", "/blog-outage", "/cart",
        "/removals", "/cancellation-policy", "/sql-delete.html", "/wiki?action=history", "/list?tag=delete",
    ],
)  # fmt: skip
def test_addresses_that_only_show(address):
    assert not actions.url_acts(address)


@pytest.mark.parametrize(
    "label", ["Log out", "SIGN-OUT »", "Log out (ada)", "Se déconnecter", "Çıkış yap", "ログアウト", "로그아웃"]
)
def test_labels_that_log_out(label):
    assert actions.label_exits(label)


def test_a_label_acts_only_if_it_is_the_whole_command():
    assert all(map(actions.label_acts, ["Delete", "Delete my account", "Add to basket", "Löschen", "Sign out ada"]))
    for label in ("How to delete a branch", "Delete a branch in Git", "Blog outage", "Esci dal tunnel", ""):
        assert not actions.label_acts(label)
        assert not actions.label_exits(label)
