from footpath.commands import options, printing


def evaluate(
    as_json: options.Json = False, site: options.SiteName = None, data: options.Data = None, redis: options.Redis = None
) -> None:
    """Measure how well the next page is predicted on your own data, beside simpler methods."""
    from footpath.analyses.sources import read_site

    with printing.progress() as progress:
        result = read_site(site, data=data, redis=redis).evaluate(progress)
    printing.show(result, as_json)
