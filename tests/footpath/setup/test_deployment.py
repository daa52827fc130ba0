import os
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import pytest

from footpath.commands.app import app
from footpath.config import load_settings
from footpath.setup import deployment
from recommender.crawler.rendering import chromium_path
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site
from tests.rigs import browser, confined
from tests.rigs.front import certificate, free_port, running
from tests.rigs.origin import Answer, page

PUBLIC = "https://www.site.test"


@pytest.fixture
def set_up(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"PATH": os.environ["PATH"], "FOOTPATH_CRAWL_PER_SECOND": "200"})

    def run(*arguments):
        app(["setup", *arguments], standalone_mode=False)
        return capsys.readouterr().out

    return run


def insisting(asked):
    """A site that knows its public address, and redirects any other to it."""
    if asked.headers["Host"] != "www.site.test" or asked.headers["X-Forwarded-Proto"] != "https":
        return Answer(status=301, headers={"Location": PUBLIC + asked.path})
    return page("Home", PUBLIC + "/a")


def test_it_writes_a_deployment_with_the_settings_of_the_trial(set_up, origin, tmp_path, monkeypatch):
    site = origin({"/": insisting})
    (tmp_path / "footpath.toml").write_text('workers = 2\nban = ["/x"]\n[labels]\nnext = "Say \\"où\\""\n')
    said = set_up(site.url, "--public-url", PUBLIC)
    assert "crawl" not in said
    assert "systemctl reload caddy" in said

    monkeypatch.chdir(folder := tmp_path / "footpath-setup")
    settings = load_settings()
    assert (settings.listed_sites(), settings.workers) == ((Site.at(site.url, PUBLIC),), 2)
    own = settings.of_site("www.site.test")
    assert (own.keep_host, own.ban, own.labels, own.data) == (True, ("/x",), {"next": 'Say "où"'}, "/var/lib/footpath")
    assert (folder / "footpath.toml").stat().st_mode & 0o077 == 0
    assert "tls internal" not in (folder / "Caddyfile").read_text()
    if sys.platform == "linux":
        checked = subprocess.run(["systemd-analyze", "verify", "./footpath.service"], capture_output=True, check=False)
        assert (checked.returncode, b"footpath.service" in checked.stderr) == (0, False), checked.stderr


def test_it_overwrites_nothing_and_writes_nothing_for_a_site_with_problems(set_up, origin, tmp_path):
    (tmp_path / "Caddyfile").write_text("mine")
    site = origin({"/": page("Home", "/a"), "/gone": Answer(status=410)})
    with pytest.raises(FootpathError, match="Caddyfile exists"):
        set_up(site.url, "--out", ".")
    with pytest.raises(FootpathError, match="Nothing was written"):
        set_up(site.url + "/gone")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("Caddyfile", "mine")]


@pytest.mark.parametrize(
    ("origin", "public", "says"),
    [
        ("http://127.0.0.1:3000", "http://site.test", "https://site.test"),
        ("http://localhost", "https://site.test", "needs the port"),
        ("https://site.test", "https://site.test", "needs the port"),
    ],
)
def test_addresses_that_cannot_work_are_refused(origin, public, says):
    with pytest.raises(FootpathError, match=says):
        deployment.check_addresses(Site.at(origin, public))


@pytest.mark.parametrize(("server", "name"), [("caddy", "Caddyfile"), ("nginx", "nginx.conf")])
def test_footpath_keeps_off_the_sites_port_and_a_host_stays_one_word(server, name):
    planned = deployment.plan(Site.at("http://127.0.0.1:8080", PUBLIC), Settings(), server, None)
    assert 'listen = "127.0.0.1:8090"' in planned.files["footpath.toml"]
    text = planned.files[name]
    assert text.index("127.0.0.1:8090") < text.index("127.0.0.1:8080")
    assert not [part for part in ("example", "3000", "CHANGE") if part in text]
    with pytest.raises(FootpathError, match="plainer"):
        deployment.plan(Site.at("http://127.0.0.1:3000", "https://a;b{c.test"), Settings(), server, None)


