import os
import subprocess
import sys

import pytest

from recommender.packing.image import ImageFile, pack
from recommender.packing.sharing import shared
from recommender.packing.texts import Texts

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shares")

OTHER = """
import os, pathlib, sys
from recommender.packing.sharing import shared
from recommender.packing.texts import Texts
file = shared(pathlib.Path(sys.argv[1]), sys.argv[2], lambda: None)
print(file and (os.fstat(file.descriptor).st_ino, file.image().read(Texts)[0]))
"""


def unpack(name):
    return lambda: ImageFile.unpack(pack(Texts.of({0: name}, 1)), name)


@pytest.mark.slow
def test_another_process_maps_the_same_memory_while_anyone_holds_it(tmp_path):
    def other(name):
        return subprocess.check_output([sys.executable, "-c", OTHER, holders, name], text=True).strip()

    (holders := tmp_path / "holders").write_bytes(b"\xff\0 /dev/null")
    file = shared(holders, "first", unpack("first"))
    assert other("first") == other("first") == str((os.fstat(file.descriptor).st_ino, "first"))
    assert other("second") == "None"
    del file
    assert other("first") == "None"


def test_without_the_file_a_process_has_its_own(tmp_path):
    assert shared(tmp_path / "missing", "own", unpack("own")).image().read(Texts)[0] == "own"
