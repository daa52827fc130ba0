import json
import shutil
import textwrap
from typing import Annotated

import typer

from footpath.commands import options
from footpath.config import load_settings
from recommender.site import Site


def doctor(
    site_url: Annotated[str, typer.Argument(metavar="SITE_URL", help="The site's own address, as for serve.")],
    public_url: options.PublicUrl = None,
    redis: options.Redis = None,
    as_json: options.Json = False,
) -> None:
    """Check a site and Redis, and say what to change. Exit with 1 if Footpath would not work."""
    from footpath.doctor.site import check_site
    from footpath.doctor.store import check_store

    settings = load_settings(public_url=public_url, redis=redis)
    findings = [*check_site(Site.at(site_url, settings.public_url), settings), *check_store(settings)]
    works = all(finding.level != "problem" for finding in findings)
    if as_json:
        print(json.dumps({"works": works, "findings": [finding._asdict() for finding in findings]}))
    else:
        width = max(60, shutil.get_terminal_size((120, 0)).columns)
        for check, level, message in findings:
            # A message may quote the site, which must not be able to steer the terminal.
            shown = "".join(letter if letter.isprintable() else "?" for letter in message)
            lead = f"{level:9}{check:13}"
            lines = textwrap.wrap(shown, width - len(lead), break_long_words=False, break_on_hyphens=False)
            print(lead + f"\n{' ' * len(lead)}".join(lines))
        print("\nFootpath can serve this site." if works else "\nMend the problems, then run this again.")
    raise typer.Exit(0 if works else 1)
