"""A child process's configuration. It is passed on standard input, where no other process can read the secrets."""

from msgspec import Struct

from recommender.settings import Settings
from recommender.site import Site


class ChildConfig(Struct, frozen=True):
    sites: tuple[Site, ...]
    settings: Settings
    redis_url: str
    forward: bool = False
