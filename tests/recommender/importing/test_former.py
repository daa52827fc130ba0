import json
import tarfile

import pytest

from recommender.store.redis.backup import restore
from recommender.store.views import erasure, imports
from tests.promises.make_misread import ARCHIVE

with tarfile.open(ARCHIVE) as opened:
    NAMES = sorted({name.partition("/")[0] for name in opened.getnames()})


def misread(importer, folder, name):
    """Fill the store as 0.1.0 did from a file, and return a function that imports the file again."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    importer.store.redis.flushall()
    restore(importer.store, folder / name / "backup")
    log_format = json.loads((folder / name / "format").read_text())
    return lambda: importer((folder / name / "file").read_bytes(), log_format=log_format)


@pytest.mark.parametrize("name", NAMES)
def test_a_file_that_the_first_release_misread_is_not_doubled(importer, tmp_path, name):
    report = misread(importer, tmp_path, name)()
    # Of a Matomo visit it read only the first page.
    assert report.kept == (name == "matomo")
    assert "undo that import" in report.notes[0]


def test_an_erasure_under_the_old_pseudonym_holds(importer, tmp_path):
    again = misread(importer, tmp_path, "traefik")
    erasure.erase(importer.site, importer.views("visitor")[0][0])
    assert again().kept == 0
    imports.undo(importer.site, 1)
    assert again().dropped["erased"] == 2
    assert importer.views("url") == [("/help",)]
