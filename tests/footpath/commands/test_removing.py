"""What is erased, undone or expired leaves the models and the files, with no learner, and stays gone."""

import json

import pytest

from footpath.storage import open_store
from proxy.tracking.spool import Spool
from recommender.settings import Settings
from tests.rigs.history import view

TABLE = "visitor,time,url\nann,5,/\nann,6,/only-ann\nbob,5,/\nbob,6,/only-bob\n"


@pytest.fixture
def data(tmp_path, command):
    (tmp_path / "table.csv").write_text(TABLE)
    (tmp_path / "trail").write_text('{"trail": ["/"]}\n')
    with open_store(Settings(data=str(tmp_path / "data"))):  # so that not every command starts Redis
        command("import", tmp_path / "table.csv", "--site", "example.org")
        command("train")
        yield tmp_path / "data"


def exported(command):
    return {one["url"]: one["visitor"] for one in map(json.loads, command("export").splitlines())}


@pytest.mark.slow
def test_an_erased_visitor_leaves_the_spool_and_is_not_imported_again(data, command, tmp_path):
    ann = exported(command)["/only-ann"]
    Spool(data, 1).add("example.org", [view(int(ann, 16), "/ann-in-the-spool"), view(1, "/another")])
    (data / "redis" / "damaged").mkdir()
    (data / "redis" / "damaged" / "copy").write_text("/only-ann")
    assert command("erase", ann) == "Erased 3 views.\n"
    spooled = (data / "spool" / "reports.sqlite").read_bytes()
    assert (b"/ann-in-the-spool" in spooled, b"/another" in spooled) == (False, True)
    assert not (data / "redis" / "damaged").exists()
    assert json.loads(command("import", tmp_path / "table.csv", "--json"))["dropped"] == {"erased": 2, "known": 2}
    assert set(exported(command)) == {"/", "/only-bob"}


def test_an_undone_import_leaves_the_models(data, command, tmp_path):
    assert "/only-ann" in command("recommend", "--batch", tmp_path / "trail")
    command("imports", "--undo", 1)
    assert "/only-ann" not in command("recommend", "--batch", tmp_path / "trail")


@pytest.mark.slow
def test_imports_alone_apply_retention_and_keep_to_the_period_in_use(data, command, tmp_path, clock):
    def import_on(day, **settings):
        clock(day)
        (tmp_path / "new.csv").write_text(f"visitor,time,url\ncat,{day},/{day}\n")
        command("import", tmp_path / "new.csv", **settings)
        return set(exported(command))

    import_on(150, retention_months=15)
    for day in (300, 420, 440):
        assert "/only-ann" in import_on(day)
    import_on(470)
    assert import_on(480) == {"/150", "/300", "/420", "/440", "/470", "/480"}
    assert "/only-ann" not in command("recommend", "--batch", tmp_path / "trail")
