from recommender.learner.refit import Learner
from recommender.settings import Settings
from recommender.store.views import log
from tests.rigs.history import published
from tests.rigs.shop import shop_views


def test_counts_are_always_fresh_and_training_waits_for_its_time(site_store):
    log.append(site_store, shop_views(400))
    learner = Learner(site_store, Settings())
    assert published(site_store) is None
    learner.refit(hurry=True)
    assert published(site_store).blend.training.network is None
    learner.refit()
    first = published(site_store)
    assert (first.blend.training.views, first.blend.training.trust > 0) == (1600, True)

    log.append(site_store, shop_views(10, 401))
    restarted = Learner(site_store, Settings())
    restarted.resume()
    restarted.refit()
    second = published(site_store)
    assert second.blend.training.views == 1600
    assert second.traversals.totals.sum() == first.traversals.totals.sum() + 30
