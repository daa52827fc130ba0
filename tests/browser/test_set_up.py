"""Setting up one's usual browser by the home page, and by the commands that start-up prints."""

import base64
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.rigs import browser as chromium
from tests.rigs import firefox
from tests.rigs.desktop import fresh_home, only_loopback
from tests.rigs.product import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The commands are those for Linux")

# Browsers have HSTS built in for all of .dev. Nothing here can resolve either name.
FIRST, ADDED = "wiki.test", "manual.footpath-tests.dev"
OLD, NEW = ".pki/nssdb", ".local/share/pki/nssdb"


@pytest.fixture(scope="module")
def running(module_start, module_path):
    """A proxy with two authorities. `old_pac` and `old_trust` are from before its second site."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", only_loopback(module_path)["PYTHONPATH"])
        before = module_start("serve", "--forward", FIRST, roles="proxy")
        pac = before.client().get("/_footpath/proxy.pac").text
        before.stop()
        running = module_start("serve", "--forward", FIRST, ADDED, roles="proxy", listen=before.url[len("http://") :])
    running.old_pac = f"data:application/x-ns-proxy-autoconfig;base64,{base64.b64encode(pac.encode()).decode()}"
    running.pac, running.old_trust = f"{running.url}/_footpath/proxy.pac", printed(before, "Trust")
    return running


def printed(running, label):
    return re.search(rf"^ +{label} +(.*)", running.output, re.MULTILINE)[1]


def run(command, variables):
    subprocess.run(command, shell=True, env=variables, check=True, stdin=subprocess.DEVNULL)


def checked(playwright, running, variables, pac=None):
    """The check's result, whether the steps are shown, and the advice."""
    flags = [*chromium.FLAGS, *([f"--proxy-pac-url={pac}"] if pac else [])]
    with playwright.chromium.launch(executable_path=chromium.executable(), args=flags, env=variables) as browser:
        tab = browser.new_page()
        tab.goto(running.url)
        expect(box := tab.locator("#set-up[data-result]")).to_be_visible()
        advice = "".join(box.locator(".notice:visible").all_inner_texts())
        return box.get_attribute("data-result"), box.evaluate("box => box.open"), advice


def test_the_check_names_the_missing_step(playwright, running, tmp_path):
    variables = fresh_home(tmp_path / "home")
    assert checked(playwright, running, variables)[:2] == ("no-proxy", True)
    run(running.old_trust, variables)
    for pac, expected in ((running.old_pac, "old-pac"), (running.pac, "untrusted")):
        result, is_open, advice = checked(playwright, running, variables, pac)
        assert (result, is_open, ADDED in advice, FIRST in advice) == (expected, True, True, False)
    run(printed(running, "Trust"), variables)
    assert checked(playwright, running, variables, running.pac) == ("done", False, "")
    assert not (tmp_path / "home" / OLD).exists()
    run(printed(running, "Remove"), variables)
    result, _, advice = checked(playwright, running, variables, running.pac)
    assert (result, ADDED in advice, FIRST in advice) == ("untrusted", True, True)


@pytest.mark.parametrize("folder", [OLD, NEW, "elsewhere/pki/nssdb"])
def test_the_trust_command_uses_the_database_that_chromium_does(playwright, running, tmp_path, folder):
    home = tmp_path / "a home"
    variables = fresh_home(home) | ({} if folder in (OLD, NEW) else {"XDG_DATA_HOME": str(home / "elsewhere")})
    if folder != NEW:
        (home / folder).mkdir(parents=True)
    run(printed(running, "Trust"), variables)
    assert checked(playwright, running, variables, running.pac)[0] == "done"
    assert list(home.rglob("cert9.db")) == [home / folder / "cert9.db"]


def test_the_check_works_in_firefox(running, tmp_path, monkeypatch):
    pac = {"network.proxy.type": 2, "network.proxy.autoconfig_url": running.pac}
    monkeypatch.setattr(firefox, "PREFERENCES", firefox.PREFERENCES | pac)
    with firefox.firefox_tab(tmp_path) as tab:
        tab.goto(running.url)
        assert until(lambda: tab.evaluate("document.getElementById('set-up').dataset.result")) == "untrusted"
