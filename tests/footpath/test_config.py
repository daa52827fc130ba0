import os

import pytest

from footpath.config import load_forward_settings, load_settings, site_at
from recommender.errors import FootpathError
from recommender.settings import Rule
from tests.rigs.product import footpath, invoke


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("FOOTPATH_")]:
        monkeypatch.delenv(name)


def test_flags_then_variables_then_the_file(tmp_path, monkeypatch):
    text = 'workers = 2\r\nsuggestions = 2\r\npanel = "off"\r\n[labels]\r\nnext = "Ďalej"\r\n'
    (tmp_path / "footpath.toml").write_text(text, encoding="utf-8-sig")
    monkeypatch.setenv("FOOTPATH_WORKERS", "3")
    monkeypatch.setenv("FOOTPATH_SUGGESTIONS", "3")
    monkeypatch.setenv("FOOTPATH_EXCLUDE", "/admin, /cart")
    settings = load_settings(workers=4, listen=None)
    assert (settings.workers, settings.suggestions, settings.panel) == (4, 3, "off")
    assert (settings.exclude, settings.labels) == (("/admin", "/cart"), {"next": "Ďalej"})


@pytest.mark.parametrize(
    ("variable", "value", "says"),
    [
        ("FOOTPATH_IDENTIFI", "ask", "Did you mean identify"),
        ("FOOTPATH_IDENTIFY", "never", "use always or ask"),
        ("FOOTPATH_REFRESH_SECONDS", "soon", "float"),
        ("FOOTPATH_REFRESH_SECONDS", "nan", "float"),
        ("FOOTPATH_LISTEN", "8080", "HOST:PORT"),
        ("FOOTPATH_EXCLUDE", "admin", "must begin with /"),
        ("FOOTPATH_TRUSTED_PROXIES", "nginx", "network"),
        ("FOOTPATH_LABELS", '{"nxet": "x"}', "Did you mean next"),
        ("FOOTPATH_SLOTS", '{"for_you": "#x"}', "Did you mean for-you"),
        ("FOOTPATH_SECTIONS", "next, mpa", "no section .mpa.. Did you mean map"),
        ("FOOTPATH_SECTIONS", "next,news,next", "each section once"),
        ("FOOTPATH_LABELS", "next=x", "JSON"),
        ("FOOTPATH_GOALS", '{"A": {"page": "/a", "event": "b"}}', "one of page, link and event"),
        ("FOOTPATH_GOALS", '{"A": {"page": "thanks"}}', "must begin with /"),
        ("FOOTPATH_FUNNELS", '{"a > b": ["/a", "/b"]}', "may not"),
        ("FOOTPATH_ORIGIN_CA", "missing.pem", "PEM"),
    ],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, variable, value, says):
    monkeypatch.setenv(variable, value)
    with pytest.raises(FootpathError, match=f"^{variable} .*{says}"):
        load_settings()


@pytest.mark.parametrize(
    ("content", "says"),
    [(b"pannel = 1", "pannel in footpath.toml"), (b"panel = off", "line 1"), (b"\xff\xfe", "UTF-8")],
)
def test_a_bad_file(tmp_path, content, says):
    (tmp_path / "footpath.toml").write_bytes(content)
    with pytest.raises(FootpathError, match=says):
        load_settings()


SITES = """
suggestions = 2
exclude = ["/cart"]

[[sites]]
origin = "http://127.0.0.1:3000"
public_url = "https://www.shop.test"
exclude = ["/account"]
goals = { Bought = { page = "/thanks" } }

[[sites]]
origin = "https://blog.test/start"
"""


def test_each_site_has_its_own_settings_over_the_shared_ones(tmp_path):
    (tmp_path / "footpath.toml").write_text(SITES)
    settings = load_settings()
    shop, blog = settings.of_site("shop.test"), settings.of_site("blog.test")
    assert (shop.exclude, shop.suggestions, shop.goals["Bought"].page) == (("/account",), 2, "/thanks")
    assert (blog.exclude, blog.suggestions, blog.goals, blog.public_url) == (("/cart",), 2, {}, "")
    assert [(site.name, site.home) for site in settings.listed_sites()] == [
        ("www.shop.test", "/"),
        ("blog.test", "/start"),
    ]
    for address in ("http://127.0.0.1:3000", "https://www.shop.test/"):
        assert site_at(address, settings) == (settings.listed_sites()[0], shop)
    assert site_at("http://shop.test:81", settings)[1].exclude == ("/account",)
    assert site_at("https://other.test", settings)[1].exclude == ("/cart",)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (SITES + "workers = 2", "workers is for all sites, not site 2"),
        (SITES + "panle = 'off'", r"panle in site 2 of \[\[sites\]\] is not a setting. Did you mean panel"),
        (SITES + "public_url = 'http://shop.test:81'", "two are shop.test"),
        (SITES + "[[sites]]\npublic_url = 'https://a.test'", "Give site 3 .* its own address"),
        (SITES + "[[sites]]\norigin = 'a.test'", "not a web address"),
        ("public_url = 'https://a.test'" + SITES, "Give public_url in each"),
        ("crawl_headers = { Cookie = 'a=1' }" + SITES, "crawl_headers is one site's login, and would be sent to all 2"),
        ("[sites]\norigin = 'https://a.test'", "sites in footpath.toml is not valid"),
    ],
)
def test_a_mistake_in_sites_is_named(tmp_path, text, says):
    (tmp_path / "footpath.toml").write_text(text)
    with pytest.raises(FootpathError, match=says):
        load_settings()


