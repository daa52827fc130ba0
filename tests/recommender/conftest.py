import io
import tempfile
from pathlib import Path

import pytest

from recommender.importing.job import Choices, ImportJob
from recommender.settings import Settings
from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.views import read_views


class Importer:
    """Imports texts into a store of its own."""

    def __init__(self, store):
        self.store = store
        self.site = store.site("example.org")

    def __call__(self, *contents, site="example.org", settings=None, **choices):
        with tempfile.TemporaryDirectory() as scratch:
            job = ImportJob(self.store, Settings(**settings or {}), Choices(site, **choices), Path(scratch))
            for number, content in enumerate(contents):
                job.read(f"file-{number}", io.BytesIO(content.encode() if isinstance(content, str) else content))
            return job.finish()

    def views(self, *columns):
        views = read_views(self.site).drop("stored")
        return (views.select(columns) if columns else views).rows()

    def empty(self):
        """Start again, with the same pseudonyms."""
        self.store.redis.flushall()
        self.store.redis.set("footpath:import-key", b"key")


@pytest.fixture(scope="session")
def import_store(tmp_path_factory):
    with PrivateRedis(tmp_path_factory.mktemp("imports")).attached() as url:
        store = Store(url)
        store.redis.config_set("appendfsync", "no")
        yield store


@pytest.fixture
def importer(import_store):
    made = Importer(import_store)
    made.empty()
    return made
