import gzip

import pytest

from tests.browser.steps import ROOT


@pytest.mark.parametrize(("name", "budget"), [("tracker", 2600), ("panel", 5000), ("flow", 4200), ("cards", 2000)])
def test_script_is_within_its_gzipped_budget(name, budget):
    assert len(gzip.compress((ROOT / f"proxy/static/{name}.js").read_bytes())) <= budget