def test_the_commands_can_follow_those_of_a_trial(tmp_path):
    """They run on a folder that stands for /etc, with a `sudo` that only notes what needs root."""
    for folder in ("etc/caddy", "etc/systemd/system"):
        (tmp_path / folder).mkdir(parents=True)
    (main := tmp_path / "etc/caddy/Caddyfile").write_text(":80 {\n}")
    sudo = 'sudo() { case $1 in cp|tee) "$@";; *) echo "$@";; esac; }'
    for name, public in (("trial", "https://localhost"), ("real", PUBLIC)):
        planned = deployment.plan(Site.at("http://127.0.0.1:3000", public), Settings(), "caddy", None)
        deployment.write(planned, tmp_path / name)
        script = "\n".join([sudo, *planned.commands]).replace("/etc/", f"{tmp_path}/etc/").replace("cp -b", "cp")
        said = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path / name, text=True)
    assert main.read_text() == ":80 {\n}\nimport footpath.caddy\n"
    assert PUBLIC in main.with_name("footpath.caddy").read_text()
    assert said.index("daemon-reload") < said.index("restart footpath") < said.index("reload caddy")


def test_under_sudo_the_service_runs_as_the_owner_of_a_private_installation(tmp_path, monkeypatch):
    (home := tmp_path / "alice").mkdir(0o700)
    monkeypatch.setattr(sys, "executable", str(home / "bin/python"))
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(type(home), "owner", lambda path: "alice" if path in (home, *home.parents) else "root")
    planned = deployment.plan(Site.at("http://127.0.0.1:3000", PUBLIC), Settings(), "caddy", None)
    assert "User=alice\n" in planned.files["footpath.service"]


def test_it_names_the_listed_sites_that_it_leaves_out(set_up, origin, tmp_path):
    site = origin({"/": insisting})
    tables = f'[[sites]]\norigin = "{site.url}"\npublic_url = "{PUBLIC}"\n[[sites]]\norigin = "https://blog.test"'
    (tmp_path / "footpath.toml").write_text(tables)
    assert "leave out blog.test." in set_up(PUBLIC)


@pytest.mark.parametrize("beside", [False, True])
@pytest.mark.parametrize(("server", "name"), [("caddy", "Caddyfile"), ("nginx", "nginx.conf")])
def test_with_a_certificate_of_ones_own_plain_http_leads_to_https(tmp_path, authority, server, name, beside):
    pem, public, ports = certificate(tmp_path, authority), "https://localhost", (free_port(), free_port())
    site = Site.at("http://127.0.0.1:3000", "" if beside else public)
    text = deployment.plan(site, Settings(), server, (pem, pem), public * beside).files[name]
    text = text.replace(":8080", f":{free_port()}").replace(":3000", f":{free_port()}")
    with running(server, tmp_path, text, *ports):
        answer = httpx.get(f"http://127.0.0.1:{ports[1]}/a?b=c", headers={"Host": "localhost"}, trust_env=False)
    assert (answer.is_redirect, answer.headers.get("location")) == (True, f"{public}/a?b=c")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")
def test_chromium_has_its_sandbox_within_the_units_limits(tmp_path):
    if subprocess.run(["unshare", "--user", "--map-root-user", "true"], check=False).returncode:
        pytest.skip("this machine allows no user namespaces, whatever the unit says")
    planned = deployment.plan(Site.at("http://127.0.0.1:3000", PUBLIC), Settings(crawl_render=True), "caddy", None)
    (unit := tmp_path / "footpath.service").write_text(planned.files["footpath.service"])
    with tempfile.TemporaryDirectory() as home:  # another user may not enter tmp_path
        Path(home).chmod(0o777)
        flags = [*browser.FLAGS, "--headless", "--allow-chrome-scheme-url", "--dump-dom", "chrome://sandbox"]
        command = [sys.executable, "-m", confined.__name__, unit, "env", f"HOME={home}", chromium_path(), *flags]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert "You are adequately sandboxed" in done.stdout, done.stderr
