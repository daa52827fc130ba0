from footpath.commands import options
from footpath.config import load_settings


def evaluate(
    as_json: options.Json = False, site: options.SiteName = None, data: options.Data = None, redis: options.Redis = None
) -> None:
    """Measure how well the next page is predicted on your own data, beside simpler methods."""
    import msgspec
    from rich.console import Console

    from footpath.storage import chosen_site, open_store
    from recommender import evaluation
    from recommender.store import catalog
    from recommender.store.views.table import read_views

    settings = load_settings(data=data, redis=redis)
    with Console(stderr=True).status("Reading the view log") as line:
        with open_store(settings) as store:
            chosen = chosen_site(store, site)
            views, pages = read_views(chosen), catalog.load(chosen)
        found = evaluation.evaluate(views, pages, settings, line.update)
    if as_json:
        print(msgspec.json.encode(found).decode())
        return
    lead = found.lead
    verdict = "better than" if lead.low > 0 else "worse than" if lead.high < 0 else "not clearly different from"
    print(
        f"The blend has the next page in its top 5 for {found.methods[0].hit_at_5.value:.0%} of steps.\n"
        f"It is {verdict} the best simpler method, {found.rival}: "
        f"MRR@20 {lead.value:+.3f} ({lead.low:+.3f} to {lead.high:+.3f}).\n"
    )
    print(f"{'method':24}{'hit@5':24}{'MRR@20':24}coverage")
    for method in found.methods:
        figures = (method.hit_at_5, method.mrr_at_20, method.coverage)
        print(f"{method.name:24}" + "  ".join(f"{one.value:.3f} ({one.low:.3f} to {one.high:.3f})" for one in figures))
    print(
        f"\nFitted to {found.training_views:,} older views, then asked {found.questions:,} questions from "
        f"{found.visitors:,} visitors' newer visits.\nIn brackets are 95% confidence intervals. "
        f"Coverage is the share of the {found.pages:,} known pages that reach some top 5."
    )
