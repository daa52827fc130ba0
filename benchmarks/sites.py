"""The memory of ten idle sites in one Footpath, beside that of one. Each has a crawled catalog of 200 pages."""

import contextlib
import tempfile
import time
from pathlib import Path

from benchmarks import rig, steady
from footpath.storage import open_store
from recommender.settings import Settings
from tests.rigs.product import ALL_ROLES, until


def memory(count):
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        # Sites need hosts of their own, and on Linux these all lead to this machine.
        hosts = [f"127.0.0.{number + 1}" for number in range(count)]
        origins = [stack.enter_context(contextlib.closing(steady.site(host))) for host in hosts]
        settings = {"sites": [{"origin": one.url} for one in origins], "roles": ALL_ROLES, "refresh_seconds": 2}
        running = stack.enter_context(rig.footpath(Path(folder), "serve", **settings))
        store = stack.enter_context(open_store(Settings(data=str(running.data))))
        until(lambda: all(steady.is_settled(store.site(host)) for host in hosts), 600, 2)
        time.sleep(20)
        return sum(used for *_, used in steady.readings(running).values()) / steady.MB


def main():
    one, ten = memory(1), memory(10)
    print(f"One site takes {one:.0f} MB, and ten take {ten:.0f} MB: {ten / one:.2f} times as much")


if __name__ == "__main__":
    main()
