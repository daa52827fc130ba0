import pytest

from proxy.addons.guard import Firewall
from proxy.addons.order import assemble
from recommender.settings import Settings
from recommender.site import Site


@pytest.mark.parametrize("shared", [False, True])
def test_forward_mode_has_its_firewall_for_all_traffic_by_default(store, tmp_path, shared):
    addons = assemble(
        [Site.at("http://127.0.0.1:1")], Settings(data=str(tmp_path)), store.url, forward=True, shared=shared
    )
    assert [type(addon) for addon in addons].count(Firewall) == 1
