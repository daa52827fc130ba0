from footpath.commands import options
from footpath.config import load_settings


def train(site: options.SiteName = None, data: options.Data = None, redis: options.Redis = None) -> None:
    """Fit the models to all stored views, and publish them."""
    from rich.console import Console

    from footpath.storage import chosen_site, open_store
    from recommender.learner.refit import Learner

    settings = load_settings(data=data, redis=redis)
    with open_store(settings) as store, Console(stderr=True).status("Training") as line:
        learner = Learner(chosen_site(store, site), settings)
        learner.refit(line.update)
    training = learner.training
    assert training is not None
    print(f"Fitted to {training.views:,} views and {training.public:,} public pages.")
    if training.trust:
        print(f"The blend learned from {training.examples:,} steps, and gives {training.trust:.0%} of each score.")
    elif training.examples:
        print("The blend did not beat Markov, links and popularity on held-out visits, so those rank the pages.")
    else:
        print("There are too few visits to train the blend yet, so Markov, links and popularity rank the pages.")
    if not training.public:
        print("The panel shows only public pages. `footpath serve` or `footpath crawl` finds them.")