@pytest.mark.parametrize("text", [SITES + "{}", "{}\n[[sites]]\norigin = 'https://blog.test'"])
def test_a_login_is_for_its_own_site_alone(tmp_path, text):
    (tmp_path / "footpath.toml").write_text(text.replace("{}", "crawl_headers = { Cookie = 'a=1' }"))
    logins = [site_at(f"https://{host}.test", load_settings())[1].crawl_headers for host in ("blog", "shop", "other")]
    assert logins == [{"Cookie": "a=1"}, {}, {}]


FOLDERS = """
[[sites]]
origin = "https://wiki.test/ops/"
exclude = ["/ops/old"]
suggestions = 2
[[sites]]
origin = "https://wiki.test/dev/"
exclude = ["/dev/old"]
"""


def test_the_folders_of_one_host_share_their_settings_and_its_login(tmp_path):
    (tmp_path / "footpath.toml").write_text("crawl_headers = { Cookie = 'a=1' }" + FOLDERS)
    own = site_at("https://wiki.test", load_settings())[1]
    assert (own.exclude, own.suggestions, own.crawl_headers) == (("/ops/old", "/dev/old"), 2, {"Cookie": "a=1"})
    (tmp_path / "footpath.toml").write_text(FOLDERS + "suggestions = 3")
    with pytest.raises(FootpathError, match=r"folders of wiki.test are one site, and differ in suggestions"):
        load_settings()


def test_only_forward_mode_serves_several_folders(tmp_path):
    (tmp_path / "footpath.toml").write_text(FOLDERS)
    with pytest.raises(FootpathError, match=r"two are wiki\.test"):
        invoke("serve", "--data", tmp_path, cwd=tmp_path)


def test_forward_mode_has_its_own_defaults(tmp_path, monkeypatch):
    (tmp_path / "footpath.toml").write_text(FOLDERS + "identify = 'ask'\nprefetch = 'public'")
    for own in (load_forward_settings(), load_forward_settings().of_site("wiki.test")):
        assert (own.identify, own.prefetch, own.panel) == ("always", "off", "floating")
    monkeypatch.setenv("FOOTPATH_PANEL", "on")
    assert load_forward_settings().panel == "on"


def test_forward_mode_sends_no_login_to_several_sites(tmp_path, origin):
    servers = origin(), origin()
    urls = servers[0].url, servers[1].url.replace("127.0.0.1", "localhost")
    done = footpath("serve", "--forward", *urls, "--data", tmp_path, crawl_headers={"Cookie": "a=1"})
    assert (done.returncode, [server.asked for server in servers]) == (1, [[], []])
    assert "crawl_headers is one site's login" in done.stderr


def test_the_variables_of_a_kubernetes_service_are_no_settings(monkeypatch):
    for service in ("FOOTPATH", "FOOTPATH_REDIS", "FOOTPATH_ADMIN"):
        for suffix, value in {
            "SERVICE_HOST": "10.0.0.7",
            "SERVICE_PORT": "80",
            "SERVICE_PORT_HTTP": "80",
            "PORT": "tcp://10.0.0.7:80",
            "PORT_80_TCP": "tcp://10.0.0.7:80",
            "PORT_80_TCP_PROTO": "tcp",
            "PORT_53_UDP_ADDR": "10.0.0.7",
        }.items():
            monkeypatch.setenv(f"{service}_{suffix}", value)
    assert load_settings().redis == ""
    monkeypatch.setenv("FOOTPATH_PORT", "8080")
    with pytest.raises(FootpathError, match="FOOTPATH_PORT is not a setting"):
        load_settings()


def test_rules_come_from_the_file_a_sites_table_or_a_variable(tmp_path, monkeypatch):
    (tmp_path / "footpath.toml").write_text(
        '[[rules]]\non = "/news"\npin = "/a"\nban = ["/b", "/c"]\nmax_age_days = 30\n'
        '[[sites]]\norigin = "http://one.test"\n'
        '[[sites]]\norigin = "http://two.test"\n[[sites.rules]]\non = "/docs"\nonly = "/docs"\n'
    )
    settings = load_settings()
    assert settings.of_site("one.test").rules == (Rule("/news", ("/a",), ("/b", "/c"), max_age_days=30),)
    assert settings.of_site("two.test").rules == (Rule("/docs", only=("/docs",)),)
    monkeypatch.setenv("FOOTPATH_RULES", '[{"on": "*", "ban": "/a,b"}]')
    assert load_settings().rules == (Rule("*", ban=("/a,b",)),)


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        ('pin = "/a"', "missing required field `on`"),
        ('on = "/a"', "at least one of pin"),
        ('on = "news"\npin = "/a"', "'news' must begin with"),
        ('on = "/a"\nonly = ["/b", ""]', "'' must begin with"),
        ('on = "/a"\npins = "/b"', "unknown field `pins`"),
        ('on = "/a"\nmax_age_days = 0', ">= 1"),
    ],
)
def test_a_bad_rule_is_refused_with_its_place(tmp_path, table, problem):
    (tmp_path / "footpath.toml").write_text(f"[[rules]]\n{table}\n")
    with pytest.raises(FootpathError, match=rf"rules in footpath.toml is not valid: .*{problem}.*\$\[0\]"):
        load_settings()
