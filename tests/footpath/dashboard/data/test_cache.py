import threading

import pytest

from footpath.dashboard.data.cache import Latest


class Basis:
    pass


def test_the_impatient_get_the_last_value_and_the_patient_the_newest():
    latest, old, new, go = Latest(), Basis(), Basis(), threading.Event()
    with pytest.raises(TimeoutError):
        latest.get("key", old, lambda: go.wait(30) and "first", 0)
    go.set()
    assert latest.get("key", old, lambda: "not made twice", None) == "first"
    go.clear()
    assert latest.get("key", new, lambda: go.wait(30) and "second", 0) == "first"
    go.set()
    assert latest.get("key", new, lambda: "not made twice", None) == "second"
