"""What goals earn, from views to the Goals page, a visit's timeline and the holdout."""

import pytest

from recommender.settings import Goal
from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import view


@pytest.fixture
def dashboard(store, site_store):
    return Dashboard(store, site_store, goals={"Paid": Goal(event="paid"), "Joined": Goal(event="Join")})


def paid(visitor, *amounts, name="Paid", **fields):
    values = [{"name": name, "value": amount} for amount in amounts]
    return view(visitor, "/pay", events=("Join", name), values=values or None, **fields)


def test_revenue_by_any_filter(dashboard, site_store):
    views = [paid(1, 0.1, 0.2, device="phone"), paid(1, 10.0, name="PAID"), paid(2, device="phone")]
    views += [paid(3, 49.9, device="desktop"), paid(4, 7.0, name="Other", device="tablet")]
    log.append(site_store, views)
    tables = dashboard.data("goals")["tables"]
    assert [(row["revenue"], row["revenue_per_visit"]) for row in tables["goals"]] == [(60.2, 15.05), (None, None)]
    by_device = {row["device"]: (row["revenue"], row["revenue_per_visit"]) for row in tables["conversion_by_device"]}
    assert by_device == {"phone": (10.3, 5.15), "desktop": (49.9, 49.9), "tablet": (0, 0)}
    for device, (revenue, _) in by_device.items():
        assert dashboard.data("goals", device=device)["tables"]["goals"][0]["revenue"] == revenue
    assert "They earned 60.20." in dashboard.text("goals")
    assert "revenue" not in dashboard.data("goals", towards="Joined")["tables"]["conversion_by_device"][0]
    assert "Join; Paid (0.30)" in dashboard.text("log", visit=views[0].view.hex())


def test_without_values_there_is_no_revenue(dashboard, site_store):
    log.append(site_store, [paid(1, holdout=0.1)])
    assert "revenue" not in (dashboard.text("goals") + dashboard.text("suggestions")).lower()


def test_the_holdout_compares_revenue_per_visitor(dashboard, site_store):
    views = []
    for visitor in range(400):
        group = {"holdout": 0.5, "held_out": visitor < 150}
        views.append(view(visitor, "/", **group))
        views += [paid(visitor, 5.0 if group["held_out"] else 20.0, **group) for _ in range(2 * (visitor % 5 == 0))]
    log.append(site_store, [*views, paid(400, 1000.0)])
    (row,) = dashboard.data("suggestions")["tables"]["lift_in_revenue"]
    assert (row["goal"], row["verdict"]) == ("Paid", "No clear difference")
    # The variance of the offered is 256, and that of both groups, which the held out get, is 207.5 - 5.75².
    extra = 12 * (83_000 / 2300) ** 2  # twelve more large orders in each
    margin = 3.8700 * ((256 + extra / 250) / 250 + (174.4375 + extra / 150) / 150) ** 0.5
    assert [row[name] for name in ("held_out", "offered", "lift", "low")] == pytest.approx([2, 8, 6, 6 - margin], 0.01)
