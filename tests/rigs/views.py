from recommender.store.views.table import opened


def read_views(site, columns=None):
    return opened(site).between(columns=columns)
